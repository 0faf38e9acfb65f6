"""Adds random moves to an opening."""

from tourney.games.opening_builder import Line, M
from tourney.games.rules import Opening
from tourney.openings.seeded_random import Dice, stable_hash


def as_opening(line: Line[M]) -> Opening:
    return Opening(line.start, tuple(line.moves), stable_hash(line.identity()))


def wander(line: Line[M], plies: int, dice: Dice) -> bool:
    """Adds random moves that keep the position calm. False if that spoilt the line."""
    calm = False
    for _ in range(plies):
        # A book's line may stop in the middle of an exchange, which has to be finished first.
        captures = [] if calm else line.winning_captures()
        choices = dice.shuffled(captures or line.quiet_moves())
        move = next(filter(line.is_calm_after, choices), None)
        calm = move is not None
        if move is None:
            move = next(dice.shuffled(captures or line.legal_moves()))
        line.add(move)
        if line.ending():
            return False
    return not line.has_mate_in_one()

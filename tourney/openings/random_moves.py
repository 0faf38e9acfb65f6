"""Adds random moves to an opening."""

from tourney.games.rules import M, Opening, OpeningBuilder, Rules
from tourney.openings.seeded_random import SeededRandom, stable_hash


def as_opening(line: OpeningBuilder[M]) -> Opening:
    return Opening(line.start, tuple(line.moves), stable_hash(line.identity()))


def random_start(rules: Rules, rng: SeededRandom) -> str:
    """The entry from which an opening begins when there is no book."""
    if not rules.chess960:
        return "startpos"
    from tourney.games.chess.opening_builder import chess960_start

    return chess960_start(rng.below(960))


def add_random_moves(line: OpeningBuilder[M], plies: int, rng: SeededRandom) -> bool:
    """Adds random moves that keep the position calm. False if that spoilt the line."""
    calm = False
    for _ in range(plies):
        # A book's line may stop in the middle of an exchange, which has to be finished first.
        captures = [] if calm else line.winning_captures()
        choices = rng.shuffled(captures or line.quiet_moves())
        move = next(filter(line.is_calm_after, choices), None)
        calm = move is not None
        if move is None:
            move = next(rng.shuffled(captures or line.legal_moves()))
        line.add(move)
        if line.ending():
            return False
    return not line.has_mate_in_one()

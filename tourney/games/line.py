"""An opening line under construction, and how random moves are added to it."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from tourney.games.dice import Dice, stable_hash
from tourney.games.rules import Ending, Opening, Rules

M = TypeVar("M")


class Line(Protocol[M]):
    """A referee that keeps its moves and can look one ahead. M is its library's move.

    A position is calm if there is no check, and no piece of either side is attacked by a cheaper
    one or attacked and undefended. Lists of moves are in an order of our own, not the library's.
    """

    moves: list[str]

    @property
    def start(self) -> str: ...

    def add(self, move: M) -> None: ...

    def ending(self) -> Ending | None: ...

    def identity(self) -> str:
        """The position without its move counters."""

    def quiet_moves(self) -> list[M]:
        """Those that change no material."""

    def winning_captures(self) -> list[M]: ...

    def legal_moves(self) -> list[M]: ...

    def is_calm_after(self, move: M) -> bool: ...

    def has_mate_in_one(self) -> bool: ...


def read_line(rules: Rules, entry: str) -> Line[Any]:
    """Reads a book's entry. Raises ValueError, with words for the user, if it cannot be played."""
    read: Callable[[Rules, str], Line[Any]]
    if rules.game == "chess":
        from tourney.games.chess_line import read_entry as read
    else:
        from tourney.games.shogi_line import read_entry as read
    return read(rules, entry)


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

"""What each game offers for building an opening move by move."""

from typing import Protocol, TypeVar

from tourney.games.rules import Ending

M = TypeVar("M")


class OpeningBuilder(Protocol[M]):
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

    def material_won(self) -> int:
        """How far the moves have raised the first side's lead in material, in pawns."""

    def quiet_moves(self) -> list[M]:
        """Those that change no material."""

    def winning_captures(self) -> list[M]: ...

    def legal_moves(self) -> list[M]: ...

    def is_calm_after(self, move: M) -> bool: ...

    def has_mate_in_one(self) -> bool: ...

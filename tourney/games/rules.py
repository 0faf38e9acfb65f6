"""What chess and shogi have in common: sides, endings, referees and builders of openings."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Literal, Protocol, TypeVar

GameName = Literal["chess", "shogi"]
Impasse = Literal["27-point", "24-point", "try"]
Claim = Literal["resign", "win"]  # what an engine may say in place of a move

M = TypeVar("M")


class Side(IntEnum):
    """FIRST is White in chess and sente in shogi, whoever moves first from a given start."""

    FIRST = 0
    SECOND = 1

    @property
    def other(self) -> "Side":
        return Side(1 - self)


class Reason(StrEnum):
    """Why a game ended. The values are written to logs, so they never change."""

    CHECKMATE = "checkmate"
    STALEMATE = "stalemate"
    INSUFFICIENT_MATERIAL = "insufficient_material"
    REPETITION = "repetition"
    FIFTY_MOVES = "fifty_moves"
    VARIANT_END = "variant_end"  # by a variant's own rule, such as the third check

    NO_LEGAL_MOVE = "no_legal_move"
    SENNICHITE = "sennichite"
    PERPETUAL_CHECK = "perpetual_check"
    DECLARATION = "declaration"
    TRY = "try"
    RESIGNATION = "resignation"

    MAX_PLIES = "max_plies"
    ADJUDICATED_WIN = "adjudicated_win"
    ADJUDICATED_DRAW = "adjudicated_draw"
    TABLEBASE = "tablebase"

    ILLEGAL_MOVE = "illegal_move"
    FALSE_DECLARATION = "false_declaration"
    TIME = "time"
    CRASH = "crash"
    HANG = "hang"


FORFEITS = frozenset(
    {Reason.ILLEGAL_MOVE, Reason.FALSE_DECLARATION, Reason.TIME, Reason.CRASH, Reason.HANG}
)


class Excuse(StrEnum):
    """Why an engine's failure may not be its own fault. The values are written to logs."""

    OUTAGE = "outage"  # it then failed its check too
    KILLED = "killed"  # by a signal from outside
    STOPPED = "stopped"  # likewise, for a while
    STARVED = "starved"  # it had to wait for a CPU


@dataclass(frozen=True, slots=True)
class Ending:
    score: float  # the first side's: 1, 0.5 or 0
    reason: Reason

    @classmethod
    def loss(cls, loser: Side, reason: Reason) -> "Ending":
        return cls(float(loser), reason)

    @classmethod
    def draw(cls, reason: Reason) -> "Ending":
        return cls(0.5, reason)


@dataclass(frozen=True, slots=True)
class Rules:
    game: GameName
    chess960: bool = False
    impasse: Impasse = "27-point"
    variant: str | None = None  # of chess, by its name in UCI


@dataclass(frozen=True)  # with slots, it would be pickled by slow Python code
class Opening:
    start: str  # FEN or SFEN
    moves: tuple[str, ...]  # in protocol notation
    key: int  # a stable 63-bit hash of the position reached


class Referee(Protocol):
    """One game in progress."""

    @property
    def turn(self) -> Side: ...

    def play(self, move: str) -> str | None:
        """Makes the move and returns it as engines should be told it, or None if it is illegal."""

    def ending(self) -> Ending | None:
        """How the rules end the game in this position, if they do."""

    def claim(self, word: str) -> Ending | None:
        """The verdict on `resign` or `win` from the side to move. None for any other word."""

    def flag(self) -> Ending:
        """The verdict when the side to move runs out of time."""

    def position(self) -> str:
        """The FEN or SFEN of the current position."""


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

    def material_lead(self) -> int:
        """The first side's, in pawns."""

    def material_won(self) -> int:
        """How far the moves have raised the first side's lead in material, in pawns."""

    def quiet_moves(self) -> list[M]:
        """Those that change no material."""

    def winning_captures(self) -> list[M]: ...

    def legal_moves(self) -> list[M]: ...

    def is_calm_after(self, move: M) -> bool: ...

    def has_mate_in_one(self) -> bool: ...

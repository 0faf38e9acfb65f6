"""Plain data that says what to play and what came of it. It can be sent to another machine."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tourney.engines.limits import Limits
from tourney.games.record import Note
from tourney.games.rules import Ending, Opening, Rules, Side


@dataclass(frozen=True)
class EngineSpec:
    name: str
    command: str  # as the user wrote it: each machine finds it for itself
    limits: Limits
    folder: str = "."  # relative paths start here
    args: tuple[str, ...] = ()
    cwd: str = "."
    env: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
    ponder: bool = False
    restart: bool = False


@dataclass(frozen=True)
class ScoreRule:
    score: int  # centipawns
    moves: int  # in a row, by each side
    after: int = 0  # not before this move of the game


@dataclass(frozen=True)
class Conditions:
    """What is the same for every game of a tournament."""

    rules: Rules
    max_plies: int = 400
    resign: ScoreRule | None = None
    draw: ScoreRule | None = None
    syzygy: tuple[str, ...] = ()
    startup_timeout: float = 120
    move_timeout: float = 300


@dataclass(frozen=True, slots=True)
class Job:
    """One game to play."""

    first: str
    second: str
    round: int
    opening: Opening


@dataclass(frozen=True, slots=True)
class Forfeit:
    side: Side
    detail: str
    conversation: tuple[str, ...]
    stderr: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Outcome:
    moves: tuple[str, ...]  # the opening's, then the engines'
    notes: tuple[Note, ...]
    ending: Ending
    forfeit: Forfeit | None = None

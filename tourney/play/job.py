"""A game to play and what came of it, as plain data that can be sent to another machine."""

from dataclasses import dataclass

from tourney.games.record import MoveInfo
from tourney.games.rules import Ending, Opening, Side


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
    move_infos: tuple[MoveInfo, ...]
    ending: Ending
    forfeit: Forfeit | None = None

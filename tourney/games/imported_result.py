"""What is kept of a game from another runner's file."""

from dataclasses import dataclass

from tourney.games.rules import GameName

UNFINISHED = "unfinished"
UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class ImportedResult:
    game: GameName
    first: str
    second: str
    score: float | None  # the first's; None if the game is unfinished
    ending: str  # a Reason's value, UNFINISHED, or UNKNOWN if the file does not say

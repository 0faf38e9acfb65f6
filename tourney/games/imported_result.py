"""What is kept of a game from a record file."""

from enum import StrEnum
from typing import NamedTuple

from tourney.games.rules import GameName

UNKNOWN = "unknown"


class ImportedResult(NamedTuple):
    """Text that the file does not give is empty."""

    game: GameName
    first: str
    second: str
    score: float  # the first's
    ending: str  # a Reason's value, or UNKNOWN
    date: str = ""  # as the file writes it
    round: str = ""  # shared by two games that a pair played from one opening
    id: str = ""
    end_time: str = ""
    variant: str = ""
    time_control: str = ""  # in any form that `time_controls.spelling` reads
    # The rest tells a copy of a game from another game.
    tags: str = ""  # what else the record says before its moves
    last_moves: str = ""
    plies: int = 0  # roughly


class Omission(StrEnum):
    """Why a game is not rated, in words that follow a count of games."""

    UNFINISHED = "unfinished"
    UNREADABLE = "unreadable"
    UNNAMED = "without both names"
    CONTRADICTORY = "with two different results"
    SELF_PLAY = "of an engine against itself"
    REPEATED = "already counted"
    VOIDED = "voided"
    EARLIER = "from before --since"
    OTHER_CONTROL = "at another time control than --tc"
    UNDATED = "with no date to compare with --since"


class OmittedGame(NamedTuple):
    line: int
    why: Omission
    detail: str  # a clause for a warning


def check_names(line: int, first: str, second: str) -> OmittedGame | None:
    if not (first.strip("?") and second.strip("?")):  # as PGN writes an unknown player
        return OmittedGame(line, Omission.UNNAMED, "it does not name both players")
    if first == second:
        return OmittedGame(line, Omission.SELF_PLAY, "both players have the same name")
    return None

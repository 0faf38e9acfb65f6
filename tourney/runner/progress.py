"""How far a run has come, and how long it has to go."""

from dataclasses import dataclass

from tourney.standings.table import Standings


@dataclass(frozen=True)
class PlayingPair:
    """A pair that has games in progress."""

    upper: str
    lower: str
    slots: int
    closeness: float  # to being settled, from 0 to 1


@dataclass(frozen=True)
class Progress:
    standings: Standings
    playing: tuple[PlayingPair, ...]
    slots: int
    elapsed: float  # seconds of this run
    games_per_hour: float | None
    seconds_left: float | None  # a rough guess; None if there is none yet

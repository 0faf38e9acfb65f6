"""How far a run has come and how long it has to go, and the sink that hears a run's events."""

import math
import time
from collections import Counter
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Protocol

from tourney.events import Message
from tourney.log.state import LogState
from tourney.log.streams import pairing_of
from tourney.play.job import Job
from tourney.ranking.goal import State
from tourney.runner.outages import Outage
from tourney.standings.builder import StandingsBuilder
from tourney.standings.kinds import LoggedStandings

_GAMES_FOR_A_RATE = 8
_FORECAST_SHARE = 0.01  # of the run's time


@dataclass(frozen=True)
class Activity:
    """What the scheduler is doing at one moment."""

    playing: tuple[Job, ...] = ()
    slots: int = 0
    outages: tuple[Outage, ...] = ()
    unavailable: Set[str] = frozenset()  # the engines that can play nowhere
    together: int = 1  # rounds of a pair that would be best played in a row, for want of room


@dataclass(frozen=True)
class PlayingPair:
    """A pair that has games in progress."""

    upper: str
    lower: str
    slots: int
    closeness: float  # to being settled, from 0 to 1


@dataclass(frozen=True)
class Progress:
    standings: LoggedStandings
    playing: tuple[PlayingPair, ...]
    slots: int
    elapsed: float  # seconds of this run
    games_per_hour: float | None
    seconds_left: float | None  # a rough guess; None if there is none yet
    outages: tuple[Outage, ...] = ()
    waiting: bool = False  # the goal is met, and the run waits for a new engine


@dataclass(frozen=True)
class Overview:
    """The progress of several tests that share a pool."""

    playing: Mapping[str, Progress]  # by candidate
    ended: int  # candidates
    elapsed: float


@dataclass(frozen=True)
class Began:
    """The progress that comes next is that of a new run."""


Event = Message | Began | Progress | Overview


class Sink(Protocol):
    """It is called on the event loop, so it must not block."""

    def emit(self, event: Event, /) -> None: ...

    def wants_progress(self, elapsed: float, /) -> bool:
        """So many seconds into the run. Standings that nobody reads are not worked out."""


class Pace:
    """How fast this run plays."""

    def __init__(self, log: LogState, deadline: float | None) -> None:
        self.deadline = deadline  # by the wall clock
        self._log, self._began, self._games_before = log, time.monotonic(), log.totals.games

    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def games_a_second(self) -> float | None:
        games = self._log.totals.games - self._games_before
        return games / self.elapsed() if games >= _GAMES_FOR_A_RATE else None

    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.time()) if self.deadline else math.inf

    def games_left(self) -> float:
        """How many there is time for, or infinity if that is not known."""
        rate = self.games_a_second()
        return rate * self.seconds_left() if rate else math.inf


class ProgressEstimator:
    def __init__(self, builder: StandingsBuilder, pace: Pace) -> None:
        self._builder, self._pace = builder, pace
        self._games_at_goal = math.inf
        self._next_forecast = 0.0

    def progress(self, activity: Activity, waiting: bool) -> Progress:
        standings = self._builder.standings(State.RUNNING, sketch=True)
        rate = None if waiting else self._pace.games_a_second()
        return Progress(
            standings,
            self._playing(standings, activity),
            activity.slots,
            self._pace.elapsed(),
            rate and 3600 * rate,
            rate and self._seconds_left(rate),
            activity.outages,
            waiting,
        )

    def _playing(self, standings: LoggedStandings, activity: Activity) -> tuple[PlayingPair, ...]:
        rows, progress = standings.rows, self._builder.conclusion().certificate.progress()
        place = {row.name: n for n, row in enumerate(rows)}
        playing = Counter(pairing_of(job.first, job.second) for job in activity.playing)
        places = sorted(
            (*sorted((place[one], place[other])), slots)
            for (one, other), slots in playing.items()
            if one in place and other in place
        )
        return tuple(
            PlayingPair(
                rows[upper].name,
                rows[lower].name,
                slots,
                float(progress[rows[upper].index, rows[lower].index]),
            )
            for upper, lower, slots in places
        )

    def _seconds_left(self, rate: float) -> float | None:
        builder = self._builder
        games, budget = builder.log.totals.games, builder.session.ranking.max_games
        began = time.monotonic()
        if began >= self._next_forecast and not builder.session.keep_going:
            needed = builder.conclusion().games_needed
            self._games_at_goal = math.inf if needed is None else games + needed
            self._next_forecast = began + (time.monotonic() - began) / _FORECAST_SHARE
        target = min(self._games_at_goal, math.inf if budget is None else budget)
        seconds = min(max(0.0, target - games) / rate, self._pace.seconds_left())
        return seconds if math.isfinite(seconds) else None

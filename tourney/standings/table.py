"""A snapshot of a tournament, from which every view is drawn."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tourney.log.game_records import LoggedGame
from tourney.log.totals import ForfeitKind
from tourney.ranking.goal import Pair, State
from tourney.ranking.ratings import Ratings
from tourney.standings.flaws import Flaws, Unreliable

if TYPE_CHECKING:  # `rate` uses none of these, and importing them would double its start-up
    from tourney.log.records import LoggedWarning, Void
    from tourney.log.searches import EngineSearches
    from tourney.log.session import Session
    from tourney.log.state import SessionTotals, WorkerTotals
    from tourney.ranking.conclusion import EasierGoal
    from tourney.ranking.match_score import MatchScore
    from tourney.ranking.sprt import SprtState
    from tourney.ranking.summary import Summary

Scores = dict[tuple[int, int], tuple[int, int, int]]  # by (first, second): wins, draws, losses
_UNEQUAL_SPEED = 1.5
_SOME_SLOTS = 8


class Results(NamedTuple):
    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def games(self) -> int:
        return sum(self)

    @property
    def score(self) -> float | None:
        """From 0 to 1."""
        return (self.wins + self.draws / 2) / self.games if self.games else None

    def plus(self, wins: int, draws: int, losses: int) -> Results:
        return Results(self.wins + wins, self.draws + draws, self.losses + losses)


@dataclass(frozen=True)
class Row:
    index: int  # into `Standings.names`, and so into every table
    name: str
    rank_best: int
    rank_worst: int
    elo: float
    error: float  # half of the 95% interval
    as_first: Results  # as White or sente
    as_second: Results
    forfeits: Mapping[str, int]  # by cause
    forfeits_matter: bool  # they have shaped its place

    @property
    def results(self) -> Results:
        return self.as_first.plus(*self.as_second)

    @property
    def games(self) -> int:
        return self.as_first.games + self.as_second.games

    @property
    def points(self) -> float:
        wins, draws, _ = self.results
        return wins + draws / 2


@dataclass(frozen=True)
class Proof:
    """The certificate and what it stands on."""

    summary: Summary
    threshold: float  # the log of the evidence that certifies
    streams: Mapping[Pair, bytes]  # a round a byte, as in ranking/results.py
    error: float  # the chance, at most, that any statement about this log is or was false
    certified_margin: float | None
    pools: bool  # a pair's claims rest on its games against common opponents too
    longest_stream: int = 0  # in rounds, of all that count
    departed: tuple[str, ...] = ()  # engines that have left, and still count as common opponents


@dataclass(frozen=True)
class Standings:
    state: State
    title: str
    games: int  # in the whole log, with those of engines that have left
    names: tuple[str, ...]
    rows: tuple[Row, ...]  # strongest first
    scores: Scores
    ratings: Ratings
    anchor: str | None
    endings: Mapping[str, int]
    # Games from elsewhere have none of the rest.
    session: Session | None = None
    proof: Proof | None = None
    sprt: SprtState | None = None
    sprt_score: MatchScore | None = None  # the candidate's, in the rounds that the test counts
    workers: Mapping[str, WorkerTotals] = field(default_factory=dict)
    recent_forfeits: tuple[LoggedGame, ...] = ()
    forfeits: Mapping[ForfeitKind, int] = field(default_factory=dict)
    searches: Mapping[str, EngineSearches] = field(default_factory=dict)  # by engine
    sessions: tuple[SessionTotals, ...] = ()
    voids: tuple[Void, ...] = ()
    flaws: Flaws = field(default_factory=Flaws)
    unreliable: Unreliable | None = None  # in that state
    absent: Mapping[str, str] = field(default_factory=dict)  # listed engines that cannot play: why
    game_seconds: float | None = None  # the mean
    logged_warnings: tuple[LoggedWarning, ...] = ()
    games_needed: int | None = None  # an estimate of those still to play
    easier_goals: tuple[EasierGoal, ...] = ()
    another_goal: bool = False  # than the one that the games were played for
    folder: Path | None = None  # of the log
    # Only `rate` has these.
    left_out: Mapping[str, int] = field(default_factory=dict)  # games, by words that say why
    file_warnings: tuple[str, ...] = ()

    @property
    def decision(self) -> str | None:
        return self.sprt.decision if self.sprt else None

    def searches_of(self, row: Row) -> EngineSearches:
        from tourney.log.searches import EngineSearches

        return self.searches.get(row.name) or EngineSearches()

    @property
    def certified_margin(self) -> float | None:
        return self.proof.certified_margin if self.proof else None

    @property
    def games_an_hour(self) -> float | None:
        """In the latest session that played enough games to say."""
        for session in reversed(self.sessions):
            if (
                session.games >= 2 * (session.concurrency or _SOME_SLOTS)
                and session.last_game_time > session.time
            ):
                return 3600 * session.games / (session.last_game_time - session.time)
        slots = self.session and self.session.concurrency
        return 3600 * slots / self.game_seconds if slots and self.game_seconds else None

    def is_placed(self, row: Row) -> bool:
        """False for an engine that has not completed a round."""
        return bool(row.games) and not (self.proof and row.index in self.proof.summary.unplaced)

    @property
    def uses_common_opponents(self) -> bool:
        """Whether the certificate rests on the Elo model."""
        return bool(self.proof and self.proof.pools)

    @property
    def counted_names(self) -> tuple[str, ...]:
        """The engines whose games are evidence, by their numbers in the certificate."""
        return self.names + (self.proof.departed if self.proof else ())

    @property
    def book_ran_out(self) -> bool:
        session, rounds = self.session, self.proof.longest_stream if self.proof else 0
        if not (session and session.book_size) or session.conditions.get("openings.repeat"):
            return False
        return rounds * (2 if session.keeps_colours else 1) > session.book_size

    @property
    def timed(self) -> bool:
        """Whether any engine plays under a clock."""
        engines = self.session.engines.values() if self.session else ()
        return any(engine.time_control != "-" for engine in engines)

    @property
    def voided_rounds(self) -> int:
        return sum(void.round_count for void in self.voids)

    @property
    def speed_ratio(self) -> float | None:
        """The fastest worker's speed over the slowest's, if that is large and clocks are used."""
        speeds = [worker.speed for worker in self.workers.values() if worker.speed and worker.games]
        if speeds and self.timed:
            ratio = max(speeds) / min(speeds)
            return ratio if ratio >= _UNEQUAL_SPEED else None
        return None

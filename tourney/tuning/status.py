"""A snapshot of a tuning and of its closing match, from which every view of it is drawn."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.log import journal
from tourney.log.folder import is_running
from tourney.log.game_records import LoggedGame
from tourney.log.journal import JournalReader
from tourney.log.reading import read_state
from tourney.log.records import LoggedWarning
from tourney.log.session import LoggedTuning, Session
from tourney.log.state import LogState
from tourney.ranking.goal import State
from tourney.ranking.match_score import MatchScore, match_score
from tourney.ranking.results import credits_of
from tourney.standings.builder import StandingsBuilder
from tourney.standings.table import Standings
from tourney.tuning.spsa import Values, rounded, starting_values
from tourney.tuning.state import TuningState


@dataclass(frozen=True)
class ClosingMatch:
    """The tuned values against the starting ones. It has a log of its own."""

    score: MatchScore
    standings: Standings
    rounds: int  # that were played, with the blank ones that `score` leaves out
    leader: int | None  # as `MatchScore.leader`, if it holds for that side's credits too


@dataclass(frozen=True)
class TuningStatus:
    folder: Path
    session: Session
    tuning: LoggedTuning
    games: int  # without those of the closing match
    rounds: int  # that are complete
    values: Values  # rounded as the engine takes them
    path: Sequence[tuple[int, Values]]  # by the number of rounds
    forfeits: Mapping[str, int]  # by cause
    warnings: Sequence[LoggedWarning]
    match_folder: Path
    match: ClosingMatch | None = None
    running: bool = False

    @property
    def tuned(self) -> bool:
        return self.rounds >= self.tuning.rounds

    @property
    def unchanged(self) -> bool:
        return self.values == starting_values(self.tuning)

    @property
    def needs_match(self) -> bool:
        played = self.match.rounds if self.match else 0
        return not self.unchanged and played < self.tuning.match_rounds

    @property
    def complete(self) -> bool:
        return self.tuned and not self.needs_match


@dataclass(frozen=True)
class TuningProgress:
    status: TuningStatus
    elapsed: float  # seconds of this run
    games_a_second: float | None
    outages: tuple[str, ...]  # the causes


def status_of(folder: Path, log: LogState, state: TuningState) -> TuningStatus:
    """Without the closing match."""
    assert log.session and log.session.tuning
    values = rounded(log.session.tuning, state.values)
    # Other values, and a tuning that was begun again, get a match of their own.
    key = hashlib.sha256(repr((log.sessions[0].time, values)).encode()).hexdigest()[:8]
    return TuningStatus(
        folder=folder,
        session=log.session,
        tuning=log.session.tuning,
        games=log.totals.games,
        rounds=len(state.completed),
        values=values,
        path=state.path,
        forfeits=Counter(kind.cause for kind in log.totals.forfeits.elements()),
        warnings=tuple(log.warnings),
        match_folder=folder / f"match-{key}",
    )


def with_match(status: TuningStatus) -> TuningStatus:
    if not status.tuned or not (status.match_folder / journal.NAME).exists():
        return status
    log = read_state(JournalReader(status.match_folder))
    if not log.session:
        return status
    tuned, start = log.session.engines
    standings = replace(StandingsBuilder(log).standings(State.BUDGET), folder=status.match_folder)
    results = log.results(tuned, start, log.session.settings.forfeits)
    score = log.match_score(tuned, start)
    leader = score.leader
    if leader is not None and match_score(credits_of(results)[leader], 0).leader != 0:
        leader = None
    return replace(status, match=ClosingMatch(score, standings, len(results), leader))


def is_tuning(folder: Path) -> bool:
    """Reads only as far as the first game. From there on a log cannot change its kind."""
    tuning = False
    for record in JournalReader(folder):
        if isinstance(record, LoggedGame):
            break
        if isinstance(record, Session):
            tuning = record.tuning is not None
    return tuning


def read_tuning(folder: Path) -> TuningStatus:
    state = TuningState()
    status = with_match(status_of(folder, state.replay(JournalReader(folder)), state))
    running = is_running(folder) or (bool(status.match) and is_running(status.match_folder))
    return replace(status, running=running)

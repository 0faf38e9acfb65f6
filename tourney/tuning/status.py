"""From a tuning's log, and that of its closing match, to its result."""

import hashlib
from dataclasses import replace
from pathlib import Path

from tourney.log import journal
from tourney.log.folder import is_running
from tourney.log.game_records import LoggedGame
from tourney.log.reader import JournalReader
from tourney.log.reading import read_log
from tourney.log.session import Session
from tourney.log.state import LogState
from tourney.ranking.goal import State
from tourney.ranking.match_score import match_score
from tourney.ranking.results import credits_of
from tourney.ranking.settings import RatingSettings
from tourney.standings.builder import StandingsBuilder
from tourney.standings.table import tabulate
from tourney.standings.tuned import ClosingMatch, Tuned
from tourney.tuning.spsa import rounded
from tourney.tuning.state import TuningState


def status_of(folder: Path, log: LogState, state: TuningState) -> Tuned:
    """Without the closing match."""
    assert log.session and log.session.tuning
    values = rounded(log.session.tuning, state.values)
    # Other values, and a tuning that was begun again, get a match of their own.
    key = hashlib.sha256(repr((log.sessions[0].time, values)).encode()).hexdigest()[:8]
    return Tuned(
        **vars(tabulate(log.totals, list(log.session.engines), RatingSettings())),
        folder=folder,
        session=log.session,
        tuning=log.session.tuning,
        rounds=len(state.completed),
        values=values,
        path=state.path,
        logged_warnings=tuple(log.warnings),
        match_folder=folder / f"match-{key}",
    )


def with_match(status: Tuned) -> Tuned:
    if status.rounds_left or not (status.match_folder / journal.NAME).exists():
        return status
    log = read_log(status.match_folder)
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


def read_tuning(folder: Path) -> Tuned:
    state = TuningState()
    status = with_match(status_of(folder, state.replay(JournalReader(folder)), state))
    running = is_running(folder) or (bool(status.match) and is_running(status.match_folder))
    return replace(status, state=State.RUNNING) if running else status

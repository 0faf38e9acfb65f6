"""The standings of a log folder, during a run or after it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tourney.errors import InputError
from tourney.log.decoder import Record
from tourney.log.folder import is_running
from tourney.log.game_records import LoggedGame
from tourney.log.reader import JournalReader
from tourney.log.reading import no_log
from tourney.log.records import Void
from tourney.log.session import Session
from tourney.log.state import LogState
from tourney.log.streams import pairing_of
from tourney.log.totals import Pairing
from tourney.ranking.goal import GOAL_MET, State
from tourney.standings.bisection import bisection_of
from tourney.standings.builder import StandingsBuilder
from tourney.standings.conclusion import restate, with_final_state
from tourney.standings.kinds import Bisected, JudgedStandings


def read_standings(
    folder: Path, margin: float | None = None, top: int | None = None
) -> JudgedStandings | Bisected:
    """With a `margin` or `top`, for that goal instead of the run's."""
    running, growing = is_running(folder), GrowingLog(folder)
    deque(growing.log.replay(growing.reader), maxlen=0)
    if not growing.log.session:
        raise no_log(folder)
    if margin is None and top is None:
        return growing.standings(running)
    return replace(_for_another_goal(growing.log, running, margin, top), folder=folder)


def _for_another_goal(
    log: LogState, running: bool, margin: float | None, top: int | None
) -> JudgedStandings:
    """The guarantee covers all margins and all places at once, so they may be chosen afterwards."""
    assert log.session
    if log.bisection or log.session.settings.method.sprt:
        kind = "a bisection" if log.bisection else "an SPRT"
        raise InputError(f"--margin and --top ask about a ranking, and this log is of {kind}")
    asked = {key: value for key, value in (("margin", margin), ("top", top)) if value is not None}
    agreement = log.session.ranking.agreement if top is None else 1.0
    session = log.session.with_goal(precision=None, agreement=agreement, **asked)
    session = session.model_copy(update={"flags": session.flags | asked})
    builder = StandingsBuilder(log, session=session)
    standings = with_final_state(builder, finished=bool(log.end and log.end.read is not None))
    if standings.state is State.BUDGET and (running or not log.end):
        standings = replace(standings, state=State.RUNNING if running else State.INTERRUPTED)
    return standings.with_forecast(builder.conclusion())


class GrowingLog:
    """Reads a log as it grows, in one thread at a time, until `reader.replaced()` is true."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.log = folder, LogState()
        self.reader = JournalReader(folder)
        self._builder: StandingsBuilder | None = None
        self._grown: set[Pairing] = set()

    def read(self) -> Iterator[tuple[int, Record]]:
        """The records since the last call, with their offsets. `log` keeps step with them."""
        for record in self.log.replay(self.reader):
            if isinstance(record, LoggedGame):
                self._grown.add(pairing_of(record.first, record.second))
            elif isinstance(record, Session | Void):
                self._builder = None
            yield self.reader.offset, record

    def builder(self) -> StandingsBuilder:
        """Up to date with the records read, which must include a session."""
        if self._builder is None:
            self._builder = StandingsBuilder(self.log)
        self._builder.refresh(self._grown)
        self._grown.clear()
        return self._builder

    def standings(self, running: bool) -> JudgedStandings | Bisected:
        """As the latest run ended, or as the log now stands."""
        log = self.log
        if log.bisection:
            return bisection_of(log, self.folder, running)
        if log.end and log.end.games == log.totals.games and not running:
            return replace(restate(log, log.end), folder=self.folder)
        met = self._past_its_goal()
        if met:
            return replace(met, state=State.RUNNING, reached=met.state) if running else met
        builder, state = self.builder(), State.RUNNING if running else State.INTERRUPTED
        conclusion = builder.conclusion()
        standings = builder.standings(state, conclusion).with_forecast(conclusion)
        return replace(standings, folder=self.folder)

    def _past_its_goal(self) -> JudgedStandings | None:
        """The standings of a run that does not end at its goal, if it has met that."""
        log, builder = self.log, self.builder()
        if log.end or log.sessions[-1].followed_by_void:
            return None
        if not (builder.session.follow or builder.session.keep_going):
            return None
        standings = with_final_state(builder, finished=False)
        has_rounds_left = builder.question.method.rounds and not standings.schedule_is_complete
        if standings.state not in GOAL_MET or has_rounds_left:
            return None
        return replace(standings, games_needed=0, folder=self.folder)

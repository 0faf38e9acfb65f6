"""What a run needs from whatever decides its games: a ranking, which may be a test, or a tuning."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Set
from dataclasses import replace
from typing import NamedTuple, Protocol

from tourney.admission.editable import can_edit
from tourney.errors import RunError, TourneyError
from tourney.events import Emit, Message, Notice, RunWarning, StopWarning
from tourney.log.records import End, LoggedWarning
from tourney.log.session import Session
from tourney.openings.lookahead import OpeningRequests
from tourney.openings.sequences import OpeningSequences
from tourney.play.job import Job
from tourney.runner import capacity, preflight
from tourney.runner.field import Field
from tourney.runner.pool import FreeSlot, Pool, Slot
from tourney.runner.progress import Activity, Pace, Progress
from tourney.runner.recorder import Recorder
from tourney.runner.setup import Setup
from tourney.standings.kinds import LoggedStandings


class RunResult(NamedTuple):
    """Of a run that has begun. One that a fault has ended still has standings."""

    standings: LoggedStandings
    fault: TourneyError | None = None


class Assigner(Protocol):
    """Says which game a free slot plays. It does no I/O."""

    @property
    def wants_games(self) -> bool:
        """False once the tournament has its answer, even if it waits for a new question."""

    @property
    def engines(self) -> Set[str]:
        """Those that it may still ask for."""

    @property
    def spent(self) -> bool:
        """True ends the run when the games in progress have finished."""

    def take(self, free: FreeSlot) -> Job | None:
        """The slot's next game."""

    def give_back(self, slot: Slot, job: Job | None) -> None:
        """Takes back a game that has no result, and all else that was promised to the slot."""

    def waiting_slots(self) -> Set[Slot]:
        """Those that have been promised the second game of a round."""


class Tournament(ABC):
    """One whose log is open. Only the event loop changes it.

    `begin`, `advance`, `progress` and `conclude` are called one at a time, and never cancelled. So
    the log's state stands still while one of them has a thread compute from it.
    """

    assigner: Assigner  # once it has begun
    pool: Pool  # likewise

    def __init__(self, setup: Setup, recorder: Recorder) -> None:
        self.setup, self.recorder, self.log = setup, recorder, recorder.log
        self.field, self.slots = setup.field, setup.slots  # it uses no more of a pool's slots
        self.engines = setup.engine_setups(setup.field)
        self.pace = Pace(self.log, setup.deadline)
        self.opening_requests = OpeningRequests()
        self.listener: Emit = lambda _: None

    def emit(self, message: Message) -> None:
        """Tells the user. A warning is also kept in the log."""
        self.listener(message)
        if isinstance(message, RunWarning):
            self.recorder.write_warning(message)

    def quiet(self) -> contextlib.AbstractAsyncContextManager[None]:
        """For a build. In here, no game is played on a clock on this machine."""
        on_a_clock = any(engine.spec.limits.timed for engine in self.field.engines)
        if not (on_a_clock and self.pool.plays_here()):
            return contextlib.nullcontext()
        self.emit(Notice("no new game begins until the build is done, since games are on a clock"))
        return self.pool.paused()

    @property
    def finished(self) -> bool:
        """True ends the run at once, and stops the games in progress."""
        return not self.assigner.wants_games

    @abstractmethod
    async def begin(self) -> None:
        """Writes the run's first session."""

    @abstractmethod
    async def advance(self, activity: Activity) -> None:
        """Flushes the recorder, and lets the assigner hand out what is wanted after that."""

    @abstractmethod
    def progress(self, activity: Activity) -> Progress:
        """Called in a thread."""

    async def watch(self) -> None:  # noqa: B027
        """Runs beside the games, and is cancelled when they end."""

    @abstractmethod
    async def conclude(self, interrupted: bool, fault: TourneyError | None) -> RunResult: ...

    def _openings(self) -> OpeningSequences:
        setup = self.setup
        requests = self.opening_requests
        offset = self.log.session.seed_offset if self.log.session else None
        return preflight.openings_of(
            setup.config, setup.inputs, self.emit, requests, self._can_begin, offset or 0
        )

    def _can_begin(self, start: str) -> bool:
        session = self.log.session
        return not (session and session.editable_only) or can_edit(session.rules, start)

    def _take_field(self, field: Field) -> None:
        """Gives up the slots that the machine cannot carry with the new engines."""
        self.field, self.engines = field, self.setup.engine_setups(field)
        if self.slots:
            for text in capacity.lowering(field, self.slots):
                self.emit(RunWarning(text))
            self.slots = capacity.carried(field, self.slots)

    def _write_session(self, same_run: bool = False, **more: object) -> Session:
        session = self.setup.new_session(self.log, self.field, self.slots, self.emit, same_run)
        session = session.model_copy(update=more)
        history, logged = self.setup.history, self.log.last_history
        if history and not (logged and logged.digest == history.digest):
            self.recorder.write(history)
        self.recorder.write(session)
        return session

    def _write_setup_warnings(self) -> None:
        for warning in self.setup.warnings:
            self.recorder.write_warning(warning)

    def _say_if_spent(self) -> None:
        if self.assigner.spent:
            text = (
                f"no game will be played: the log has {self.log.totals.games:,} games, and the "
                f"budget is {self.setup.config.max_games:,}. Raise max_games, or give --max-games"
            )
            self.emit(Notice(text))

    async def _flush(self, fault: TourneyError | None) -> TourneyError | None:
        """Returns the run's first fault, which may be of this."""
        try:
            await self.recorder.flush()
        except RunError as error:
            return fault or error
        return fault

    async def _close(
        self, standings: LoggedStandings, end: End, fault: TourneyError | None
    ) -> RunResult:
        """Writes the end of the run, or else its fault."""
        if not fault:
            try:
                self.recorder.write(end)
                await self.recorder.flush()
                return RunResult(standings)
            except RunError as error:
                fault = error
        warning = LoggedWarning(kind=StopWarning.kind, text=f"the run was stopped: {fault}")
        with contextlib.suppress(RunError):
            self.recorder.write(warning)
        warnings = (*standings.logged_warnings, warning)
        return RunResult(replace(standings, logged_warnings=warnings), fault)

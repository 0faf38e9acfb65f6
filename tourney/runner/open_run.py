"""What every run does before and around its games, whether it ranks engines or tunes one."""

import asyncio
import contextlib
import dataclasses
import os
import time
from collections.abc import Callable, Coroutine, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from tourney.config.config import Config
from tourney.errors import InputError, JournalChanged, RunError, TourneyError
from tourney.log.folder import TRAFFIC, locked, move_to_old
from tourney.log.reader import JournalReader
from tourney.log.reading import read_state
from tourney.log.records import Absent, LoggedWarning
from tourney.log.rescue import rescue
from tourney.log.session import Session
from tourney.log.state import LogState
from tourney.log.writer import JournalWriter
from tourney.openings.lookahead import OpeningRequests
from tourney.openings.sequences import OpeningSequences
from tourney.runner import capacity, identity, preflight
from tourney.runner.executor import Cluster, Executor, LocalExecutor
from tourney.runner.field import Field, options_set
from tourney.runner.job_source import JobSource
from tourney.runner.preflight import Notify, ResolvedInputs
from tourney.runner.progress import Progress
from tourney.runner.recorder import Recorder
from tourney.runner.scheduler import Scheduler, TimeLimits
from tourney.text.commands import command_words, same_command
from tourney.text.phrases import count

_WARNING = "warning: "  # how a notice begins that is to be kept in the log
_MOST_WARNINGS = 100  # in one run

T = TypeVar("T")
# Admits a run's first engines to its log, which is locked and has been replayed.
Admit = Callable[[LogState], Coroutine[Any, Any, Field]]


class Execute(Protocol):
    """Runs a coroutine in a new event loop, and cancels it if the user interrupts."""

    def __call__(self, main: Coroutine[Any, Any, T], /) -> T: ...


@dataclass(frozen=True)
class RunOptions:
    overrides: Mapping[str, object] = dataclasses.field(default_factory=dict)
    fresh: bool = False
    until: float | None = None  # by the wall clock
    traffic: bool = False
    cluster: Cluster | None = None
    notify: Notify = lambda _: None
    show: Callable[[Progress], None] | None = None
    follow: bool = False  # take in new engines, and wait for them once the goal is met
    wants_progress: Callable[[float], bool] = lambda _: True  # so many seconds into the run


@dataclass(frozen=True)
class Stop:
    """Why the games stopped, if the job source or the time limit did not stop them."""

    interrupted: bool = False
    fault: TourneyError | None = None


@dataclass
class OpenRun:
    """A run whose engines are checked, and whose log is locked, replayed and open for writing."""

    config: Config
    inputs: ResolvedInputs
    field: Field
    options: RunOptions
    recorder: Recorder
    slots: int | None  # None on a cluster of unknown size
    deadline: float | None  # by the wall clock
    setup_warnings: list[str]
    _opening_requests: OpeningRequests = dataclasses.field(default_factory=OpeningRequests)
    _has_begun: bool = False
    _absent: Mapping[str, str] = dataclasses.field(default_factory=dict)
    _logged_warnings: set[str] = dataclasses.field(default_factory=set)

    @property
    def log(self) -> LogState:
        return self.recorder.log

    def openings(self) -> OpeningSequences:
        return preflight.openings_of(self.config, self.inputs, self.notify, self._opening_requests)

    def new_session(self) -> Session:
        max_time = self.deadline and max(0.001, round(self.deadline - time.time(), 3))
        field, log = self.field, self.log
        share = log.delta_share(field.names, self.options.follow)
        session = identity.new_session(
            self.config,
            self.inputs,
            field.engines,
            field.ratings,
            log.session,
            max_time,
            share,
        )
        given = self.options.overrides.items()
        flags = {
            key: v if isinstance(v, int | float) else str(v) for key, v in given if v is not None
        }
        return session.model_copy(
            update={
                "move_timeout": self.config.conditions.move_timeout,
                "config": _config_from_log(self.config),
                "fresh": self.options.fresh,
                "follow": self.options.follow,
                "same_run": self._has_begun,
                "concurrency": self.slots,
                "flags": flags | ({"log": "."} if "log" in flags else {}),
            }
        )

    def write_session(self, session: Session) -> None:
        self.recorder.write(session)
        if not self._has_begun:
            self._has_begun = True
            self.set_absent(self.field.absent)
            for text in self.setup_warnings:
                self._log_warning("setup", text)

    def set_field(self, field: Field) -> None:
        """Gives up the slots that the machine cannot carry with these engines."""
        self.field = field
        if self.slots:
            for text in capacity.lowering(field, self.slots):
                self._warn("run", text)
            self.slots = capacity.carried(field, self.slots)

    def set_absent(self, engines: Mapping[str, str]) -> None:
        """By name, why each listed engine does not play. While any does not, no goal is met."""
        if engines != self._absent:
            self._absent = engines
            self.recorder.write(Absent(engines=dict(engines)))

    def notify(self, text: str) -> None:
        """Tells the user, from any thread. A warning is also kept in the log."""
        if text.startswith(_WARNING):
            self._warn("run", text.removeprefix(_WARNING))
        else:
            self.options.notify(text)

    async def open_executor(self) -> Executor:
        config, each = self.config, capacity.cpus_per_game(self.field)
        if cluster := self.options.cluster:
            return await cluster.open(
                config, self.inputs, self.field, self.slots, each, self.notify
            )
        traffic = config.log / TRAFFIC if self.options.traffic else None
        assert self.slots
        return LocalExecutor(config, self.field, self.slots, each, self.notify, traffic)

    async def play(
        self,
        source: JobSource,
        beside: Callable[[Executor], Coroutine[Any, Any, None]] | None = None,
    ) -> Stop:
        """Plays the source's games. `beside` runs for as long as they do, on the same loop."""
        limits = TimeLimits(self.deadline, self.config.recovery_timeout)
        try:
            executor = await self.open_executor()
        except RunError as fault:
            return Stop(fault=fault)
        try:
            async with asyncio.TaskGroup() as group:
                task = group.create_task(beside(executor)) if beside else None
                warn = partial(self._warn, "outage")
                requests = self._opening_requests
                scheduler = Scheduler(
                    source, executor, self.recorder, requests, limits, self.notify, warn
                )
                await scheduler.run(lambda: self.slots)
                if task:
                    task.cancel()
        except asyncio.CancelledError:
            return Stop(interrupted=True)
        except ExceptionGroup as errors:
            if isinstance(error := errors.exceptions[0], TourneyError):
                return Stop(fault=error)
            raise error from None
        finally:
            await executor.close()
        return Stop()

    def explain(self, fault: TourneyError) -> str:
        """What stopped the run, and what is true of its games. Saves them if that is needed."""
        try:
            self.recorder.writer.sync()
        except JournalChanged:
            return f"{fault}\n{self._rescue()}"
        except RunError as error:
            return f"{fault}\nThe latest games may not have reached the disk: {error}"
        again = same_command(self.options.fresh)
        return f"{fault}\nThe games finished so far are safe; {again} continues the run."

    def _rescue(self) -> str:
        games = self.log.totals.games
        try:
            saved = rescue(self.recorder.writer)
        except TourneyError as error:
            return f"Its {count(games, 'game')} could not be saved: {error}"
        which = (
            f"All {saved.games:,}" if saved.games >= games else f"{saved.games:,} of the {games:,}"
        )
        lost = "" if saved.games >= games else " The others are lost, and will be played again."
        again = same_command(self.options.fresh)
        if saved.folder != self.config.log:
            again += f", adding `{command_words('--log', saved.folder)}`"
        return f"{which} games were saved in {saved.folder}.{lost} To continue, run {again}."

    def _warn(self, kind: str, text: str) -> None:
        self.options.notify(_WARNING + text)
        self._log_warning(kind, text)

    def _log_warning(self, kind: str, text: str) -> None:
        if text not in self._logged_warnings and len(self._logged_warnings) < _MOST_WARNINGS:
            self._logged_warnings.add(text)
            with contextlib.suppress(RunError):  # the next game meets the same fault
                self.recorder.write(LoggedWarning(kind=kind, text=text))


@contextlib.contextmanager
def open_run(
    config: Config, inputs: ResolvedInputs, admit: Admit, options: RunOptions, execute: Execute
) -> Iterator[OpenRun]:
    """Raises InputError, with nothing written, if the run cannot begin."""
    notify = options.notify
    if options.cluster:
        options.cluster.check(config, options.traffic)
    with locked(config.log):
        reader = JournalReader(config.log)
        log = LogState() if options.fresh else read_state(reader)
        admitted = execute(admit(log))
        local = capacity.concurrency(config, admitted)
        asked = options.cluster.slots(local) if options.cluster else local
        slots = asked and capacity.carried(admitted, asked)
        warnings = list(setup_warnings(config, admitted, asked))
        say_setup(admitted, notify)
        for warning in warnings:
            notify(_WARNING + warning)
        if options.fresh and (old := move_to_old(config.log)):
            notify(f"the old log is now in {old}")
        if options.traffic:
            _check_writable(config.log / TRAFFIC)
        if log.totals.games:
            notify(f"continuing from game {log.totals.games:,} of {config.log}")
        ends = (options.until, config.max_time and time.time() + config.max_time)
        deadline = min(filter(None, ends), default=None)
        with contextlib.closing(JournalWriter(config.log, reader.sound_bytes)) as writer:
            recorder = Recorder(log, writer)
            yield OpenRun(config, inputs, admitted, options, recorder, slots, deadline, warnings)


def setup_warnings(config: Config, field: Field, asked: int | None) -> Iterator[str]:
    """`asked` is the concurrency that was asked for. It is None on a cluster of unknown size."""
    yield from field.warnings
    yield from preflight.warnings(config)
    if asked is not None:
        yield from capacity.warnings(config, field, asked)


def say_setup(field: Field, notify: Notify) -> None:
    options = options_set(field.engines)
    if options:
        notify(options)
    for name, cause in field.absent.items():
        notify(f"{_WARNING}engine {name!r} cannot play, so no goal counts as met: {cause}")


def _check_writable(path: Path) -> None:
    try:
        path.open("ab").close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _config_from_log(config: Config) -> str | None:
    """A relative path, so that it stays true when both are moved and names no home folder."""
    with contextlib.suppress(ValueError):  # on Windows, they may be on different drives
        if not config.title and config.path.is_file():
            return Path(os.path.relpath(config.path.absolute(), config.log.resolve())).as_posix()
    return None

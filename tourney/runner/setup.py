"""What is settled before a run's first game: its log, its engines, its slots and its deadline."""

import asyncio
import contextlib
import dataclasses
import os
import platform
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

from tourney import system
from tourney.config.config import Config
from tourney.engines.hardware import Hardware
from tourney.engines.identity.guard import EngineSetup
from tourney.errors import InputError
from tourney.events import Emit, Notice, SetupWarning
from tourney.log.folder import TRAFFIC, locked, make_hidden_from_git, move_to_old
from tourney.log.history import LoggedHistory
from tourney.log.reader import JournalReader
from tourney.log.records import set_only
from tourney.log.session import LoggedRanking, LoggedRatings, Session
from tourney.log.state import LogState
from tourney.log.writer import JournalWriter
from tourney.runner import assumption, capacity, preflight
from tourney.runner.field import Field, check_devices, options_set
from tourney.runner.history import find_history
from tourney.runner.pool import Pool
from tourney.runner.preflight import ResolvedInputs
from tourney.runner.recorder import Recorder
from tourney.runner.workers.pool import LocalPool

_REPLAYED_AT_ONCE = 1000  # records, between which the event loop can stop the run

# Admits a run's first engines to its log, which is locked and has been replayed.
Admit = Callable[[LogState], Awaitable[Field]]


class Cluster(Protocol):
    """Somewhere else to play the games."""

    def check(self, config: Config, traffic: bool) -> None:
        """Raises InputError if it cannot play this tournament."""

    def slots(self, local: int) -> int | None:
        """How many games it plays at once, if that is known. This machine would play `local`."""

    def new_pool(self, slots: int | None, cpus_per_game: int, hardware: Hardware) -> Pool: ...


@dataclass(frozen=True)
class RunOptions:
    overrides: Mapping[str, object] = dataclasses.field(default_factory=dict)
    fresh: bool = False
    until: float | None = None  # by the wall clock
    traffic: bool = False
    cluster: Cluster | None = None
    follow: bool = False  # take in new engines, and wait for them once the goal is met
    keep_going: bool = False  # narrow the margin once the goal is met

    def deadline(self, config: Config, began: float) -> float | None:
        ends = self.until, config.max_time and began + config.max_time
        return min(filter(None, ends), default=None)


@dataclass(frozen=True)
class Setup:
    config: Config
    inputs: ResolvedInputs
    options: RunOptions
    field: Field  # the first
    slots: int | None  # None on a cluster of unknown size
    deadline: float | None = None  # by the wall clock
    warnings: tuple[SetupWarning, ...] = ()
    history: LoggedHistory | None = None

    def new_pool(self) -> Pool:
        """One that fits this field. The caller closes it."""
        cpus = capacity.cpus_per_game(self.field)
        if self.options.cluster:
            return self.options.cluster.new_pool(self.slots, cpus, self.config.hardware)
        assert self.slots
        pinned = cpus if self.config.affinity else 0
        return LocalPool(self.slots, self.config.hardware, pinned_cpus=pinned)

    def engine_setups(self, field: Field) -> dict[str, EngineSetup]:
        """By name."""
        conditions, pieces = self.config.conditions, self.inputs.tablebase_pieces
        traffic = self.config.log / TRAFFIC if self.options.traffic else None
        return {e.name: EngineSetup(e.known, conditions, pieces, traffic) for e in field.engines}

    def new_session(
        self, log: LogState, field: Field, slots: int | None, emit: Emit, same_run: bool
    ) -> Session:
        config, book, options = self.config, self.inputs.book, self.options
        chosen = assumption.choose(
            config, log, field.names, field.entrants, follow=options.follow, same_run=same_run
        )
        if chosen.reason and not field.place:  # whose result shows no certificate
            emit(Notice(chosen.reason))
        ranking = replace(chosen.applied_to(config.ranking), place=field.newcomers)
        conditions = preflight.logged_conditions(config, self.inputs, log.session)
        as_written = dict(config.keys_as_written)
        if config.openings.plies != conditions.plies:
            as_written["openings.plies"] = config.openings.plies
        ratings = field.ratings
        if ratings.anchor not in field.names:  # they are then relative to the mean
            ratings = replace(ratings, anchor=None, anchor_elo=0)
        digest = self.history.digest if self.history else None
        first_offset = int(digest[:8], 16) if digest else None
        max_time = self.deadline and max(0.001, round(self.deadline - time.time(), 3))
        return Session(
            time=round(time.time(), 3),
            tourney=version("tourney"),
            title=config.title or config.path.stem,
            machine=f"{platform.system()} {platform.machine()}, {len(system.usable_cpus())} CPUs",
            concurrency=slots,
            book=config.openings.book.name if config.openings.book else None,
            book_size=len(book) if book else None,
            editable_only=(book and preflight.editable_only(log, field.engines)) or None,
            move_timeout=config.conditions.move_timeout,
            config=_config_from_log(config),
            flags=_flags(options.overrides),
            fresh=options.fresh,
            follow=options.follow,
            keep_going=options.keep_going,
            same_run=same_run,
            conditions=conditions,
            seed_offset=log.session.seed_offset if log.session else first_offset,
            engines={engine.name: engine.logged for engine in field.engines},
            ranking=LoggedRanking.of(ranking, config.max_games, max_time),
            shares=log.shares(field.names, ranking, options.follow),
            ratings=LoggedRatings(
                anchor=ratings.anchor,
                anchor_elo=ratings.anchor_elo,
                advantage=ratings.advantage,
                fixed=dict(ratings.fixed) or None,
                history=list(config.history) or None,
                history_digest=digest,
            ),
            as_written=set_only(as_written) or None,
        )


@contextlib.asynccontextmanager
async def open_log(
    config: Config, inputs: ResolvedInputs, admit: Admit, options: RunOptions, emit: Emit
) -> AsyncIterator[tuple[Setup, Recorder]]:
    """Raises InputError, with nothing written, if the run cannot begin."""
    if options.cluster:
        options.cluster.check(config, options.traffic)
    if any(spec.source for spec in config.engines):
        make_hidden_from_git(config.log)
    with locked(config.log):
        reader, log = JournalReader(config.log), LogState()
        for number, _ in enumerate(() if options.fresh else log.replay(reader)):
            if number % _REPLAYED_AT_ONCE == 0:
                await asyncio.sleep(0)
        found = find_history(config, log)
        for text in found.notices:
            emit(Notice(text))
        field = (await admit(log)).warning(*found.warnings)
        local = capacity.concurrency(config, field)
        asked = options.cluster.slots(local) if options.cluster else local
        asked = asked and config.hardware.most_slots(asked)
        if asked:  # so the games are played on this machine
            await check_devices(config, field)
        warnings = say_setup(config, field, asked, emit)
        old = move_to_old(config.log) if options.fresh else None
        if old:
            emit(Notice(f"the old log is now in {old}"))
        if options.traffic:
            _check_writable(config.log / TRAFFIC)
        if log.totals.games:
            emit(Notice(f"continuing from game {log.totals.games:,} of {config.log}"))
        slots = asked and capacity.carried(field, asked)
        deadline = options.deadline(config, time.time())
        setup = Setup(config, inputs, options, field, slots, deadline, warnings, found.history)
        with contextlib.closing(JournalWriter(config.log, reader.sound_bytes)) as writer:
            yield setup, Recorder(log, writer)


def say_setup(
    config: Config, field: Field, asked: int | None, emit: Emit
) -> tuple[SetupWarning, ...]:
    """Returns the warnings that are for the log too.

    `asked` is the concurrency that was asked for. It is None on a cluster of unknown size.
    """
    options = options_set(field.engines)
    if options:
        emit(Notice(options))
    for name, cause in field.absent.items():
        emit(SetupWarning(f"engine {name!r} cannot play, so no goal counts as met: {cause}"))
    texts = [*field.warnings, *preflight.warnings(config)]
    if asked is not None:
        texts += capacity.warnings(config, field, asked)
    warnings = tuple(map(SetupWarning, texts))
    for warning in warnings:
        emit(warning)
    return warnings


def _check_writable(path: Path) -> None:
    try:
        path.open("ab").close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _flags(overrides: Mapping[str, object]) -> dict[str, str | float | list[str]]:
    flags: dict[str, str | float | list[str]] = {}
    for key, value in overrides.items():
        if isinstance(value, list | tuple):
            flags[key] = list(map(str, value))
        elif value is not None:
            flags[key] = value if isinstance(value, int | float) else str(value)
    if "log" in flags:
        flags["log"] = "."
    return flags


def _config_from_log(config: Config) -> str | None:
    """A relative path, so that it stays true when both are moved and names no home folder."""
    with contextlib.suppress(ValueError):  # on Windows, they may be on different drives
        if not config.title and config.path.is_file():
            return Path(os.path.relpath(config.path.absolute(), config.log.resolve())).as_posix()
    return None

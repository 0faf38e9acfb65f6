"""A run from beginning to end: check, replay the log, play, and conclude."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar

from tourney.cluster.access import Access
from tourney.config.resolved import Config
from tourney.engines.check.engine_check import Findings
from tourney.engines.process.traffic import Traffic
from tourney.errors import Fault, InputError
from tourney.log import journal
from tourney.log.journal import Reader, Writer
from tourney.log.reading import read_ledger
from tourney.log.state import Ledger
from tourney.runner import identity, preflight
from tourney.runner.assignment import Dispatcher
from tourney.runner.executor import Executor, LocalExecutor
from tourney.runner.preflight import Materials, Notify
from tourney.runner.progress import Progress
from tourney.runner.ranking_driver import Desk
from tourney.runner.scheduler import Scheduler
from tourney.standings.table import Standings

REPORT = "report.html"
TRAFFIC = "traffic.log"

T = TypeVar("T")


class Execute(Protocol):
    """Runs a coroutine in a new event loop, and cancels it if the user interrupts."""

    def __call__(self, main: Coroutine[Any, Any, T], /) -> T: ...


@dataclass(frozen=True)
class Options:
    overrides: Mapping[str, object] = field(default_factory=dict)
    fresh: bool = False
    until: float | None = None  # by the wall clock
    traffic: bool = False
    cluster: Access | None = None
    notify: Notify = lambda _: None
    show: Callable[[Progress], None] | None = None


def run_tournament(
    path: Path, options: Options, execute: Execute = asyncio.run
) -> tuple[Standings, Path]:
    """Starts or continues a tournament. Returns its standings and its log folder."""
    notify = options.notify
    config, materials = preflight.gather(path, options.overrides, notify)
    if options.cluster:
        options.cluster.check(config, options.traffic)
    with journal.locked(config.log), contextlib.ExitStack() as stack:
        reader = Reader(config.log)
        ledger = Ledger() if options.fresh else read_ledger(reader)
        identity.refuse_changes(config, materials, ledger)
        found = execute(preflight.try_engines(config, notify))
        local = preflight.concurrency(config, found)
        slots = options.cluster.slots(local) if options.cluster else local
        for warning in preflight.warnings(config, materials, found, slots):
            notify(f"warning: {warning}")
        if options.fresh and (old := journal.set_aside(config.log, (REPORT, TRAFFIC))):
            notify(f"the old log is now in {old}")
        if ledger.board.games:
            notify(f"continuing from game {ledger.board.games:,} of {config.log}")

        writer = stack.enter_context(contextlib.closing(Writer(config.log, reader.sound_bytes)))
        desk = _begin(config, materials, found, slots, ledger, writer, options.until)
        traffic = None
        if options.traffic:
            traffic = stack.enter_context(contextlib.closing(_open_traffic(config.log / TRAFFIC)))
        dispatcher = Dispatcher(
            ledger,
            desk.tally.names,
            preflight.openings_of(config, materials, notify),
            desk.max_games - ledger.board.games,
        )
        dispatcher.wants = desk.file([])
        if not dispatcher.wants or dispatcher.spent:
            return desk.close([], interrupted=False), config.log

        async def open_executor() -> Executor:
            each = preflight.cpus_per_game(config, found)
            if options.cluster:
                return await options.cluster.open(config, materials, slots, each, notify)
            return LocalExecutor(config, materials.fingerprints, local, each, traffic)

        return execute(_play(desk, dispatcher, open_executor, options.show)), config.log


def _begin(
    config: Config,
    materials: Materials,
    found: Mapping[str, Findings],
    slots: int | None,
    ledger: Ledger,
    writer: Writer,
    until: float | None,
) -> Desk:
    titles = {name: findings.title for name, findings in found.items()}
    max_time = config.file.ranking.max_time
    deadline = min(filter(None, (until, max_time and time.time() + max_time)), default=None)
    max_time = deadline and max(0.001, round(deadline - time.time(), 3))
    record = identity.new_session(config, materials, titles, slots, max_time).as_record()
    writer.append(record)
    ledger.add(record)
    return Desk(ledger, writer, deadline)


def _open_traffic(path: Path) -> Traffic:
    try:
        return Traffic(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


async def _play(
    desk: Desk,
    dispatcher: Dispatcher,
    open_executor: Callable[[], Coroutine[Any, Any, Executor]],
    show: Callable[[Progress], None] | None,
) -> Standings:
    executor = await open_executor()
    scheduler = Scheduler(desk, dispatcher, executor, show)
    interrupted = False
    try:
        await scheduler.run()
    except asyncio.CancelledError:
        interrupted = True
    except Fault as fault:
        with contextlib.suppress(Fault):
            desk.writer.sync()
        raise Fault(
            f"{fault}\nThe games finished so far are safe; the same command continues the run."
        ) from fault
    finally:
        await executor.close()
    return desk.close(scheduler.unfiled, interrupted)

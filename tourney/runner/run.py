"""A run from beginning to end: check, replay the log, play, and conclude."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar

from tourney.config.config import Config
from tourney.engines.check.engine_check import CheckResult
from tourney.engines.process.traffic import Traffic
from tourney.errors import InputError, RunError
from tourney.log import journal
from tourney.log.journal import JournalReader, JournalWriter
from tourney.log.reading import read_state
from tourney.log.state import LogState
from tourney.runner import identity, preflight
from tourney.runner.assignment import GameAssigner
from tourney.runner.executor import Cluster, Executor, LocalExecutor
from tourney.runner.preflight import Notify, ResolvedInputs
from tourney.runner.progress import Progress
from tourney.runner.ranking_driver import RankingDriver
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
    cluster: Cluster | None = None
    notify: Notify = lambda _: None
    show: Callable[[Progress], None] | None = None


def run_tournament(
    path: Path, options: Options, execute: Execute = asyncio.run
) -> tuple[Standings, Path]:
    """Starts or continues a tournament. Returns its standings and its log folder."""
    notify = options.notify
    config, inputs = preflight.gather(path, options.overrides, notify)
    if options.cluster:
        options.cluster.check(config, options.traffic)
    with journal.locked(config.log), contextlib.ExitStack() as stack:
        reader = JournalReader(config.log)
        log = LogState() if options.fresh else read_state(reader)
        identity.refuse_changes(config, inputs, log)
        found = execute(preflight.try_engines(config, notify))
        local = preflight.concurrency(config, found)
        slots = options.cluster.slots(local) if options.cluster else local
        for warning in preflight.warnings(config, inputs, found, slots):
            notify(f"warning: {warning}")
        if options.fresh and (old := journal.set_aside(config.log, (REPORT, TRAFFIC))):
            notify(f"the old log is now in {old}")
        if log.totals.games:
            notify(f"continuing from game {log.totals.games:,} of {config.log}")

        writer = stack.enter_context(
            contextlib.closing(JournalWriter(config.log, reader.sound_bytes))
        )
        driver = _begin(config, inputs, found, slots, log, writer, options.until)
        if traffic := config.log / TRAFFIC if options.traffic else None:
            _open_traffic(traffic).close()
        assigner = GameAssigner(
            log,
            driver.builder.names,
            preflight.openings_of(config, inputs, notify),
            driver.max_games - log.totals.games,
        )
        assigner.requests = driver.file([])
        if not assigner.requests or assigner.spent:
            return driver.close([], interrupted=False), config.log

        async def open_executor() -> Executor:
            each = preflight.cpus_per_game(config, found)
            if options.cluster:
                return await options.cluster.open(config, inputs, slots, each, notify)
            return LocalExecutor(config, inputs.fingerprints, local, each, notify, traffic)

        return execute(_play(driver, assigner, open_executor, options.show)), config.log


def _begin(
    config: Config,
    inputs: ResolvedInputs,
    found: Mapping[str, CheckResult],
    slots: int | None,
    log: LogState,
    writer: JournalWriter,
    until: float | None,
) -> RankingDriver:
    titles = {name: checked.title for name, checked in found.items()}
    max_time = config.max_time
    deadline = min(filter(None, (until, max_time and time.time() + max_time)), default=None)
    max_time = deadline and max(0.001, round(deadline - time.time(), 3))
    record = identity.new_session(config, inputs, titles, slots, max_time).as_record()
    writer.append(record)
    log.add(record)
    return RankingDriver(log, writer, deadline)


def _open_traffic(path: Path) -> Traffic:
    try:
        return Traffic(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


async def _play(
    driver: RankingDriver,
    assigner: GameAssigner,
    open_executor: Callable[[], Coroutine[Any, Any, Executor]],
    show: Callable[[Progress], None] | None,
) -> Standings:
    executor = await open_executor()
    scheduler = Scheduler(driver, assigner, executor, show)
    interrupted = False
    try:
        await scheduler.run()
    except asyncio.CancelledError:
        interrupted = True
    except RunError as fault:
        with contextlib.suppress(RunError):
            driver.writer.sync()
        raise RunError(
            f"{fault}\nThe games finished so far are safe; the same command continues the run."
        ) from fault
    finally:
        await executor.close()
    return driver.close(scheduler.unfiled, interrupted)

"""Measures how many CPUs an engine wants while it thinks on a clock.

Where the system tells, a thread that waits for a CPU counts too, so other load plays no part.
"""

import asyncio
import time
from dataclasses import dataclass, replace
from statistics import fmean, median

from tourney import system
from tourney.engines.check.limit_check import WATCH, per_move_limits, shortened
from tourney.engines.check.trial import TrialRunner
from tourney.engines.limits import Limits, TimeControl
from tourney.engines.process.stopwatch import Stopwatch

_SHORT_MOVE, _LONG_MOVE = 0.3, 3.0  # seconds
_SHORT_CLOCK, _LONG_CLOCK = TimeControl(5, 0.15), TimeControl(60, 1)
_LONG_ENOUGH = 0.1  # seconds of a search
_BRIEF_SEARCHES = 5
_RESERVE = 4  # times the work of a brief search, since others take longer
_INTERVAL = 0.004  # seconds between looks at its threads
_LOOKS_A_TREE = 20  # since finding its processes is slow
_EDGES = 0.25  # of a search at each end, in which even an engine that sleeps reads and writes
_NEARLY_ALWAYS = 10  # a thread that searches is idle in fewer than one look in so many


@dataclass(frozen=True)
class _Usage:
    seconds: float  # by the wall clock, which a busy machine cannot make too short
    cpu_seconds: float
    runnable: list[int]  # threads, at each look in the middle of the search


async def cpus_wanted(runner: TrialRunner) -> float | None:
    """Near 0 for an engine that sleeps or waits for a GPU. None if it cannot be told."""
    own = runner.spec.limits
    if not own.timed:
        return None
    if own.per_move:
        short, long = per_move_limits(own, _SHORT_MOVE), shortened(own, _LONG_MOVE)
    else:
        short, long = replace(own, tc=_SHORT_CLOCK), replace(own, tc=_LONG_CLOCK)
    usages = []
    for limits in (short, *[long] * _BRIEF_SEARCHES):
        usage = await _usage(runner, limits)
        if usage is None:
            return None
        if usage.seconds >= _LONG_ENOUGH:
            return _busy([usage])
        usages.append(usage)
    # It stops early whatever its clock says, so it only has to get that work done in time.
    share = _RESERVE * median(usage.seconds for usage in usages) / own.seconds_per_move
    return _busy(usages) * min(1.0, share)


def _busy(usages: list[_Usage]) -> float:
    """The threads that were at work."""
    counts = sorted(count for usage in usages for count in usage.runnable)
    if not counts:
        seconds = max(_LONG_ENOUGH, sum(usage.seconds for usage in usages))
        return sum(usage.cpu_seconds for usage in usages) / seconds
    # Beside a thread that searches, one that only polls for input often waits for a CPU too.
    searching = counts[len(counts) // _NEARLY_ALWAYS]
    return min(fmean(counts), max(1, searching))


async def _usage(runner: TrialRunner, limits: Limits) -> _Usage | None:
    pid = (await runner.new_game()).process.pid
    before = system.cpu_seconds(system.process_tree(pid))
    looks: list[tuple[float, int]] = []
    looking = asyncio.create_task(_look_at_threads(pid, runner.starter.watch, looks))
    began = time.perf_counter()
    try:
        trial = await runner.search(limits, WATCH)
    finally:
        looking.cancel()
    if not trial.finished:
        return None
    end, edge = runner.starter.watch.now(), _EDGES * trial.seconds
    middle = [count for at, count in looks if edge <= end - at <= trial.seconds - edge]
    seconds = time.perf_counter() - began
    return _Usage(seconds, max(0.0, system.cpu_seconds(system.process_tree(pid)) - before), middle)


async def _look_at_threads(pid: int, watch: Stopwatch, looks: list[tuple[float, int]]) -> None:
    while system.CAN_COUNT_RUNNABLE:
        processes = system.process_tree(pid)
        for _ in range(_LOOKS_A_TREE):
            await asyncio.sleep(_INTERVAL)
            looks.append((watch.now(), system.runnable_threads(processes)))

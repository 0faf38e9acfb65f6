"""Runs `PROGRAM bench`, and holds its count against the one that the commit's message states."""

import os
import tempfile

from tourney import system
from tourney.builds.counts import Bench, printed_bench
from tourney.builds.steps import StepFailed, Steps, last_words, tail
from tourney.engines import locate
from tourney.engines.spec import Commit, EngineSpec
from tourney.text.phrases import duration

BENCH_SECONDS = 300.0  # of CPU
UNASKED_BENCH_SECONDS = 60.0  # if the commit states no count, the program may have no bench
IDLE_SECONDS = 10.0  # in which a bench uses no CPU
_MOST_HELD_UP = 5  # times those limits, for a bench that gets little of a CPU
_MOST_OUTPUT, _KEPT_OF_FLOOD = 1 << 24, 1 << 16  # bytes


async def run_bench(
    spec: EngineSpec, commit: Commit, steps: Steps
) -> tuple[Bench | None, str | None]:
    """What it counts, and any objection, which begins with a verb."""
    failure = await _run(spec, steps, BENCH_SECONDS if commit.bench else UNASKED_BENCH_SECONDS)
    bench = printed_bench(tail(steps.output))
    if steps.output.stat().st_size > _MOST_OUTPUT:
        os.truncate(steps.output, _KEPT_OF_FLOOD)
    if bench and bench.nodes == commit.bench:
        return bench, None
    bench = None if failure else bench  # it may be the count of one position
    if not commit.bench:
        return bench, None
    claim = f"has `Bench: {commit.bench}` in the message of commit {commit.short}"
    if bench:
        return bench, f"{claim}, but its build counts {bench.nodes}"
    failure = failure or "its bench prints no count"
    return None, f"{claim}, but {failure}{last_words(steps.output)}"


async def _run(spec: EngineSpec, steps: Steps, limit: float) -> str | None:
    """Says how it failed, if it did."""
    argv, cwd = [*locate.argv(spec), "bench"], locate.working_folder(spec)
    watch = _Watch(steps, limit)
    with tempfile.TemporaryFile(dir=steps.output.parent) as stdin:
        stdin.write(b"quit\n")  # for a program that has no bench, or goes on after it
        stdin.seek(0)
        try:
            await steps.run("its bench", argv, cwd, env=spec.env, stdin=stdin.fileno(), watch=watch)
        except StepFailed as error:
            return str(error)
    return None


class _Watch:
    """Ends a bench that hangs, and not one that a busy or suspended machine has held up."""

    def __init__(self, steps: Steps, limit: float) -> None:
        self._output, self._limit = steps.output, limit
        self._seconds = self._last_look = self._cpu = 0.0

    def __call__(self, pid: int, pause: float) -> None:
        self._seconds += pause
        if self._output.stat().st_size > _MOST_OUTPUT:
            raise StepFailed("its bench prints without end")
        if self._seconds - self._last_look < IDLE_SECONDS:
            return
        cpu = system.cpu_seconds(system.process_tree(pid))
        if cpu == self._cpu:
            raise StepFailed(f"its bench did nothing for {duration(IDLE_SECONDS)}")
        if min(self._seconds, cpu) > self._limit or self._seconds > _MOST_HELD_UP * self._limit:
            raise StepFailed(f"its bench did not end within {duration(self._seconds)}")
        self._last_look, self._cpu = self._seconds, cpu

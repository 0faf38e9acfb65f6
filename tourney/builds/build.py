"""Builds an engine's commit, or finds it built, and runs its bench."""

import asyncio
import contextlib
import os
import platform
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from tourney import system
from tourney.builds import git
from tourney.builds.bench import Bench, printed_bench
from tourney.builds.cache import Cache, Entry, Record, remove, size_of
from tourney.builds.checkout import check_out
from tourney.builds.convention import conventional_recipe
from tourney.builds.launch import in_copy, program_in
from tourney.builds.repository import Repository
from tourney.builds.steps import StepFailed, Steps, last_words, tail
from tourney.engines import locate
from tourney.engines.spec import Commit, EngineSpec, Recipe
from tourney.errors import BuildError, InputError, StartError
from tourney.events import Emit, Notice
from tourney.text.phrases import duration
from tourney.text.safe import excerpt

PROGRESS_SECONDS = 15.0
BENCH_SECONDS = 300.0  # of CPU
UNASKED_BENCH_SECONDS = 60.0  # if the commit states no count, the program may have no bench
IDLE_SECONDS = 10.0  # in which a bench uses no CPU
_MOST_HELD_UP = 5  # times those limits, for a bench that gets little of a CPU
_MOST_BENCH_OUTPUT = 1 << 24  # bytes

# Entered around all that takes the machine's CPUs, and so not for a build that is in the cache.
Quiet = Callable[[], AbstractAsyncContextManager[object]]


@dataclass(frozen=True)
class Build:
    """The cache keeps its files for as long as this object is kept."""

    spec: EngineSpec  # as it plays from the cache
    commit: Commit
    depth: int  # of the commit
    recipe: Recipe
    time: float  # when it was built
    bench: Bench | None
    objection: str | None  # if its bench is not as its commit states. It begins with a verb.
    hold: object = field(repr=False, compare=False)

    @property
    def summary(self) -> str:
        bench = f"its bench counted {self.bench}" if self.bench else "it has no bench"
        return f"{_label(self.spec)} is built, and {bench}"


async def build(spec: EngineSpec, emit: Emit, quiet: Quiet = contextlib.nullcontext) -> Build:
    """For a spec with a `source`. Cancelling it ends all that it has started.

    Raises BuildError if the commit is at fault, and another InputError if the cache is.
    """
    assert spec.source
    source, cache = spec.source, Cache.of_user()
    recipe = source.recipe or await asyncio.to_thread(_found_recipe, spec)
    key = source.commit.hash, recipe.build, platform.system(), platform.machine()
    try:
        entry = cache.entry(f"{source.commit.short}-{locate.short_digest(key, 12)}")
        return await _Builder(spec, recipe, cache, entry, emit).run(quiet)
    except OSError as error:
        raise InputError(
            f"cannot keep builds in {cache.folder}: {error.strerror or error}. "
            "XDG_CACHE_HOME can name another folder"
        ) from error


def _found_recipe(spec: EngineSpec) -> Recipe:
    assert spec.source
    recipe = conventional_recipe(Path(spec.source.repository), spec.source.commit)
    if not recipe:
        raise BuildError(
            f"{_label(spec)} has no Makefile that takes EXE=NAME, so say how to build it: "
            "with --build and --program, or in a config with `build` and `command`"
        )
    return recipe


def _label(spec: EngineSpec) -> str:
    assert spec.source
    short = spec.source.commit.short
    return f"commit {short}" if short in spec.name else f"{spec.name!r} (commit {short})"


class _Builder:
    def __init__(
        self, spec: EngineSpec, recipe: Recipe, cache: Cache, entry: Entry, emit: Emit
    ) -> None:
        assert spec.source
        self._spec, self._source, self._recipe = spec, spec.source, recipe
        self._cache, self._entry, self._emit = cache, entry, emit
        self._label, self._has_waited = _label(spec), False

    async def run(self, quiet: Quiet) -> Build:
        async with self._entry.locked(self._say_waiting):
            record = await asyncio.to_thread(self._sound_record)
            if record and self._bench_key in record.benches:
                return self._result(record, record.benches[self._bench_key], None)
        # Other runs need not wait for the lock while this one waits for its games to end.
        async with quiet(), self._entry.locked(self._say_waiting):
            try:
                record = await asyncio.to_thread(self._sound_record) or await self._make()
                return await self._finish(record)
            finally:
                await asyncio.to_thread(self._cache.trim)

    @property
    def _benched(self) -> EngineSpec:
        """A message's count is of the program alone, so only an interpreter gets its arguments."""
        is_own = program_in(self._entry.copy, self._recipe)
        return replace(self._spec, args=()) if is_own else self._spec

    @property
    def _bench_key(self) -> str:
        spec = self._benched
        launch = self._recipe.program, spec.args, spec.cwd, sorted(spec.env.items())
        return locate.short_digest(launch)

    def _say_waiting(self) -> None:
        if not self._has_waited:
            self._has_waited = True
            self._emit(Notice(f"waiting for another run, which is building {self._label}"))

    def _sound_record(self) -> Record | None:
        """None also if the program is no longer as it was built."""
        record = self._entry.read()
        if not record or not self._entry.copy.is_dir():
            return None
        known = record.programs.get(self._recipe.program)
        return record if known in (None, self._program_digest()) else None

    def _program_digest(self) -> str | None:
        """None for a program that is no file of the copy."""
        program = program_in(self._entry.copy, self._recipe)
        with contextlib.suppress(StartError):
            return locate.file_digest(program) if program else None
        return None

    async def _make(self) -> Record:
        entry, commit, command = self._entry, self._source.commit, self._recipe.build
        self._emit(Notice(f"building {self._label}: {commit.subject}"))
        await asyncio.to_thread(entry.clear)
        try:
            repository = await asyncio.to_thread(Repository.at, Path(self._source.repository))
            depth = await asyncio.to_thread(repository.depth, commit)
            async with self._steps(entry.output, "building") as steps:
                await check_out(repository.folder, commit.hash, entry.copy, steps)
                if command.strip():
                    shell = system.shell_command(command)
                    await steps.run("the build command", shell, entry.copy)
        except (StepFailed, git.GitError) as error:
            await asyncio.to_thread(remove, entry.copy)
            said = last_words(entry.output) if entry.output.exists() else ""
            raise BuildError(f"{self._label} does not build: {error}{said}") from error
        record = Record(size=await asyncio.to_thread(size_of, entry.folder), depth=depth)
        entry.write(record)
        return record

    async def _finish(self, record: Record) -> Build:
        """A bench that is objected to is not kept, since the machine may have been at fault."""
        try:
            spec = in_copy(self._benched, self._recipe, self._entry.copy)
            argv, cwd = locate.argv(spec), locate.working_folder(spec)
        except StartError as error:
            said = last_words(self._entry.output)
            raise BuildError(f"{self._label} was built, but {error}{said}") from error
        digest = await asyncio.to_thread(self._program_digest)
        if digest:
            record.programs[self._recipe.program] = digest
        bench, objection = record.benches.get(self._bench_key), None
        if self._bench_key not in record.benches:
            bench, objection = await self._bench(argv, cwd)
        if not objection:
            record.benches[self._bench_key] = bench
        self._entry.write(record)
        return self._result(record, bench, objection)

    async def _bench(self, argv: list[str], cwd: Path) -> tuple[Bench | None, str | None]:
        stated, output = self._source.commit.bench, self._entry.folder / "bench.txt"
        watch = _BenchWatch(output, BENCH_SECONDS if stated else UNASKED_BENCH_SECONDS)
        output.unlink(missing_ok=True)
        failure = None
        with tempfile.TemporaryFile(dir=self._entry.folder) as stdin:
            stdin.write(b"quit\n")  # for a program that has no bench, or goes on after it
            stdin.seek(0)
            try:
                async with self._steps(output, "running the bench of") as steps:
                    words, env = [*argv, "bench"], self._spec.env
                    await steps.run(
                        "its bench", words, cwd, env=env, stdin=stdin.fileno(), watch=watch
                    )
            except StepFailed as error:
                failure = str(error)
        bench = printed_bench(tail(output))
        if output.stat().st_size > _MOST_BENCH_OUTPUT:
            os.truncate(output, 1 << 16)
        if bench and bench.nodes == stated:
            return bench, None
        bench = None if failure else bench
        if not stated:
            return bench, None
        claim = f"has `Bench: {stated}` in the message of commit {self._source.commit.short}"
        if bench:
            return bench, f"{claim}, but its build counts {bench.nodes}"
        return None, f"{claim}, but {failure or 'its bench prints no count'}{last_words(output)}"

    @contextlib.asynccontextmanager
    async def _steps(self, output: Path, doing: str) -> AsyncIterator[Steps]:
        async def show_progress() -> None:
            began, pause = time.monotonic(), PROGRESS_SECONDS
            while True:
                await asyncio.sleep(pause)
                pause *= 1.5
                latest = excerpt(tail(output).strip().rpartition("\n")[2].strip(), 60)
                so_far = f"still {doing} {self._label} after {duration(time.monotonic() - began)}"
                self._emit(Notice(f"{so_far}: {latest}" if latest else so_far))

        with contextlib.closing(Steps(output)) as steps:
            progress = asyncio.create_task(show_progress())
            try:
                yield steps
            finally:
                progress.cancel()

    def _result(self, record: Record, bench: Bench | None, objection: str | None) -> Build:
        spec = in_copy(self._spec, self._recipe, self._entry.copy)
        commit, hold = self._source.commit, self._entry.hold()
        return Build(spec, commit, record.depth, self._recipe, record.time, bench, objection, hold)


class _BenchWatch:
    """Ends a bench that hangs, and not one that a busy or suspended machine has held up."""

    def __init__(self, output: Path, limit: float) -> None:
        self._output, self._limit = output, limit
        self._seconds = self._last_look = self._cpu = 0.0

    def __call__(self, pid: int, pause: float) -> None:
        self._seconds += pause
        if self._output.stat().st_size > _MOST_BENCH_OUTPUT:
            raise StepFailed("its bench prints without end")
        if self._seconds - self._last_look < IDLE_SECONDS:
            return
        cpu = system.cpu_seconds(system.process_tree(pid))
        if cpu == self._cpu:
            raise StepFailed(f"its bench did nothing for {duration(IDLE_SECONDS)}")
        if min(self._seconds, cpu) > self._limit or self._seconds > _MOST_HELD_UP * self._limit:
            raise StepFailed(f"its bench did not end within {duration(self._seconds)}")
        self._last_look, self._cpu = self._seconds, cpu

"""Builds an engine's commit, or finds it built, and runs its bench."""

import asyncio
import contextlib
import platform
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from tourney import system
from tourney.builds import git
from tourney.builds.bench import run_bench
from tourney.builds.cache import Cache, Entry, Record, remove, size_of
from tourney.builds.checkout import check_out
from tourney.builds.convention import conventional_recipe
from tourney.builds.counts import Bench
from tourney.builds.launch import in_copy, program_in
from tourney.builds.repository import Repository
from tourney.builds.steps import StepFailed, Steps, last_words
from tourney.engines import locate
from tourney.engines.hardware import on_device
from tourney.engines.spec import Commit, EngineSpec, Recipe
from tourney.errors import BuildError, InputError, StartError
from tourney.events import Emit, Notice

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


async def build(
    spec: EngineSpec, emit: Emit, quiet: Quiet = contextlib.nullcontext, device: str | None = None
) -> Build:
    """For a spec with a `source`. Its bench runs on `device`. Cancelling it ends all its work.

    Raises BuildError if the commit is at fault, and another InputError if the cache is.
    """
    assert spec.source
    source, cache = spec.source, Cache.of_user()
    recipe = source.recipe or await asyncio.to_thread(_found_recipe, spec)
    key = source.commit.hash, recipe.build, platform.system(), platform.machine()
    try:
        entry = cache.entry(f"{source.commit.short}-{locate.short_digest(key, 12)}")
        return await _Builder(spec, device, recipe, entry, emit).run(quiet)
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
        self, spec: EngineSpec, device: str | None, recipe: Recipe, entry: Entry, emit: Emit
    ) -> None:
        assert spec.source
        self._spec, self._source, self._recipe = spec, spec.source, recipe
        self._device, self._entry, self._emit = device, entry, emit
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
                await asyncio.to_thread(Cache.of_user().trim)

    @property
    def _benched(self) -> EngineSpec:
        """A message's count is of the program alone, so only an interpreter gets its arguments."""
        is_own = program_in(self._entry.copy, self._recipe)
        return on_device(replace(self._spec, args=()) if is_own else self._spec, self._device)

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
        repository = Repository(Path(self._source.repository))
        try:
            async with Steps(entry.output, f"building {self._label}", self._emit) as steps:
                depth = await asyncio.to_thread(repository.depth, commit)
                await check_out(repository.folder, commit.hash, entry.copy, steps)
                if command.strip():
                    shell = system.shell_command(command)
                    await steps.run("the build command", shell, entry.copy)
        except (StepFailed, git.GitError) as error:
            await asyncio.to_thread(remove, entry.copy)
            said = last_words(entry.output)
            raise BuildError(f"{self._label} does not build: {error}{said}") from error
        record = Record(size=await asyncio.to_thread(size_of, entry.folder), depth=depth)
        entry.write(record)
        return record

    async def _finish(self, record: Record) -> Build:
        """A bench that is objected to is not kept, since the machine may have been at fault."""
        try:
            spec = in_copy(self._benched, self._recipe, self._entry.copy)
            locate.argv(spec)
            locate.working_folder(spec)
        except StartError as error:
            said = last_words(self._entry.output)
            raise BuildError(f"{self._label} was built, but {error}{said}") from error
        digest = await asyncio.to_thread(self._program_digest)
        if digest:
            record.programs[self._recipe.program] = digest
        bench, objection = record.benches.get(self._bench_key), None
        if self._bench_key not in record.benches:
            output, doing = self._entry.folder / "bench.txt", f"running the bench of {self._label}"
            async with Steps(output, doing, self._emit) as steps:
                bench, objection = await run_bench(spec, self._source.commit, steps)
        if not objection:
            record.benches[self._bench_key] = bench
        self._entry.write(record)
        return self._result(record, bench, objection)

    def _result(self, record: Record, bench: Bench | None, objection: str | None) -> Build:
        spec = in_copy(self._spec, self._recipe, self._entry.copy)
        commit, hold = self._source.commit, self._entry.hold()
        return Build(spec, commit, record.depth, self._recipe, record.time, bench, objection, hold)

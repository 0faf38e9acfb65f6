"""Starts an engine, and sees what it loads and how it searches."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from tourney.engines import locate
from tourney.engines.check.engine_check import ChooseOptions, ready_engine
from tourney.engines.check.limit_check import answers
from tourney.engines.check.trial import TrialRunner
from tourney.engines.engine import Engine
from tourney.engines.hardware import on_device
from tourney.engines.identity import signature
from tourney.engines.identity.contents import Contents
from tourney.engines.identity.files import (
    LOADING,
    EngineFiles,
    Processes,
    Sighting,
    Uses,
    configured_files,
)
from tourney.engines.identity.labels import real
from tourney.engines.identity.stamps import Stamps
from tourney.engines.identity.system_files import SystemFiles
from tourney.engines.loaded import QUIT_GRACE
from tourney.engines.process.child import EngineFault
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import EngineStarter
from tourney.errors import StartError
from tourney.games.rules import Ending, Reason, Side
from tourney.system.tracing import Trace

T = TypeVar("T")

_TRACED_STARTS = 2  # so that one chance failure does not leave an engine less well known


@dataclass(frozen=True)
class Observation:
    contents: Contents
    stamps: Stamps
    signature: str | None  # of a new process
    repeats: bool  # in that process. So it neither plays at random nor learns from earlier games
    may_learn: bool  # from a file that an earlier process wrote
    time: float  # when that was taken, by the wall clock
    missing: tuple[str, ...]  # labels of networks that it was given and did not find
    system: SystemFiles

    @property
    def will_repeat(self) -> bool:
        """In the next process too."""
        return self.repeats and not self.may_learn


class Observer(EngineStarter):
    """A starter whose engines are traced. It is for one engine at a time, and never for games."""

    def __init__(self, like: EngineStarter) -> None:
        super().__init__(like.conditions, like.processes, like.device)
        self.footprint = like.footprint
        self._traces: list[Trace] = []
        self._tracing = True

    async def observe(
        self,
        spec: EngineSpec,
        check: Callable[[TrialRunner], Awaitable[T]],
        choose_options: ChooseOptions | None = None,
    ) -> tuple[Observation, T]:
        """`check` is then made on the same process. Raises StartError."""
        spec = on_device(spec, self.device)
        before = await asyncio.to_thread(configured_files, spec)
        try:
            engine = await self._start(spec, choose_options)
            spec = engine.spec
            taken, repeats, engine = await self._search(engine)
            taken_at, early = time.time(), self._uses()
            with contextlib.closing(TrialRunner(self, engine)) as runner:
                result = await check(runner)
                processes = await self._end(runner, traced=bool(early))
            sighting = Sighting(before, early.keys(), self._uses(), processes)
        finally:
            self.forget()
            self._tracing = True
        seen = await asyncio.to_thread(_observation, spec, sighting, taken, repeats, taken_at)
        return seen, result

    def loaded_more_than(self, known: Observation) -> bool:
        """Whether an engine started since `forget` has loaded a file that `known` did not."""
        return any(
            path not in known.stamps.loaded and real(path) not in known.system
            for (path, use), stamp in self._uses().items()
            if use in LOADING and stamp and stamp.is_file
        )

    def forget(self) -> None:
        while self._traces:
            self._traces.pop().close()

    def command_line(self, spec: EngineSpec) -> list[str]:
        """The built-in engine loads only our own files, and those that its options name."""
        argv = locate.argv(spec)
        if not self._tracing or spec.command == locate.BUILTIN:
            return argv
        self._traces.append(Trace())
        return [*self._traces[-1].launcher, *argv]

    def _uses(self) -> Uses:
        return {key: stamp for each in reversed(self._traces) for key, stamp in each.uses().items()}

    async def _start(self, spec: EngineSpec, choose_options: ChooseOptions | None) -> Engine:
        """A traced program cannot gain privileges, which a snap or `sudo` needs to start."""
        for _ in range(_TRACED_STARTS):
            self.forget()
            try:
                return await ready_engine(self, spec, choose_options)
            except StartError as error:
                if not _has_exited(error) or not any(trace.launcher for trace in self._traces):
                    raise
        self.forget()
        self._tracing = False
        return await ready_engine(self, spec, choose_options)

    async def _search(self, engine: Engine) -> tuple[str | None, bool, Engine]:
        """Its signature, whether that repeats, and the engine ready for another game."""
        runner, taken = TrialRunner(self, engine), None
        if engine.spec.command == locate.BUILTIN or engine.missing_features():
            return None, False, engine
        try:
            taken = await signature.take(runner)
            if not taken:
                await answers(runner)
            repeats = bool(taken) and await signature.take(runner) == taken
            return taken, repeats, await runner.new_game()
        except StartError:
            return taken, False, await ready_engine(self, engine.spec)
        except BaseException:
            runner.close()
            raise

    async def _end(self, runner: TrialRunner, traced: bool) -> Processes:
        """Ends a game and quits, since many engines write their files only then."""
        if not runner.is_running or runner.spec.command == locate.BUILTIN:
            return Processes()
        engine = await runner.engine()
        processes = await asyncio.to_thread(Processes.of, engine.process.pid, with_maps=not traced)
        with contextlib.suppress(EngineFault):
            await engine.game_over(Ending.draw(Reason.MAX_PLIES), Side.FIRST)
        await engine.quit(QUIT_GRACE)
        return processes


def _has_exited(error: BaseException | None) -> bool:
    while error and not isinstance(error, EngineFault):
        error = error.__cause__
    return not isinstance(error, EngineFault) or error.reason is Reason.CRASH


def _observation(
    spec: EngineSpec, sighting: Sighting, taken: str | None, repeats: bool, taken_at: float
) -> Observation:
    files = EngineFiles(spec, sighting)
    missing = tuple(named.label for named in files.missing_networks())
    contents, stamps, learns = files.contents(), files.stamps(), files.may_learn()
    return Observation(contents, stamps, taken, repeats, learns, taken_at, missing, files.system)

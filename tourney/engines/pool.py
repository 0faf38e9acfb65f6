"""Starts engines, and keeps a bounded number of them alive between games."""

import asyncio
import errno
import os
from collections.abc import Awaitable, Mapping

from tourney.engines import locate
from tourney.engines.conditions import Conditions
from tourney.engines.engine import Engine
from tourney.engines.process.child import EngineFault, Process
from tourney.engines.process.reaper import Reaper
from tourney.engines.process.stopwatch import Stopwatch
from tourney.engines.process.traffic import Traffic
from tourney.engines.protocols.registry import engine_class
from tourney.engines.spec import EngineSpec
from tourney.errors import StartError

_RETRY_PAUSES = (0.0, 0.1, 0.5)
_QUIT_GRACE = 0.5


class EnginePool:
    def __init__(
        self,
        conditions: Conditions,
        *,
        tick: float,
        max_idle: int = 0,
        traffic: Traffic | None = None,
    ) -> None:
        self.conditions = conditions
        self.watch = Stopwatch(tick)
        self._max_idle, self._traffic = max_idle, traffic
        self._reaper = Reaper(os.environ)
        self._idle: list[Engine] = []  # the longest idle first
        self._leaving: set[asyncio.Task[None]] = set()

    def command_line(self, spec: EngineSpec) -> list[str]:
        return locate.argv(spec)

    async def launch(self, spec: EngineSpec) -> Engine:
        """A new process, after its handshake. The caller must `release` or `discard` it."""
        argv, folder = self.command_line(spec), str(locate.working_folder(spec))
        tap = self._traffic.tap(spec, self._reaper.environ) if self._traffic else None
        try:
            process = await Process.start(argv, folder, spec.env, self._reaper, self.watch, tap)
        except OSError as error:
            hint = " (check its #! line, and its line endings)" * (error.errno == errno.ENOENT)
            raise StartError(
                f"cannot run {locate.argv(spec)[0]}: {error.strerror}{hint}"
            ) from error
        engine = engine_class(spec, self.conditions.rules)(
            spec, self.conditions, process, self.watch
        )
        await self._prepare(engine, engine.start())
        return engine

    async def ready(
        self, engine: Engine, start: str, options: Mapping[str, str] | None = None
    ) -> None:
        """Begins a game. On failure the engine is discarded, and StartError says why."""
        await self._prepare(engine, engine.new_game(start, options or {}))

    async def acquire(
        self, spec: EngineSpec, start: str, options: Mapping[str, str] | None = None
    ) -> Engine:
        """An engine that is ready for a new game. One that died while idle is replaced."""
        for pause in _RETRY_PAUSES:
            if pause:
                await asyncio.sleep(pause)
            try:
                engine = self._take_idle(spec) or await self.launch(spec)
                await self.ready(engine, start, options)
                return engine
            except StartError as error:
                failure = error
                self.discard_idle(spec)
        raise failure

    def discard_idle(self, spec: EngineSpec) -> None:
        while engine := self._take_idle(spec):
            self.discard(engine)

    def release(self, engine: Engine) -> None:
        if not (engine.reusable and engine.can_play_again()):
            self.discard(engine, _QUIT_GRACE)
            return
        self._idle.append(engine)
        if len(self._idle) > self._max_idle:
            self.discard(self._idle.pop(0), _QUIT_GRACE)

    def discard(self, engine: Engine, grace: float = 0) -> None:
        task = asyncio.create_task(engine.quit(grace))
        self._leaving.add(task)
        task.add_done_callback(self._leaving.discard)

    async def close(self) -> None:
        while self._idle:
            self.discard(self._idle.pop(), _QUIT_GRACE)
        try:
            await asyncio.gather(*self._leaving)
        finally:
            self.watch.close()
            self._reaper.close()

    def _take_idle(self, spec: EngineSpec) -> Engine | None:
        for index in reversed(range(len(self._idle))):
            if self._idle[index].spec.name == spec.name:
                return self._idle.pop(index)
        return None

    async def _prepare(self, engine: Engine, step: Awaitable[None]) -> None:
        try:
            await step
        except EngineFault as fault:
            try:
                raise StartError(await failure_message(engine, str(fault))) from fault
            finally:
                self.discard(engine)
        except BaseException:
            self.discard(engine)
            raise


async def failure_message(engine: Engine, what: str) -> str:
    """`what` went wrong, followed by the end of the engine's output."""
    await asyncio.sleep(0)  # stderr may be one turn of the event loop behind
    conversation, stderr = engine.last_lines()
    return "\n    ".join([what, *conversation[-8:], *(f"! {line}" for line in stderr[-8:])])

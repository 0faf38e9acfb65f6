"""Starts and ends engines' processes, and keeps a bounded number of them alive between games."""

import asyncio
import contextlib
import errno
import os
from collections.abc import Awaitable, Mapping
from importlib import import_module

from tourney.engines import locate
from tourney.engines.conditions import Conditions
from tourney.engines.engine import Engine
from tourney.engines.process.child import EngineFault, Process
from tourney.engines.process.reaper import Reaper
from tourney.engines.process.stopwatch import COARSE_TICK, Stopwatch
from tourney.engines.process.traffic import Traffic
from tourney.engines.spec import EngineSpec
from tourney.errors import StartError
from tourney.games.registry import game_type
from tourney.games.rules import Rules

_QUIT_GRACE = 0.5
_CLASSES = {"uci": "UciEngine", "usi": "UsiEngine", "xboard": "XBoardEngine"}


class EngineProcesses:
    """What all the engines of one event loop share, whatever their conditions."""

    def __init__(self, tick: float, max_idle: int = 0) -> None:
        self.watch = Stopwatch(tick)
        self.reaper = Reaper(os.environ)
        self._max_idle = max_idle
        self._idle: list[tuple[str, Engine]] = []  # each with its identity, the longest idle first
        self._leaving: set[asyncio.Task[None]] = set()

    def take_idle(self, identity: str) -> Engine | None:
        for index in reversed(range(len(self._idle))):
            if self._idle[index][0] == identity:
                return self._idle.pop(index)[1]
        return None

    def release(self, identity: str, engine: Engine) -> None:
        if not (engine.reusable and engine.can_play_again()):
            self.discard(engine, _QUIT_GRACE)
            return
        self._idle.append((identity, engine))
        if len(self._idle) > self._max_idle:
            _, oldest = self._idle.pop(0)
            self.discard(oldest, _QUIT_GRACE)

    def discard(self, engine: Engine, grace: float = 0) -> None:
        task = asyncio.create_task(engine.quit(grace))
        self._leaving.add(task)
        task.add_done_callback(self._leaving.discard)

    def discard_idle(self, identity: str) -> None:
        for each, engine in self._idle:
            if each == identity:
                self.discard(engine)
        self._idle = [entry for entry in self._idle if entry[0] != identity]

    async def close(self) -> None:
        for _, engine in self._idle:
            self.discard(engine, _QUIT_GRACE)
        self._idle.clear()
        try:
            await asyncio.gather(*self._leaving)
        finally:
            self.watch.close()
            self.reaper.close()


class EngineStarter:
    """Starts engines under one tournament's conditions."""

    def __init__(
        self, conditions: Conditions, processes: EngineProcesses, traffic: Traffic | None = None
    ) -> None:
        self.conditions, self.watch = conditions, processes.watch
        self._processes, self._traffic = processes, traffic

    def command_line(self, spec: EngineSpec) -> list[str]:
        return locate.argv(spec)

    async def launch(self, spec: EngineSpec) -> Engine:
        """A new process, after its handshake. The caller must release or discard it."""
        argv, folder = self.command_line(spec), str(locate.working_folder(spec))
        reaper = self._processes.reaper
        tap = self._traffic.tap(spec, reaper.environ) if self._traffic else None
        try:
            process = await Process.start(argv, folder, spec.env, reaper, self.watch, tap)
        except OSError as error:
            hint = " (check its #! line, and its line endings)" * (error.errno == errno.ENOENT)
            raise StartError(
                f"cannot run {locate.argv(spec)[0]}: {error.strerror}{hint}"
            ) from error
        engine = _engine_class(spec, self.conditions.rules)(
            spec, self.conditions, process, self.watch
        )
        await self._prepare(engine, engine.start())
        return engine

    async def ready(
        self, engine: Engine, start: str, options: Mapping[str, str] | None = None
    ) -> None:
        """Begins a game. On failure the engine is discarded, and StartError says why."""
        await self._prepare(engine, engine.new_game(start, options or {}))

    def discard(self, engine: Engine, grace: float = 0) -> None:
        self._processes.discard(engine, grace)

    async def aclose(self) -> None:
        await self._processes.close()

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


def plain_starter(conditions: Conditions) -> contextlib.AbstractAsyncContextManager[EngineStarter]:
    """For engines that play no game."""
    return contextlib.aclosing(EngineStarter(conditions, EngineProcesses(COARSE_TICK)))


def _engine_class(spec: EngineSpec, rules: Rules) -> type[Engine]:
    """A protocol's module is imported only if it is needed."""
    protocol = spec.protocol or game_type(rules).protocol
    module = import_module(f"tourney.engines.protocols.{protocol}")
    found: type[Engine] = getattr(module, _CLASSES[protocol])
    return found

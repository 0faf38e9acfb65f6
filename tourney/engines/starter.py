"""Starts engines' processes, and makes them ready for a game."""

import asyncio
import contextlib
import errno
from collections.abc import AsyncIterator, Awaitable, Mapping
from importlib import import_module

from tourney.engines import locate
from tourney.engines.conditions import Conditions
from tourney.engines.engine import Engine
from tourney.engines.hardware import Hardware, on_device
from tourney.engines.loaded import EngineProcesses, Footprint
from tourney.engines.process.child import EngineFault, Process
from tourney.engines.process.stopwatch import FINE_TICK
from tourney.engines.process.traffic import Traffic
from tourney.engines.spec import EngineSpec
from tourney.errors import StartError
from tourney.games.registry import game_type
from tourney.games.rules import Rules

_CLASSES = {"uci": "UciEngine", "usi": "UsiEngine", "xboard": "XBoardEngine"}


class EngineStarter:
    """Starts engines under one tournament's conditions, and on one device."""

    footprint = Footprint()  # that it expects of each

    def __init__(
        self,
        conditions: Conditions,
        processes: EngineProcesses,
        device: str | None = None,
        traffic: Traffic | None = None,
    ) -> None:
        self.conditions, self.processes, self.device = conditions, processes, device
        self.watch, self._traffic = processes.watch, traffic

    def command_line(self, spec: EngineSpec) -> list[str]:
        return locate.argv(spec)

    async def launch(self, spec: EngineSpec) -> Engine:
        """A new process, after its handshake. The caller must release or discard it."""
        spec = on_device(spec, self.device)
        kind = _engine_class(spec, self.conditions.rules)
        async with self.processes.starting(self.footprint) as keep:
            engine = kind(spec, self.conditions, await self._spawn(spec), self.watch)
            keep(engine)
        await self._prepare(engine, engine.start())
        return engine

    async def ready(
        self, engine: Engine, start: str, options: Mapping[str, str] | None = None
    ) -> None:
        """Begins a game. On failure the engine is discarded, and StartError says why."""
        await self._prepare(engine, engine.new_game(start, options or {}))

    def discard(self, engine: Engine, grace: float = 0) -> None:
        self.processes.discard(engine, grace)

    async def _spawn(self, spec: EngineSpec) -> Process:
        argv, folder = self.command_line(spec), str(locate.working_folder(spec))
        reaper = self.processes.reaper
        tap = self._traffic.tap(spec, reaper.environ) if self._traffic else None
        try:
            return await Process.start(argv, folder, spec.env, reaper, self.watch, tap)
        except OSError as error:
            hint = " (check its #! line, and its line endings)" * (error.errno == errno.ENOENT)
            raise StartError(
                f"cannot run {locate.argv(spec)[0]}: {error.strerror}{hint}"
            ) from error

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


@contextlib.asynccontextmanager
async def plain_starter(
    conditions: Conditions, hardware: Hardware | None = None
) -> AsyncIterator[EngineStarter]:
    """For engines that play no game. It has processes of its own, on the first device."""
    hardware = hardware or Hardware()
    async with contextlib.aclosing(EngineProcesses(FINE_TICK, hardware.max_loaded)) as processes:
        yield EngineStarter(conditions, processes, hardware.device())


def _engine_class(spec: EngineSpec, rules: Rules) -> type[Engine]:
    """A protocol's module is imported only if it is needed."""
    protocol = spec.protocol or game_type(rules).protocol
    module = import_module(f"tourney.engines.protocols.{protocol}")
    found: type[Engine] = getattr(module, _CLASSES[protocol])
    return found

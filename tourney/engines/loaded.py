"""The engine processes of one event loop: how many may be alive, and which wait between games."""

import asyncio
import contextlib
import math
import os
import weakref
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import NamedTuple

from tourney import system
from tourney.engines.engine import Engine
from tourney.engines.process.reaper import Reaper
from tourney.engines.process.stopwatch import Stopwatch

QUIT_GRACE = 0.5  # seconds, in which an engine may write what it has learnt
_MOST_A_SLOT = 64  # however small they are, as each holds pipes and threads
_SPARE_MEMORY = 1 / 8  # of the machine's, that idle engines leave to other programs
_REST = 1.0  # seconds, after which an engine between games should want no CPU
_BUSY = 0.2  # of a CPU
_LONGEST_EXIT = 10.0  # seconds; a process may be stuck in a driver, or not be ours to kill

Key = tuple[str, str | None]  # of processes that are alike: a setup's process key, and a device


@dataclass(frozen=True)
class Footprint:
    """What one process of an engine takes."""

    memory: int = 0  # bytes
    on_gpu: bool = False  # where we cannot see how much is free


class Room(NamedTuple):
    """The part of a machine that one event loop has."""

    max_loaded: int | None = None
    slots: int = 1
    machine_slots: int = 1  # of all loops together


class _Idle(NamedTuple):
    key: Key
    engine: Engine
    watching: asyncio.Task[None]


class EngineProcesses:
    """A process counts as alive from before it starts until it has exited."""

    def __init__(self, tick: float, max_loaded: int | None = None) -> None:
        self.watch = Stopwatch(tick)
        self.reaper = Reaper(os.environ)
        self.room = Room(max_loaded)
        self.has_unloaded = False  # an idle engine, for want of room
        self._kept: dict[Engine, Footprint] = {}  # at work or idle
        self._idle: list[_Idle] = []  # the longest idle first
        self._restful: weakref.WeakSet[Engine] = weakref.WeakSet()  # seen to want no CPU when idle
        self._starting = 0
        self._leaving: dict[Engine, asyncio.Task[None]] = {}
        self._changed = asyncio.Event()
        self._largest = 0  # bytes

    def idle_keys(self) -> list[Key]:
        return [each.key for each in self._idle]

    def take_idle(self, key: Key) -> Engine | None:
        return next((self._take(each) for each in reversed(self._idle) if each.key == key), None)

    def release(self, key: Key, engine: Engine) -> None:
        if engine.reusable and engine.can_play_again():
            watching = asyncio.create_task(self._end_if_busy(engine))
            self._idle.append(_Idle(key, engine, watching))
            self._changed.set()
        else:
            self.discard(engine, QUIT_GRACE)

    def discard(self, engine: Engine, grace: float = 0) -> None:
        if self._kept.pop(engine, None):
            task = self._leaving[engine] = asyncio.create_task(self._quit(engine, grace))
            task.add_done_callback(lambda _: self._forget(engine))

    def discard_idle(self, key: Key) -> None:
        while engine := self.take_idle(key):
            self.discard(engine)

    @contextlib.asynccontextmanager
    async def starting(self, footprint: Footprint) -> AsyncIterator[Callable[[Engine], None]]:
        """Waits for room for one more process. Give its engine to the function that this yields."""
        self._largest = max(self._largest, footprint.memory)
        while True:
            self._make_room(footprint)
            is_full = len(self._kept) + self._starting >= (self.room.max_loaded or math.inf)
            if not (is_full or self._leaving):
                break
            self._changed.clear()
            await self._changed.wait()
        self._starting += 1
        try:
            yield lambda engine: self._kept.update({engine: footprint})
        finally:
            self._starting -= 1
            self._changed.set()

    async def settle(self) -> None:
        """Before a game: ends the idle engines that do not fit, whose exit would take its CPUs."""
        self._make_room()
        await self._exits()

    async def unload_idle(self) -> None:
        """Returns once they have exited."""
        while self._idle:
            self.discard(self._take(self._idle[-1]), QUIT_GRACE)
        await self._exits()

    async def aclose(self) -> None:
        try:
            await self.unload_idle()
        finally:
            self.watch.close()
            self.reaper.close()

    def _make_room(self, coming: Footprint | None = None) -> None:
        """Ends idle engines, the longest idle first, until the others fit with one that comes."""
        room, needed = self.room, 2 * self.room.slots
        more = self._starting + bool(coming)
        most = room.max_loaded or _MOST_A_SLOT * room.slots
        while self._idle and len(self._kept) + more > most:
            self._unload(self._idle[0])
        if coming and coming.on_gpu and not room.max_loaded:
            excess = sum(each.on_gpu for each in self._kept.values()) + more - needed
            on_gpu = [each for each in self._idle if self._kept[each.engine].on_gpu]
            for each in on_gpu[: max(0, excess)]:
                self._unload(each)
        if self._idle and len(self._kept) + more > needed and not self._leaving:
            shortage = self._memory_shortage() + (coming.memory if coming else 0)
            while shortage > 0 and self._idle and len(self._kept) + more > needed:
                shortage -= self._kept[self._idle[0].engine].memory or shortage
                self._unload(self._idle[0])

    def _memory_shortage(self) -> float:
        """Any slot may be about to start two engines, or to fill their hash tables."""
        total, available = system.memory()
        wanted = max(_SPARE_MEMORY * total, 2 * self.room.machine_slots * self._largest)
        return wanted - available

    async def _end_if_busy(self, engine: Engine) -> None:
        """Some engines poll for input, and so would take CPUs from those that play."""
        if engine in self._restful:
            return
        await asyncio.sleep(_REST)
        processes = system.process_tree(engine.process.pid)
        before = system.cpu_seconds(processes)
        await asyncio.sleep(_REST)
        if system.cpu_seconds(processes) - before > _BUSY * _REST:
            self._unload(next(each for each in self._idle if each.engine is engine))
        else:
            self._restful.add(engine)

    def _take(self, idle: _Idle) -> Engine:
        self._idle.remove(idle)
        idle.watching.cancel()
        return idle.engine

    def _unload(self, idle: _Idle) -> None:
        self.discard(self._take(idle), QUIT_GRACE)
        self.has_unloaded = True

    async def _quit(self, engine: Engine, grace: float) -> None:
        """Only `max_loaded` is worth waiting for a process that does not exit."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(None if self.room.max_loaded else _LONGEST_EXIT):
                await engine.quit(grace)

    async def _exits(self) -> None:
        """Cancelling this leaves them to exit, and to count until then."""
        if self._leaving:
            await asyncio.wait(self._leaving.values())

    def _forget(self, engine: Engine) -> None:
        del self._leaving[engine]
        self._changed.set()

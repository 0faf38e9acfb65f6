"""The pool of one machine: shares its slots among worker processes, and replaces one that dies."""

import asyncio
import contextlib
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from tourney import system
from tourney.engines.hardware import Hardware
from tourney.engines.identity.guard import EngineSetup
from tourney.engines.loaded import Room
from tourney.engines.process.reaper import Reaper
from tourney.errors import RunError
from tourney.events import RunWarning
from tourney.play.host import Place
from tourney.runner.pool import Fixture, PlayedGame, Pool, Slot, SlotLost
from tourney.runner.workers.process import WorkerProcess

_MANY_WORKERS = 24  # past this number, workers save memory by taking several slots each
_MOST_SLOTS = 4  # of a worker, unless there are more slots than cores
_MAX_DEATHS = 10  # of one worker's processes, with no game finished between them


def share_slots(slots: int, cores: int) -> list[range]:
    """The slots of each worker.

    A worker with one slot is fastest, since it runs on the core that its engine has just left.
    """
    count = min(slots, cores, max(_MANY_WORKERS, math.ceil(slots / _MOST_SLOTS)))
    return [range(slots * n // count, slots * (n + 1) // count) for n in range(count)]


@dataclass
class _Worker:
    """One worker process, and those that replace it."""

    slots: range
    process: WorkerProcess | None = None
    deaths: int = 0


class LocalPool(Pool):
    def __init__(
        self,
        slots: int,
        hardware: Hardware,
        *,
        pinned_cpus: int = 0,
        machine: str | None = None,
        environ: Mapping[str, str] = os.environ,
    ) -> None:
        """Each slot has `pinned_cpus` to itself, if that is given.

        `machine` is a cluster's name for this one.
        """
        super().__init__(hardware)
        system.allow_many_files()
        self.capacity, self._machine = slots, machine
        self._slots = [Slot(machine, number) for number in range(slots)]
        order = system.cpus_by_preference() if pinned_cpus else []
        self._cpus = [order[n * pinned_cpus : (n + 1) * pinned_cpus] for n in range(slots)]
        self._workers = [_Worker(own) for own in share_slots(slots, system.core_count())]
        self._by_slot = [worker for worker in self._workers for _ in worker.slots]
        self._environ = environ
        self._reaper: Reaper | None = None

    def slots(self) -> Sequence[Slot]:
        return self._slots

    async def play_now(self, slot: Slot, fixture: Fixture) -> PlayedGame:
        worker = self._by_slot[slot.number]
        process, place = self._process(worker), self._place(slot.number)
        game: PlayedGame = await process.ask("play", fixture.without(process.known), place)
        process.known.update(fixture.identities)
        worker.deaths = 0
        return game

    async def measure(self, setup: EngineSetup) -> float | None:
        """The engine's nodes a second."""
        process = self._process(self._workers[0])
        speed: float | None = await process.ask("measure", setup, self._place(0))
        return speed

    async def unload(self) -> None:
        for worker in self._workers:
            with contextlib.suppress(SlotLost):
                if worker.process:
                    await worker.process.ask("unload")

    async def start(self) -> None:
        """A worker process starts with its first request."""

    async def stop(self) -> None:
        try:
            await asyncio.gather(*(each.process.close() for each in self._workers if each.process))
        finally:
            if self._reaper:
                self._reaper.close()

    def _place(self, slot: int) -> Place:
        own = self._by_slot[slot].slots
        room = Room(self.hardware.most_loaded(own, self.capacity), len(own), self.capacity)
        return Place(room, self.hardware.device(slot), self._cpus[slot])

    def _process(self, worker: _Worker) -> WorkerProcess:
        if worker.process:
            return worker.process
        if worker.deaths >= _MAX_DEATHS:
            raise RunError(
                f"a worker process died {worker.deaths} times without finishing a game; "
                "the machine may be out of memory"
            )
        on_loss = partial(self._lose, worker)
        self._reaper = self._reaper or Reaper(self._environ)
        worker.process = WorkerProcess(self._reaper, self._machine, len(worker.slots), on_loss)
        cpus = [cpu for number in worker.slots for cpu in self._cpus[number]]
        if cpus:
            system.pin(worker.process.pid, cpus)
        return worker.process

    def _lose(self, worker: _Worker, what: str) -> None:
        worker.process = None
        worker.deaths += 1
        self.emit(RunWarning(f"a worker process {what}; its unfinished games are played again"))

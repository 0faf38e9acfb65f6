"""The pool of one machine: shares its slots among worker processes, and replaces one that dies."""

import asyncio
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from tourney import system
from tourney.engines.identity.guard import EngineSetup
from tourney.engines.process.reaper import Reaper
from tourney.errors import RunError
from tourney.events import RunWarning
from tourney.play.host import max_idle
from tourney.runner.pool import Fixture, PlayedGame, Pool, Slot
from tourney.runner.workers.process import WorkerProcess

_MANY_WORKERS = 24  # past this number, workers save memory by taking several slots each
_MOST_SLOTS = 4  # of a worker, unless there are more slots than cores
_MAX_DEATHS = 10  # of one worker's processes, with no game finished between them


def share_slots(slots: int, cores: int, engines: int) -> list[range]:
    """The slots of each worker.

    A worker with one slot is fastest, since it runs on the core that its engine has just left. But
    an idle engine serves only its own worker, so in a larger field several slots share theirs.
    """
    each = min(_MOST_SLOTS, math.ceil(engines / _engines_per_slot(slots)))
    count = min(math.ceil(slots / each), cores, max(_MANY_WORKERS, math.ceil(slots / _MOST_SLOTS)))
    return [range(slots * n // count, slots * (n + 1) // count) for n in range(count)]


def share_idle(own_slots: int, slots: int, engines: int) -> int:
    """How many engine processes a worker may keep between games."""
    if own_slots == 1 and engines <= _engines_per_slot(slots):
        return int(_engines_per_slot(slots))
    return max_idle(slots) * own_slots // slots


def _engines_per_slot(slots: int) -> float:
    """The two that play, and the slot's share of the idle ones."""
    return 2 + max_idle(slots) / slots


@dataclass
class _Place:
    """Of one worker process, and of those that replace it."""

    slots: range
    process: WorkerProcess | None = None
    deaths: int = 0


class LocalPool(Pool):
    def __init__(
        self,
        slots: int,
        engines: int,
        *,
        pinned_cpus: int = 0,
        machine: str | None = None,
        environ: Mapping[str, str] = os.environ,
    ) -> None:
        """`engines` is how many to expect. Each slot has `pinned_cpus` to itself, if that is given.

        `machine` is a cluster's name for this one.
        """
        super().__init__()
        system.allow_many_files()
        self.capacity, self._engines, self._machine = slots, engines, machine
        self._slots = [Slot(machine, number) for number in range(slots)]
        order = system.cpus_by_preference() if pinned_cpus else []
        self._cpus = [order[n * pinned_cpus : (n + 1) * pinned_cpus] for n in range(slots)]
        self._places = [_Place(own) for own in share_slots(slots, system.core_count(), engines)]
        self._by_slot = [place for place in self._places for _ in place.slots]
        self._environ = environ
        self._reaper: Reaper | None = None

    def slots(self) -> Sequence[Slot]:
        return self._slots

    async def play_now(self, slot: Slot, fixture: Fixture) -> PlayedGame:
        place = self._by_slot[slot.number]
        process, cpus = self._process(place), self._cpus[slot.number]
        game: PlayedGame = await process.ask("play", fixture.without(process.known), cpus)
        process.known.update(fixture.identities)
        place.deaths = 0
        return game

    async def measure(self, setup: EngineSetup) -> float | None:
        """The engine's nodes a second."""
        speed: float | None = await self._process(self._places[0]).ask("measure", setup)
        return speed

    async def start(self) -> None:
        """A worker process starts with its first request."""

    async def stop(self) -> None:
        try:
            await asyncio.gather(*(each.process.close() for each in self._places if each.process))
        finally:
            if self._reaper:
                self._reaper.close()

    def _process(self, place: _Place) -> WorkerProcess:
        if place.process:
            return place.process
        if place.deaths >= _MAX_DEATHS:
            raise RunError(
                f"a worker process died {place.deaths} times without finishing a game; "
                "the machine may be out of memory"
            )
        slots = len(place.slots)
        idle = share_idle(slots, self.capacity, self._engines)
        on_loss = partial(self._lose, place)
        self._reaper = self._reaper or Reaper(self._environ)
        place.process = WorkerProcess(self._reaper, self._machine, slots, idle, on_loss)
        cpus = [cpu for number in place.slots for cpu in self._cpus[number]]
        if cpus:
            system.pin(place.process.pid, cpus)
        return place.process

    def _lose(self, place: _Place, what: str) -> None:
        place.process = None
        place.deaths += 1
        self.emit(RunWarning(f"a worker process {what}; its unfinished games are played again"))

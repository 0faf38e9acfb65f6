"""Where games are played: the scheduler's view of this machine or of a cluster."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from tourney import system
from tourney.config.config import Config
from tourney.engines.identity.guard import KnownEngine
from tourney.play.job import Job
from tourney.play.live import remove_live_files
from tourney.runner.field import Field
from tourney.runner.preflight import Notify, ResolvedInputs
from tourney.runner.workers.messages import PlayedGame as PlayedGame
from tourney.runner.workers.messages import Setup
from tourney.runner.workers.pool import WorkerPool
from tourney.runner.workers.process import WorkerLost


class Slot(NamedTuple):
    """Room for one game at a time."""

    worker: str | None  # None on the runner's own machine
    number: int


class SlotLost(Exception):
    """The game was not finished, through no fault of an engine's. It is to be played again."""


class Executor(Protocol):
    capacity: int  # the most slots that there can ever be

    def slots(self) -> Sequence[Slot]:
        """The slots that there are now. Raises RunError if there can be none again."""

    def speed(self, worker: str) -> float | None:
        """A worker's nodes a second, if known."""

    async def play(self, slot: Slot, job: Job) -> PlayedGame:
        """Raises SlotLost, EngineUnavailable or RunError. Cancelling it stops the game."""

    def set_engines(self, engines: Sequence[KnownEngine]) -> None:
        """The whole field from now on. Games of an engine that has left still finish."""

    async def close(self) -> None: ...


class Cluster(Protocol):
    """Somewhere else to play the games."""

    def check(self, config: Config, traffic: bool) -> None:
        """Raises InputError if it cannot play this tournament."""

    def slots(self, local: int) -> int | None:
        """How many games it plays at once, if that is known. This machine would play `local`."""

    async def open(
        self,
        config: Config,
        inputs: ResolvedInputs,
        field: Field,
        slots: int | None,
        cpus_per_game: int,
        notify: Notify,
    ) -> Executor: ...


class LocalExecutor:
    """Plays on this machine, in worker processes."""

    def __init__(
        self,
        config: Config,
        field: Field,
        slots: int,
        cpus_per_game: int,
        notify: Notify = lambda _: None,
        traffic: Path | None = None,
    ) -> None:
        self.capacity, self._log = slots, config.log
        self._slots = [Slot(None, number) for number in range(slots)]
        cpus = []
        if config.affinity:
            order = system.cpus_by_preference()
            cpus = [order[n * cpus_per_game : (n + 1) * cpus_per_game] for n in range(slots)]
        setup = Setup(field.known, field.conditions, traffic, config.log)
        self._pool = WorkerPool(setup, slots, cpus, notify)

    def slots(self) -> Sequence[Slot]:
        return self._slots

    def speed(self, worker: str) -> float | None:
        return None

    async def play(self, slot: Slot, job: Job) -> PlayedGame:
        try:
            return await self._pool.play(slot.number, job)
        except WorkerLost:
            raise SlotLost from None

    def set_engines(self, engines: Sequence[KnownEngine]) -> None:
        self._pool.add_engines(engines)

    async def close(self) -> None:
        await self._pool.close()
        remove_live_files(self._log)

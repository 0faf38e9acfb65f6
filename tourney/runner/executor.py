"""Where games are played: the scheduler's view of this machine or of a cluster."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from tourney.config.config import Config
from tourney.engines.process import system
from tourney.engines.process.traffic import Traffic
from tourney.errors import RunError, StartError
from tourney.play.host import Host
from tourney.play.job import Job, Outcome
from tourney.runner.preflight import Notify, ResolvedInputs


@dataclass(frozen=True, slots=True)
class Slot:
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

    async def play(self, slot: Slot, job: Job) -> Outcome:
        """Raises SlotLost or Fault. Cancelling it stops the game."""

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
        slots: int | None,
        cpus_per_game: int,
        notify: Notify,
    ) -> Executor: ...


class LocalExecutor:
    def __init__(
        self,
        config: Config,
        fingerprints: Mapping[str, str],
        slots: int,
        cpus_per_game: int,
        traffic: Traffic | None = None,
    ) -> None:
        self.capacity = slots
        self._slots = [Slot(None, number) for number in range(slots)]
        self._host = Host(config.engines, config.conditions, fingerprints, slots, traffic)
        self._cpus = system.cpus_by_preference() if config.affinity else []
        self._each = cpus_per_game

    def slots(self) -> Sequence[Slot]:
        return self._slots

    def speed(self, worker: str) -> float | None:
        return None

    async def play(self, slot: Slot, job: Job) -> Outcome:
        start = slot.number * self._each
        try:
            return await self._host.play(job, self._cpus[start : start + self._each])
        except StartError as error:
            raise RunError(str(error)) from error

    async def close(self) -> None:
        await self._host.close()

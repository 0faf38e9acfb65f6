"""Where games are played: the scheduler's view of this machine or of a cluster."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from tourney.config.resolved import Config
from tourney.engines.locate import StartError
from tourney.engines.process import system
from tourney.engines.process.traffic import Traffic
from tourney.errors import Fault
from tourney.play.host import Host
from tourney.play.job import Job, Outcome


@dataclass(frozen=True, slots=True)
class Seat:
    """Room for one game at a time."""

    worker: str | None  # None on the runner's own machine
    number: int


class SeatLost(Exception):
    """The game was not finished, through no fault of an engine's. It is to be played again."""


class Executor(Protocol):
    capacity: int  # the most seats that there can ever be

    def seats(self) -> Sequence[Seat]:
        """The seats that there are now. Raises Fault if there can be none again."""

    def speed(self, worker: str) -> float | None:
        """A worker's nodes a second, if known."""

    async def play(self, seat: Seat, job: Job) -> Outcome:
        """Raises SeatLost or Fault. Cancelling it stops the game."""

    async def close(self) -> None: ...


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
        self._seats = [Seat(None, number) for number in range(slots)]
        self._host = Host(config.engines, config.conditions, fingerprints, slots, traffic)
        self._cpus = system.cpus_by_preference() if config.file.affinity else []
        self._each = cpus_per_game

    def seats(self) -> Sequence[Seat]:
        return self._seats

    def speed(self, worker: str) -> float | None:
        return None

    async def play(self, seat: Seat, job: Job) -> Outcome:
        start = seat.number * self._each
        try:
            return await self._host.play(job, self._cpus[start : start + self._each])
        except StartError as error:
            raise Fault(str(error)) from error

    async def close(self) -> None:
        await self._host.close()

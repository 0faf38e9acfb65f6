"""What the scheduler needs from whatever decides the games: a ranking, or a tuning."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Protocol

from tourney.log.decoder import Record
from tourney.play.job import Job
from tourney.runner.executor import Slot
from tourney.runner.outages import Outage


@dataclass(frozen=True)
class Activity:
    """What the scheduler is doing at one moment."""

    playing: tuple[Job, ...] = ()
    slots: int = 0
    outages: tuple[Outage, ...] = ()
    unavailable: Set[str] = frozenset()  # the engines that can play nowhere
    show: bool = False  # whether it is time to show progress


class JobSource(Protocol):
    """`advance` is called on the bookkeeping thread, and all else on the event loop."""

    @property
    def wants_games(self) -> bool:
        """False once it has its answer, even if it waits for a new question."""

    @property
    def engines(self) -> Set[str]:
        """Those that it may still ask for."""

    @property
    def finished(self) -> bool:
        """True ends the run at once, and stops the games in progress."""

    @property
    def spent(self) -> bool:
        """True ends the run when the games in progress have finished."""

    def take(self, slot: Slot, slots: int, avoid: Set[str]) -> Job | None:
        """The next game for one of so many slots, with none of the engines in `avoid`."""

    def give_back(self, slot: Slot, job: Job | None) -> None:
        """Takes back a game that has no result, and all else that was promised to the slot."""

    def waiting_slots(self) -> Set[Slot]:
        """Those that have been promised the second game of a round."""

    def advance(self, records: Sequence[Record], activity: Activity) -> None:
        """Takes in records that are on the disk and in the log's state, and plans more games."""

"""Where games are played: the slots of this machine or of a cluster.

A pool belongs to no tournament. Any number may play on it, one after another or at once.
"""

import asyncio
import contextlib
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tourney.engines.hardware import Hardware
from tourney.engines.identity.guard import EngineSetup
from tourney.events import Emit, Message
from tourney.games.rules import Opening
from tourney.play.host import Loaded
from tourney.play.job import Job
from tourney.play.live import remove_live_files

_HOLD = 0.5  # seconds for which a slot may wait for the next game of the engines that it has loaded


class Slot(NamedTuple):
    """Room for one game at a time."""

    worker: str | None  # None on the runner's own machine
    number: int


class FreeSlot(NamedTuple):
    """A slot that wants a game, with what bears on the choice."""

    slot: Slot
    slots: int  # that the tournament has
    avoid: Set[str] = frozenset()  # the engines that cannot play there now
    is_loaded: Callable[[str], bool] = lambda _: True  # whether an engine needs no start there
    load_rounds: int = 1  # that are worth starting one


class SlotLost(Exception):
    """The game was not finished, through no fault of an engine's. It is to be played again."""


class Fixture(NamedTuple):
    """A job, with all that a machine needs to play it."""

    job: Job
    identities: tuple[str, str]  # of its first engine and its second
    setups: tuple[EngineSetup, ...]  # of those two, unless the receiver has them
    live: str | None  # the folder in which the game is published while it lasts

    @classmethod
    def of(cls, job: Job, first: EngineSetup, second: EngineSetup, live: str | None) -> "Fixture":
        return cls(job, (first.identity, second.identity), (first, second), live)

    def without(self, known: Set[str]) -> "Fixture":
        """For a receiver that has played games with these identities."""
        return self._replace(setups=tuple(s for s in self.setups if s.identity not in known))


class PlayedGame(NamedTuple):
    """A finished game. The worker encodes it, which takes longer than decoding it."""

    line: bytes  # its record as the journal holds it
    openings: tuple[Opening | None, ...] = ()  # one for each of the job's recipes
    loaded: Loaded = Loaded()  # in its slot, after it


@dataclass(frozen=True, eq=False)
class PoolUser:
    """A tournament, as a pool sees it."""

    engines: Callable[[], Sequence[EngineSetup]]  # its field, which may change
    log: Path
    emit: Emit


class _Visit(NamedTuple):
    """A slot's latest games between the same engines."""

    engines: Set[str]  # their identities
    games: int
    ended: float  # by the monotonic clock


class Pool(ABC):
    """Whoever makes one closes it. It starts nothing until a tournament has games for it."""

    capacity: int  # the most slots that there can ever be

    def __init__(self, hardware: Hardware) -> None:
        self.hardware = hardware  # of each machine
        self.users: list[PoolUser] = []
        self.logs: set[Path] = set()  # of all that have played here
        self._started = False
        self._starting = asyncio.Lock()
        self._turns: defaultdict[Slot, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._loaded: dict[Slot, Loaded] = {}
        self._visits: dict[Slot, _Visit] = {}
        self._checking = asyncio.Lock()
        self._pauses = 0
        self._resumed = asyncio.Event()

    @property
    def is_paused(self) -> bool:
        return bool(self._pauses)

    @property
    def is_crowded(self) -> bool:
        """Whether users have to take turns at a slot."""
        return len(self.users) > max(1, len(self.slots()))

    @contextlib.asynccontextmanager
    async def used_by(self, user: PoolUser) -> AsyncIterator[None]:
        """Raises RunError if the pool cannot start."""
        self.users.append(user)
        self.logs.add(user.log)
        try:
            async with self._starting:
                if not self._started:
                    await self.start()
                    self._started = True
            yield
        finally:
            self.users.remove(user)

    def share_of(self, user: PoolUser) -> Sequence[Slot]:
        """The slots are dealt out among the users. With too few, they take turns at one."""
        slots, place = self.slots(), self.users.index(user)
        if not slots or self.is_paused:
            return ()
        return slots[place % len(slots) :: len(self.users)]

    async def play(self, slot: Slot, fixture: Fixture) -> PlayedGame:
        """Raises SlotLost, EngineUnavailable or RunError. Cancelling it stops the game.

        It waits for any game that another user has in the slot.
        """
        while True:
            while self.is_paused:
                await self._resumed.wait()
            async with self._turns[slot]:
                visit = self._visits.get(slot)
                is_same = bool(visit and visit.engines == {*fixture.identities})
                if is_same or not self._is_held(slot):
                    game = await self.play_now(slot, fixture)
                    games = visit.games + 1 if visit and is_same else 1
                    self._visits[slot] = _Visit({*fixture.identities}, games, time.monotonic())
                    self._loaded[slot] = game.loaded
                    return game
            await asyncio.sleep(_HOLD / 10)

    def _is_held(self, slot: Slot) -> bool:
        """Users that take turns at a slot with no room for all their engines take long turns."""
        visit, loaded = self._visits.get(slot), self.loaded(slot)
        if not visit or not loaded.is_full or not self.is_crowded:
            return False
        return visit.games < 2 * loaded.rounds_a_load and time.monotonic() < visit.ended + _HOLD

    def loaded(self, slot: Slot) -> Loaded:
        """As its latest game left it."""
        return self._loaded.get(slot, Loaded())

    @contextlib.asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """No game is played in here. Those in progress finish first."""
        self._pauses += 1
        self._resumed.clear()
        try:
            for turn in list(self._turns.values()):
                async with turn:
                    pass
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self._resumed.set()

    @contextlib.asynccontextmanager
    async def checking(self) -> AsyncIterator[None]:
        """For starting engines outside the pool. Under `max_loaded`, its own make way for them."""
        if not self.hardware.max_loaded:
            yield
            return
        async with self.paused(), self._checking:
            await self.unload()
            self._loaded.clear()
            yield

    def emit(self, message: Message) -> None:
        """What happens to the pool concerns all its users."""
        for user in self.users:
            user.emit(message)

    async def aclose(self) -> None:
        await self.stop()
        for log in self.logs:
            remove_live_files(log)

    def plays_here(self) -> bool:
        """Whether some of its games take this machine's CPUs."""
        return True

    def speed(self, worker: str) -> float | None:
        """A worker's nodes a second, if known."""
        return None

    @abstractmethod
    def slots(self) -> Sequence[Slot]:
        """The slots that there are now. Raises RunError if there can be none again."""

    @abstractmethod
    async def play_now(self, slot: Slot, fixture: Fixture) -> PlayedGame:
        """`play`, in a slot that is free."""

    @abstractmethod
    async def unload(self) -> None:
        """Ends the engines that wait between games."""

    @abstractmethod
    async def start(self) -> None: ...

    @abstractmethod
    async def stop(self) -> None:
        """Also called if `start` has failed, or was never called."""

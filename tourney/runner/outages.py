"""Engines that have stopped working, and when to try each of them again."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

from tourney.errors import EngineUnavailable
from tourney.events import Emit, Notice, OutageWarning
from tourney.play.job import Job
from tourney.runner.pool import Slot
from tourney.text.phrases import duration

_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 300.0


@dataclass(frozen=True)
class Outage:
    """Its times are by the scheduler's clock."""

    engine: str
    worker: str | None  # None on the runner's own machine
    cause: str
    began: float
    pause: float  # between the latest failure and the next try
    next_try: float
    trying: Slot | None = None  # where a game is trying it now

    @property
    def label(self) -> str:
        return f"engine {self.engine!r}" + (f" on worker {self.worker}" if self.worker else "")


class Outages:
    """An engine is set aside only where it failed. It is tried again by one game at a time."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._current: dict[tuple[str | None, str], Outage] = {}

    def __bool__(self) -> bool:
        return bool(self._current)

    def current(self) -> tuple[Outage, ...]:
        return tuple(self._current.values())

    def to_avoid(self, slot: Slot, now: float) -> frozenset[str]:
        """The engines that may not begin a game in this slot."""
        return frozenset(
            outage.engine
            for outage in self._current.values()
            if outage.worker == slot.worker and (outage.trying or now < outage.next_try)
        )

    def unavailable(self, workers: int) -> frozenset[str]:
        """The engines that have failed a second try on all of so many workers."""
        failed = Counter(o.engine for o in self._current.values() if o.pause > _FIRST_PAUSE)
        return frozenset(engine for engine, places in failed.items() if places >= workers)

    def game_began(self, slot: Slot, job: Job) -> None:
        for key in self._current.keys() & {(slot.worker, job.first), (slot.worker, job.second)}:
            self._current[key] = replace(self._current[key], trying=slot)

    def game_finished(self, slot: Slot, now: float) -> None:
        for key, outage in list(self._current.items()):
            if outage.trying == slot:
                del self._current[key]
                lasted = duration(now - outage.began)
                self._emit(Notice(f"{outage.label} works again, after {lasted}"))

    def game_lost(self, slot: Slot) -> None:
        """The game ended with no result, so it showed nothing about the engines that it tried."""
        for key, outage in self._current.items():
            if outage.trying == slot:
                self._current[key] = replace(outage, trying=None)

    def engine_failed(self, slot: Slot, error: EngineUnavailable, now: float) -> None:
        key = slot.worker, error.engine
        outage = self._current.get(key)
        if outage is None:
            pause = _FIRST_PAUSE
            outage = Outage(error.engine, slot.worker, error.cause, now, pause, now + pause)
            text = (
                f"{outage.label} stopped working, and was set aside to be tried again later. The "
                f"games that this cut short are played again. The cause: {error.cause}"
            )
            self._emit(OutageWarning(text))
        elif outage.trying == slot:
            pause = min(2 * outage.pause, _LONGEST_PAUSE)
            outage = replace(outage, cause=error.cause, pause=pause, next_try=now + pause)
        self._current[key] = outage
        self.game_lost(slot)

    def try_all_now(self, now: float) -> None:
        self._current = {key: replace(o, next_try=now) for key, o in self._current.items()}

    def keep_only(self, workers: Collection[str | None], engines: Collection[str]) -> None:
        """Forgets the outages of workers and engines that have gone."""
        self._current = {
            key: o
            for key, o in self._current.items()
            if o.worker in workers and o.engine in engines
        }

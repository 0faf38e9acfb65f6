"""Keeps every seat playing what the sorter wants, until it is done or the budget is."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tourney.log.game_records import game_entry
from tourney.log.journal import Record
from tourney.log.records import WorkerJoined
from tourney.log.state import pairing_of
from tourney.log.totals import Names
from tourney.play.job import Job
from tourney.runner.assignment import Dispatcher
from tourney.runner.executor import Executor, Seat, SeatLost
from tourney.runner.progress import Progress
from tourney.runner.ranking_driver import Desk
from tourney.runner.task_pool import Slots

_PULSE = 0.25  # how often to look for new seats and at the deadline
_PROGRESS_PAUSE = 1.0
_PROGRESS_SHARE = 0.02  # of the run's time


class Scheduler:
    def __init__(
        self,
        desk: Desk,
        dispatcher: Dispatcher,
        executor: Executor,
        show: Callable[[Progress], None] | None = None,
    ) -> None:
        self.unfiled: list[Record] = []  # written to the journal, but not yet given to the desk
        self._desk, self._dispatcher, self._executor, self._show = desk, dispatcher, executor, show
        self._wake = asyncio.Event()
        self._slots: Slots[Seat] = Slots(executor.capacity, self._wake.set)
        self._playing: dict[Seat, Job] = {}
        self._thread = ThreadPoolExecutor(1, "tourney-desk")
        self._filing: asyncio.Future[None] | None = None
        self._known_workers: set[str] = set()
        self._next_progress = 0.0

    async def run(self) -> None:
        """However this ends, every finished game is in the journal and no game is in progress."""
        loop = asyncio.get_running_loop()
        try:
            while await self._step():
                pulse = loop.call_later(_PULSE, self._wake.set)
                await self._wake.wait()
                self._wake.clear()
                pulse.cancel()
        finally:
            try:
                await self._slots.cancel()
            finally:
                self._thread.shutdown()

    async def _step(self) -> bool:
        for seat in self._slots.results():
            del self._playing[seat]
        if self._filing and self._filing.done():
            self._filing.result()
            self._filing = None
        deadline = self._desk.deadline
        if not self._dispatcher.wants or (deadline and time.time() >= deadline):
            return False
        behind = bool(self.unfiled or self._filing)
        if self._dispatcher.spent and not self._playing and not behind:
            return False
        seats = self._executor.seats()
        self._dispatcher.seats = len(seats)
        # A lone seat waits to hear from the sorter, and so plays no game that goes unread.
        if len(seats) != 1 or not behind or self._dispatcher.waiting_seats():
            await self._fill([seat for seat in seats if seat not in self._playing], set(seats))
        if not self._filing and (self.unfiled or self._progress_due()):
            entries, self.unfiled = self.unfiled, []
            playing = Counter(pairing_of(job.first, job.second) for job in self._playing.values())
            self._filing = asyncio.get_running_loop().run_in_executor(
                self._thread, self._file, entries, playing, len(seats)
            )
            self._filing.add_done_callback(self._filed)
        return True

    async def _fill(self, free: list[Seat], seats: set[Seat]) -> None:
        waiting = self._dispatcher.waiting_seats()
        for seat in waiting - seats - self._playing.keys():
            self._dispatcher.give_back(seat, None)
        for seat in sorted(free, key=lambda seat: seat not in waiting):
            if self._slots.free and (job := self._dispatcher.take(seat)):
                self._playing[seat] = job
                await self._slots.spawn(self._play(seat, job))

    async def _play(self, seat: Seat, job: Job) -> Seat:
        began = time.monotonic()
        try:
            outcome = await self._executor.play(seat, job)
        except SeatLost:
            self._dispatcher.give_back(seat, job)
            return seat
        if (worker := seat.worker) and worker not in self._known_workers:
            self._known_workers.add(worker)
            self._write(WorkerJoined(name=worker, speed=self._executor.speed(worker)).as_record())
        self._write(game_entry(job, outcome, time.monotonic() - began, seat.worker))
        return seat

    def _write(self, entry: Record) -> None:
        self._desk.writer.append(entry)
        self.unfiled.append(entry)

    def _progress_due(self) -> bool:
        return bool(self._show) and time.monotonic() >= self._next_progress

    def _file(self, entries: list[Record], playing: Counter[Names], seats: int) -> None:
        """Runs on the desk's thread."""
        self._dispatcher.wants = self._desk.file(entries)
        if self._show and self._progress_due():
            began = time.thread_time()
            self._show(self._desk.progress(playing, seats))
            pause = (time.thread_time() - began) / _PROGRESS_SHARE
            self._next_progress = time.monotonic() + max(_PROGRESS_PAUSE, pause)

    def _filed(self, _: Any) -> None:
        self._wake.set()

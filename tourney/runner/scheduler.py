"""Keeps every slot playing what the sorter wants, until it is done or the budget is."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tourney.log.journal import Record
from tourney.log.records import WorkerJoined
from tourney.log.state import pairing_of
from tourney.log.totals import Pairing
from tourney.play.job import Job
from tourney.runner.assignment import GameAssigner
from tourney.runner.executor import Executor, Slot, SlotLost
from tourney.runner.progress import Progress
from tourney.runner.ranking_driver import RankingDriver
from tourney.runner.task_pool import TaskPool

_PULSE = 0.25  # how often to look for new slots and at the deadline
_PROGRESS_PAUSE = 1.0
_PROGRESS_SHARE = 0.02  # of the run's time


class Scheduler:
    def __init__(
        self,
        driver: RankingDriver,
        assigner: GameAssigner,
        executor: Executor,
        show: Callable[[Progress], None] | None = None,
    ) -> None:
        self.unfiled: list[Record] = []  # written to the journal, but not yet given to the desk
        self._driver, self._assigner, self._executor, self._show = driver, assigner, executor, show
        self._wake = asyncio.Event()
        self._tasks: TaskPool[Slot] = TaskPool(executor.capacity, self._wake.set)
        self._playing: dict[Slot, Job] = {}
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
                await self._tasks.cancel()
            finally:
                self._thread.shutdown()

    async def _step(self) -> bool:
        for slot in self._tasks.results():
            del self._playing[slot]
        if self._filing and self._filing.done():
            self._filing.result()
            self._filing = None
        deadline = self._driver.deadline
        if not self._assigner.requests or (deadline and time.time() >= deadline):
            return False
        behind = bool(self.unfiled or self._filing)
        if self._assigner.spent and not self._playing and not behind:
            return False
        slots = self._executor.slots()
        self._assigner.slots = len(slots)
        # A lone slot waits to hear from the sorter, and so plays no game that goes unread.
        if len(slots) != 1 or not behind or self._assigner.waiting_slots():
            await self._fill([slot for slot in slots if slot not in self._playing], set(slots))
        if not self._filing and (self.unfiled or self._progress_due()):
            entries, self.unfiled = self.unfiled, []
            playing = Counter(pairing_of(job.first, job.second) for job in self._playing.values())
            self._filing = asyncio.get_running_loop().run_in_executor(
                self._thread, self._file, entries, playing, len(slots)
            )
            self._filing.add_done_callback(self._filed)
        return True

    async def _fill(self, free: list[Slot], slots: set[Slot]) -> None:
        waiting = self._assigner.waiting_slots()
        for slot in waiting - slots - self._playing.keys():
            self._assigner.give_back(slot, None)
        for slot in sorted(free, key=lambda slot: slot not in waiting):
            if self._tasks.free and (job := self._assigner.take(slot)):
                self._playing[slot] = job
                await self._tasks.spawn(self._play(slot, job))

    async def _play(self, slot: Slot, job: Job) -> Slot:
        try:
            game = await self._executor.play(slot, job)
        except SlotLost:
            self._assigner.give_back(slot, job)
            return slot
        if (worker := slot.worker) and worker not in self._known_workers:
            self._known_workers.add(worker)
            self._write(WorkerJoined(name=worker, speed=self._executor.speed(worker)).as_record())
        self._write(game.record)
        return slot

    def _write(self, entry: Record) -> None:
        self._driver.writer.append(entry)
        self.unfiled.append(entry)

    def _progress_due(self) -> bool:
        return bool(self._show) and time.monotonic() >= self._next_progress

    def _file(self, entries: list[Record], playing: Counter[Pairing], slots: int) -> None:
        """Runs on the desk's thread."""
        self._assigner.requests = self._driver.file(entries)
        if self._show and self._progress_due():
            began = time.thread_time()
            self._show(self._driver.progress(playing, slots))
            pause = (time.thread_time() - began) / _PROGRESS_SHARE
            self._next_progress = time.monotonic() + max(_PROGRESS_PAUSE, pause)

    def _filed(self, _: Any) -> None:
        self._wake.set()

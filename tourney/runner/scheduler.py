"""Keeps every slot playing the jobs of a source, until the source is done or the time is up.

The event loop begins games and appends their records. Syncing the journal and planning more games
are too slow for it, so one bookkeeping thread does those, a call at a time.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from tourney.errors import EngineUnavailable, RunError
from tourney.games.rules import Excuse
from tourney.log.game_records import Unfinished
from tourney.log.records import WorkerJoined
from tourney.openings.lookahead import OpeningRequests
from tourney.play.job import Job
from tourney.runner.executor import Executor, Slot, SlotLost
from tourney.runner.job_source import Activity, JobSource
from tourney.runner.outages import Outages
from tourney.runner.recorder import Recorder
from tourney.runner.stalls import StallWatch
from tourney.runner.task_pool import TaskPool
from tourney.text.phrases import duration

_PULSE = 0.25  # how often to look for new slots and at the clock
# While all slots are busy, short games share a sync. The pause grows with the run's time so far,
# so that the games played meanwhile stay a small share of all.
_SHORTEST_PAUSE, _LONGEST_PAUSE, _PAUSE_SHARE = 0.04, 0.5, 0.025
_PROGRESS_PAUSE = 1.0
_PROGRESS_SHARE = 0.02  # of the run's time
_MOST_REPLAYS = 2  # of one game in a run; then its forfeit stands, whatever the excuse
_NOBODY: frozenset[str] = frozenset()


@dataclass(frozen=True)
class TimeLimits:
    deadline: float | None  # by the wall clock
    recovery: float  # seconds to wait for an engine when nothing else can be played


class Scheduler:
    def __init__(
        self,
        source: JobSource,
        executor: Executor,
        recorder: Recorder,
        requests: OpeningRequests,
        limits: TimeLimits,
        notify: Callable[[str], None],
        warn_of_outage: Callable[[str], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._source, self._executor, self._recorder = source, executor, recorder
        self._opening_requests, self._limits, self._clock = requests, limits, clock
        self._began = clock()
        self._wake = asyncio.Event()
        self._tasks: TaskPool[Slot] = TaskPool(executor.capacity, self._wake.set)
        self._playing: dict[Slot, Job] = {}
        self._thread = ThreadPoolExecutor(1, "tourney-bookkeeping")
        self._bookkeeping: asyncio.Future[None] | None = None
        self._next_bookkeeping = self._next_progress = 0.0
        self._planned_for = 0, _NOBODY  # the slots and the unavailable engines
        self._known_workers: set[str] = set()
        self._outages = Outages(notify, warn_of_outage)
        self._retries: set[Slot] = set()  # whose games are trying an engine again
        self._replays: Counter[str] = Counter()  # by game
        self._blocked_since: float | None = None  # since when outages have left nothing to play
        self._last_try_made = False
        log = recorder.log
        self._stalls = StallWatch(notify, log.longest_game if log.totals.games else None, clock())

    async def run(self, most_slots: Callable[[], int | None] = lambda: None) -> None:
        """However this ends, every finished game is in the journal and no game is in progress.

        Of the executor's slots, only the first `most_slots()` get new games.
        """
        loop = asyncio.get_running_loop()
        try:
            while await self._step(most_slots()):
                waiting = self._recorder.has_pending and not self._bookkeeping
                delay = min(_PULSE, self._next_bookkeeping - self._clock()) if waiting else _PULSE
                pulse = loop.call_later(max(_SHORTEST_PAUSE, delay), self._wake.set)
                await self._wake.wait()
                self._wake.clear()
                pulse.cancel()
        finally:
            try:
                await self._tasks.cancel()
            finally:
                self._thread.shutdown()

    async def _step(self, most_slots: int | None) -> bool:
        source, deadline = self._source, self._limits.deadline
        for slot in self._tasks.results():
            del self._playing[slot]
            self._retries.discard(slot)
        if self._bookkeeping and self._bookkeeping.done():
            self._bookkeeping.result()
            self._bookkeeping = None
        behind = bool(self._recorder.has_pending or self._bookkeeping)
        if source.finished or (deadline and time.time() >= deadline):
            return False
        if source.spent and not self._playing and not behind:
            return False
        slots = self._executor.slots()[:most_slots]
        # A lone slot waits to hear from the sorter, and so plays no game that goes unread.
        if len(slots) != 1 or not behind or source.waiting_slots():
            await self._fill(list(slots))
        self._start_bookkeeping(slots)
        self._watch(len(slots), behind)
        return True

    async def _fill(self, slots: list[Slot]) -> None:
        source, outages, now = self._source, self._outages, self._clock()
        free = [slot for slot in slots if slot not in self._playing]
        waiting = set(source.waiting_slots() - self._playing.keys())
        for slot in waiting.difference(free):
            source.give_back(slot, None)
        if outages:
            outages.keep_only({slot.worker for slot in slots}, source.engines)
        for slot in sorted(free, key=lambda slot: slot not in waiting):
            avoid = outages.to_avoid(slot, now) if outages else _NOBODY
            if self._tasks.free and (job := source.take(slot, len(slots), avoid)):
                self._playing[slot] = job
                if outages and outages.game_began(slot, job):
                    self._retries.add(slot)
                await self._tasks.spawn(self._play(slot, job))

    async def _play(self, slot: Slot, job: Job) -> Slot:
        began, requests = self._clock(), self._opening_requests.take()
        sent = replace(job, recipes=tuple(each.recipe for each in requests)) if requests else job
        try:
            game = await self._executor.play(slot, sent)
        except SlotLost:
            self._source.give_back(slot, job)
            self._outages.game_lost(slot)
            return slot
        except EngineUnavailable as error:
            self._source.give_back(slot, job)
            self._outages.engine_failed(slot, error, self._clock())
            return slot
        for request, opening in zip(requests, game.openings, strict=False):
            request.fill(opening)
        if (worker := slot.worker) and worker not in self._known_workers:
            self._known_workers.add(worker)
            joined = WorkerJoined(name=worker, speed=self._executor.speed(worker))
            self._recorder.write(joined)
        now, forfeit = self._clock(), game.record.forfeit
        if forfeit and forfeit.excuse is Excuse.OUTAGE:
            outage = EngineUnavailable(forfeit.engine, forfeit.cause or "", slot.worker)
            self._outages.engine_failed(slot, outage, now)
        if forfeit and forfeit.excuse and self._replays[game.record.id] < _MOST_REPLAYS:
            self._replays[game.record.id] += 1
            self._recorder.write(Unfinished(**vars(game.record)))
            self._source.give_back(slot, job)
            self._outages.game_lost(slot)
            return slot
        self._recorder.write(game.record, game.line)
        self._outages.game_finished(slot, now)
        self._stalls.game_finished(now - began, now)
        self._blocked_since = None
        return slot

    def _watch(self, slots: int, behind: bool) -> None:
        """Warns of a stall. Raises RunError if outages have blocked the run for too long."""
        now, wanted = self._clock(), self._source.wants_games
        blocked = wanted and bool(self._outages) and self._playing.keys() <= self._retries
        if blocked or not wanted:
            self._stalls.restart(now)
        self._stalls.check(now, len(self._playing), slots)
        if not blocked or self._blocked_since is None:
            self._blocked_since, self._last_try_made = now if blocked else None, False
        elif now - self._blocked_since >= self._limits.recovery and not (self._playing or behind):
            if self._last_try_made:
                raise RunError(self._outage_message())
            self._outages.try_all_now(now)
            self._last_try_made = True

    def _outage_message(self) -> str:
        causes = (f"{o.label} is not working: {o.cause}" for o in self._outages.current())
        wait = duration(self._limits.recovery)
        return "\n".join([*causes, f"Nothing else could be played for {wait} (timeouts.recovery)."])

    def _start_bookkeeping(self, slots: Sequence[Slot]) -> None:
        now = self._clock()
        show = now >= self._next_progress
        due = len(self._playing) < len(slots) or now >= self._next_bookkeeping
        away = _NOBODY
        if self._outages:
            away = self._outages.unavailable(len({slot.worker for slot in slots}))
        changed = self._planned_for != (len(slots), away)
        if self._bookkeeping or not (show or changed or (due and self._recorder.has_pending)):
            return
        self._planned_for = len(slots), away
        pause = _PAUSE_SHARE * (now - self._began)
        self._next_bookkeeping = now + min(_LONGEST_PAUSE, max(_SHORTEST_PAUSE, pause))
        activity = Activity(
            tuple(self._playing.values()), len(slots), self._outages.current(), away, show
        )
        loop = asyncio.get_running_loop()
        self._bookkeeping = loop.run_in_executor(self._thread, self._keep_books, activity)
        self._bookkeeping.add_done_callback(lambda _: self._wake.set())

    def _keep_books(self, activity: Activity) -> None:
        began = time.thread_time()
        self._source.advance(self._recorder.flush(), activity)
        if activity.show:
            pause = (time.thread_time() - began) / _PROGRESS_SHARE
            self._next_progress = self._clock() + max(_PROGRESS_PAUSE, pause)

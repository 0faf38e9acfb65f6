"""Keeps a tournament's slots playing, until it is done or the time is up.

Beside the games runs one task at a time that keeps the books: it lets the tournament take in the
finished games, and shows progress.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tourney.errors import EngineUnavailable, RunError
from tourney.games.rules import Excuse
from tourney.log.decoder import decode_game
from tourney.log.game_records import Unfinished
from tourney.log.records import WorkerJoined
from tourney.play.job import Job
from tourney.runner.outages import Outages
from tourney.runner.pool import Fixture, FreeSlot, Pool, PoolUser, Slot, SlotLost
from tourney.runner.progress import Activity, Progress, Sink
from tourney.runner.stalls import StallWatch
from tourney.runner.task_pool import TaskPool, uninterrupted
from tourney.runner.tournament import Tournament
from tourney.text.phrases import duration

_PULSE = 0.25  # how often to look for new slots, while there may be some
# While all slots are busy, short games share a sync. The pause grows with the run's time so far,
# so that the games played meanwhile stay a small share of all.
_SHORTEST_PAUSE, _LONGEST_PAUSE, _PAUSE_SHARE = 0.04, 0.5, 0.025
_PROGRESS_PAUSE = 1.0
_PROGRESS_SHARE = 0.02  # of the run's time
_MOST_REPLAYS = 2  # of one game in a run; then its forfeit stands, whatever the excuse


class Scheduler:
    def __init__(self, tournament: Tournament, pool: Pool, events: Sink) -> None:
        self._tournament, self._pool, self._events = tournament, pool, events
        self._assigner, self._recorder = tournament.assigner, tournament.recorder
        config, log, emit = tournament.setup.config, tournament.log, tournament.emit
        self._user = PoolUser(lambda: tuple(tournament.engines.values()), config.log, emit)
        self._live_folder = str(config.log)
        self._recovery = config.recovery_timeout  # seconds to wait when nothing can be played
        self._wake = asyncio.Event()
        self._tasks: TaskPool[Slot] = TaskPool(pool.capacity, self._wake.set)
        self._playing: dict[Slot, Job] = {}
        self._bookkeeping: asyncio.Task[None] | None = None
        self._next_bookkeeping = self._next_progress = 0.0
        self._advanced_with = 0, frozenset[str]()  # the slots and the unavailable engines
        self._known_workers: set[str] = set()
        self._outages = Outages(emit)
        self._replays: Counter[str] = Counter()  # by game
        self._blocked_since: float | None = None  # since when outages have left nothing to play
        self._last_try_made = False
        longest = log.longest_game if log.totals.games else None
        self._stalls = StallWatch(emit, longest, time.monotonic())

    async def run(self) -> None:
        """However this ends, every finished game is in the journal and no game is in progress."""
        async with self._pool.used_by(self._user):
            self._stalls.restart(time.monotonic())
            try:
                while await self._step():
                    await self._pause()
            finally:
                await uninterrupted(self._stop())

    async def _pause(self) -> None:
        is_full = len(self._playing) == self._pool.capacity
        delay = _PROGRESS_PAUSE if is_full else _PULSE
        deadline = self._tournament.setup.deadline
        if deadline:
            delay = min(delay, deadline - time.time())
        if self._recorder.has_pending and not self._bookkeeping:
            delay = min(delay, self._next_bookkeeping - time.monotonic())
        pulse = asyncio.get_running_loop().call_later(max(_SHORTEST_PAUSE, delay), self._wake.set)
        await self._wake.wait()
        self._wake.clear()
        pulse.cancel()

    async def _stop(self) -> None:
        await self._tasks.cancel()
        if self._bookkeeping:  # the conclusion meets any fault of the journal's again
            await asyncio.gather(self._bookkeeping, return_exceptions=True)

    async def _step(self) -> bool:
        tournament, deadline = self._tournament, self._tournament.setup.deadline
        for slot in self._tasks.results():
            del self._playing[slot]
        if self._bookkeeping and self._bookkeeping.done():
            self._bookkeeping.result()
            self._bookkeeping = None
        behind = bool(self._recorder.has_pending or self._bookkeeping)
        if tournament.finished or (deadline and time.time() >= deadline):
            return False
        if self._assigner.spent and not self._playing and not behind:
            return False
        slots = self._pool.share_of(self._user)[: tournament.slots]
        # A lone slot waits to hear from the sorter, and so plays no game that goes unread.
        if len(slots) != 1 or not behind or self._assigner.waiting_slots():
            await self._fill(slots)
        self._start_bookkeeping(slots)
        self._watch(len(slots), behind)
        return True

    async def _fill(self, slots: Sequence[Slot]) -> None:
        assigner, outages, now = self._assigner, self._outages, time.monotonic()
        free = [slot for slot in slots if slot not in self._playing]
        waiting = set(assigner.waiting_slots() - self._playing.keys())
        for slot in waiting.difference(free):
            assigner.give_back(slot, None)
        if outages:
            outages.keep_only({slot.worker for slot in slots}, assigner.engines)
        for slot in sorted(free, key=lambda slot: slot not in waiting):
            job = (
                assigner.take(self._free_slot(slot, len(slots), now)) if self._tasks.free else None
            )
            if job:
                self._playing[slot] = job
                outages.game_began(slot, job)
                await self._tasks.spawn(self._play(slot, job))

    def _free_slot(self, slot: Slot, slots: int, now: float) -> FreeSlot:
        engines, loaded = self._tournament.engines, self._pool.loaded(slot)

        def is_loaded(name: str) -> bool:
            return engines[name].process_key in loaded.keys

        avoid = self._outages.to_avoid(slot, now)
        return FreeSlot(slot, slots, avoid, is_loaded, loaded.rounds_a_load)

    async def _play(self, slot: Slot, job: Job) -> Slot:
        began, requests = time.monotonic(), self._tournament.opening_requests.take()
        sent = replace(job, recipes=tuple(each.recipe for each in requests)) if requests else job
        engines = self._tournament.engines
        fixture = Fixture.of(sent, engines[job.first], engines[job.second], self._live_folder)
        try:
            game = await self._pool.play(slot, fixture)
        except SlotLost:
            self._give_back(slot, job)
            return slot
        except EngineUnavailable as error:
            self._outages.engine_failed(slot, error, time.monotonic())
            self._give_back(slot, job)
            return slot
        for request, opening in zip(requests, game.openings, strict=False):
            request.fill(opening)
        if slot.worker and slot.worker not in self._known_workers:
            self._known_workers.add(slot.worker)
            joined = WorkerJoined(name=slot.worker, speed=self._pool.speed(slot.worker))
            self._recorder.write(joined)
        record = decode_game(game.line)
        now, forfeit = time.monotonic(), record.forfeit
        if forfeit and forfeit.excuse is Excuse.OUTAGE:
            outage = EngineUnavailable(forfeit.engine, forfeit.cause or "", slot.worker)
            self._outages.engine_failed(slot, outage, now)
        if forfeit and forfeit.excuse and self._replays[record.id] < _MOST_REPLAYS:
            self._replays[record.id] += 1
            self._recorder.write(Unfinished(**vars(record)))
            self._give_back(slot, job)
            return slot
        self._recorder.write(record, game.line)
        self._outages.game_finished(slot, now)
        self._stalls.game_finished(now - began, now)
        self._blocked_since = None
        return slot

    def _give_back(self, slot: Slot, job: Job) -> None:
        self._assigner.give_back(slot, job)
        self._outages.game_lost(slot)

    def _watch(self, slots: int, behind: bool) -> None:
        """Warns of a stall. Raises RunError if outages have blocked the run for too long."""
        now, wanted = time.monotonic(), self._assigner.wants_games
        retries = {outage.trying for outage in self._outages.current()}
        blocked = wanted and bool(retries) and self._playing.keys() <= retries
        if blocked or not wanted or self._pool.is_paused or self._pool.is_crowded:
            self._stalls.restart(now)
        self._stalls.check(now, len(self._playing), slots)
        if not blocked or self._blocked_since is None:
            self._blocked_since, self._last_try_made = now if blocked else None, False
        elif now - self._blocked_since >= self._recovery and not (self._playing or behind):
            if self._last_try_made:
                raise RunError(self._outage_message())
            self._outages.try_all_now(now)
            self._last_try_made = True

    def _outage_message(self) -> str:
        causes = (f"{o.label} is not working: {o.cause}" for o in self._outages.current())
        wait = duration(self._recovery)
        return "\n".join([*causes, f"Nothing else could be played for {wait} (timeouts.recovery)."])

    def _start_bookkeeping(self, slots: Sequence[Slot]) -> None:
        now = time.monotonic()
        show = now >= self._next_progress
        due = len(self._playing) < len(slots) or now >= self._next_bookkeeping
        away = frozenset[str]()
        if self._outages:
            away = self._outages.unavailable(len({slot.worker for slot in slots}))
        changed = self._advanced_with != (len(slots), away)
        if self._bookkeeping or not (show or changed or (due and self._recorder.has_pending)):
            return
        self._advanced_with = len(slots), away
        pause = _PAUSE_SHARE * self._tournament.pace.elapsed()
        self._next_bookkeeping = now + min(_LONGEST_PAUSE, max(_SHORTEST_PAUSE, pause))
        full = (loaded for loaded in map(self._pool.loaded, slots) if loaded.is_full)
        together = max((loaded.rounds_a_load for loaded in full), default=1)
        playing = tuple(self._playing.values())
        activity = Activity(playing, len(slots), self._outages.current(), away, together)
        self._bookkeeping = asyncio.create_task(self._keep_books(activity, show))
        self._bookkeeping.add_done_callback(lambda _: self._wake.set())

    async def _keep_books(self, activity: Activity, show: bool) -> None:
        await self._tournament.advance(activity)
        if not show:
            return
        seconds = 0.0
        if self._events.wants_progress(self._tournament.pace.elapsed()):
            progress, seconds = await asyncio.to_thread(self._timed_progress, activity)
            self._events.emit(progress)
        self._next_progress = time.monotonic() + max(_PROGRESS_PAUSE, seconds / _PROGRESS_SHARE)

    def _timed_progress(self, activity: Activity) -> tuple[Progress, float]:
        began = time.thread_time()
        return self._tournament.progress(activity), time.thread_time() - began

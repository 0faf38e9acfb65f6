"""Time as engines are charged for it: it stands still while the runner itself is held up.

A heartbeat is due every tick. Whenever it is overdue, because the event loop is busy or the machine
is suspended, a move may be lying unread in a pipe, so that delay is nobody's thinking time.
"""

import asyncio
from collections.abc import Callable
from time import perf_counter  # `monotonic` moves in steps of 16 ms on Windows

from tourney import system

FINE_TICK = 0.005  # for games on a clock
COARSE_TICK = 0.5  # for watchdogs alone
_JITTER = 0.002  # a healthy event loop is this late
_CHECK_INTERVAL = 0.05


class Stopwatch:
    def __init__(self, tick: float) -> None:
        self.watchers: set[Callable[[float], None]] = set()  # told the time now and then
        self._loop = asyncio.get_running_loop()
        self.tick = tick
        # A coarse clock delays a timer twice: in the wait, and in finding that it is due.
        self._jitter = _JITTER + 2 * system.timer_step()
        self.free_until = 0.0  # by `perf_counter`: holding up the loop until then is no stall
        self._stalled = 0.0
        self._checked = 0.0
        self._due = 0.0
        self._schedule_tick()

    def now(self) -> float:
        time = perf_counter()
        if time > self._due:
            self._stalled += time - self._due
            self._due = time
        return time - self._stalled

    def tick_now(self) -> None:
        """For a caller that has held up the loop until `free_until`, and will go on doing so."""
        self._timer.cancel()
        self._on_tick()

    def close(self) -> None:
        self._timer.cancel()

    def _schedule_tick(self) -> None:
        self._due = perf_counter() + self.tick + self._jitter
        self.free_until = self._due - 2 * self._jitter
        self._timer = self._loop.call_later(self.tick, self._on_tick)

    def _on_tick(self) -> None:
        now = self.now()
        self._schedule_tick()
        if now - self._checked >= _CHECK_INTERVAL:
            self._checked = now
            for watcher in tuple(self.watchers):
                watcher(now)

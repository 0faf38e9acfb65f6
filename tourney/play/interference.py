"""Tells whether the machine, and not the engine, is why an engine failed to finish a game."""

import asyncio

from tourney.engines.engine import Engine
from tourney.games.rules import Excuse, Reason
from tourney.system import processes

_EXIT_POLLS, _EXIT_PAUSE = 20, 0.01  # a process's pipes close a moment before it has a status
_LEAST_WAIT = 0.1  # of its thinking time


class Interference:
    """Watches one engine for one game. It costs nothing a ply."""

    def __init__(self, engine: Engine) -> None:
        self._process, self._limits = engine.process, engine.spec.limits
        processes.was_continued(self._process.pid)
        self._waits = processes.cpu_waits(self._process.pid) if self._limits.timed else {}

    async def excuse(self, reason: Reason, thinking: float) -> Excuse | None:
        """For its forfeit, after so many seconds of searching in the game."""
        pid = self._process.pid
        if reason is Reason.CRASH:
            return Excuse.KILLED if await self._was_killed() else None
        if reason not in (Reason.TIME, Reason.HANG):
            return None
        if processes.was_continued(pid) or processes.is_stopped(pid):
            return Excuse.STOPPED
        if reason is Reason.HANG:
            return None
        waits = processes.cpu_waits(pid).items()
        waited = max((now - self._waits.get(thread, 0) for thread, now in waits), default=0)
        starved = waited > max(self._limits.time_margin / 2, _LEAST_WAIT * thinking)
        return Excuse.STARVED if starved else None

    async def _was_killed(self) -> bool:
        for _ in range(_EXIT_POLLS):
            status = self._process.exit_status
            if status is not None:
                return processes.was_killed(status)
            await asyncio.sleep(_EXIT_PAUSE)
        return False

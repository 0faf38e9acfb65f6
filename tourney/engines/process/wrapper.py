"""Notices that an engine has exited behind a wrapper script that lives on and holds its pipes.

We cannot tell which of a wrapper's children is the engine. So it counts as gone when one that had
written something has exited, and the rest then do no work and give no answer.
"""

import psutil

from tourney import system

_IDLE = 1.0  # seconds


class Wrapped:
    def __init__(self, pid: int) -> None:
        self.children = list(filter(system.has_written, system.process_tree(pid)[1:]))
        self._pid = pid
        self._asked = False
        self._busy_at: float | None = None
        self._work = -1.0

    def answered(self) -> None:
        """A child that has exited by now was not the engine."""
        if self._asked:  # looking after every fast move would cost more than the move
            self.children = list(filter(_alive, self.children))
        self._asked, self._busy_at = False, None

    def gone(self, now: float) -> bool:
        self._asked = True
        if all(map(_alive, self.children)):
            return False
        if self._busy_at is not None and now - self._busy_at < _IDLE:
            return False
        before, self._work = self._work, system.cpu_seconds(system.process_tree(self._pid))
        idle = self._busy_at is not None and self._work == before
        self._busy_at = now
        return idle


def _alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False

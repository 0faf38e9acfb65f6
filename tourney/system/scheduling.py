"""What the system has done to a process: stopped it, or kept it waiting for a CPU."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

from tourney.system.processes import family

_FROM_OUTSIDE = [
    getattr(signal, name)
    for name in ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")
    if hasattr(signal, name)
]


def was_killed(exit_status: int) -> bool:
    """Whether a signal that another program sends ended it, or the program behind a shell."""
    if sys.platform == "win32":  # where the one who ends a process chooses its status
        return exit_status in (signal.SIGTERM, 0xC000013A)
    return -exit_status in _FROM_OUTSIDE or exit_status - 128 in _FROM_OUTSIDE


def was_continued(pid: int) -> bool:
    """Whether a child of ours has been stopped and continued since the last call."""
    with contextlib.suppress(OSError):
        if sys.platform == "linux":
            return os.waitid(os.P_PID, pid, os.WCONTINUED | os.WNOHANG) is not None
    return False


def is_stopped(pid: int) -> bool:
    """Whether it is, or one of its descendants."""
    for process in family(pid):
        with contextlib.suppress(psutil.Error):
            if process.status() == psutil.STATUS_STOPPED:
                return True
    return False


def cpu_waits(pid: int) -> dict[str, float]:
    """The seconds that each thread of it and its descendants has waited to run. Only on Linux."""
    waits = {}
    for thread in _threads(str(pid)):
        with contextlib.suppress(OSError, IndexError, ValueError):
            waits[thread.name] = int((thread / "schedstat").read_text().split()[1]) / 1e9
    return waits


def _threads(pid: str) -> Iterator[Path]:
    """Unlike psutil, this does not read through all of the machine's processes."""
    with contextlib.suppress(OSError):
        for thread in Path("/proc", pid, "task").iterdir():
            yield thread
            with contextlib.suppress(OSError):
                for child in (thread / "children").read_text().split():
                    yield from _threads(child)

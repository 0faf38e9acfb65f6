"""Which CPUs we may use, and keeping processes on some of them."""

import contextlib
import math
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import psutil

from tourney.system.control_groups import control_groups
from tourney.system.processes import process_tree

CAN_PIN = hasattr(psutil.Process, "cpu_affinity")


def usable_cpus() -> list[int]:
    return psutil.Process().cpu_affinity() if CAN_PIN else list(range(os.cpu_count() or 1))


def core_count() -> int:
    """How many CPUs we can keep busy. Part of a CPU does not count, as engines would be paused."""
    return max(1, int(min(len(usable_cpus()), cpu_quota())))


def cpu_quota(root: Path = Path("/")) -> float:
    """The CPUs' worth of time that Linux's control groups allow, as `docker run --cpus` sets it."""
    quota = math.inf
    for folder in control_groups(root, "cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with contextlib.suppress(OSError, ValueError):  # no limit is "max" or -1
                allowed, period = b" ".join((folder / name).read_bytes() for name in names).split()
                if int(allowed) > 0:
                    quota = min(quota, int(allowed) / int(period))
    return quota


def cpus_by_preference() -> list[int]:
    """The usable CPUs, with one thread of each core before any core's second thread."""
    return sorted(usable_cpus(), key=_is_second_thread)


def _is_second_thread(cpu: int) -> bool:
    if sys.platform == "win32":  # which numbers the threads of a core in a row
        return bool(cpu % 2) and psutil.cpu_count(logical=False) != psutil.cpu_count()
    try:
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        return siblings.read_text().replace("-", ",").split(",")[0].strip() != str(cpu)
    except OSError:
        return False


def pin(pid: int, cpus: Sequence[int]) -> None:
    """Keeps every thread of a process and of its descendants on these CPUs."""
    for process in process_tree(pid):
        with contextlib.suppress(psutil.Error, OSError):
            if sys.platform == "linux":  # where affinity belongs to a thread
                for thread in process.threads():
                    os.sched_setaffinity(thread.id, cpus)
            else:
                process.cpu_affinity(list(cpus))


def one_blas_thread() -> None:
    """Call before numpy or scipy is imported, or their threads would take the engines' cores.

    `os.environ` does not change, so engines, which are given a copy of that, are not affected.
    """
    for name in {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"} - os.environ.keys():
        os.putenv(name, "1")

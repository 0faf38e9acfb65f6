"""Looking at processes and at what the system has done to them, and starting Python ones."""

import contextlib
import os
import re
import signal
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil

CAN_COUNT_RUNNABLE = sys.platform == "linux"
_BOOTSTRAP = (
    "import os, runpy, sys; sys.path[:] = sys.argv.pop(1).split(os.pathsep); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)
_GPU_DRIVER = re.compile(
    r"^/dev/(nvidia|kfd|dri/|dxg)|[/\\](libcuda\.so|(nvcuda|nvopencl|amdhip|amdocl|directml)\w*\.dll)",
    re.IGNORECASE,
)
_FROM_OUTSIDE = [
    getattr(signal, name)
    for name in ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")
    if hasattr(signal, name)
]


def python_command(module: str, *args: str) -> list[str]:
    """Runs one of our modules, found as this process finds it, and never the caller's script."""
    path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)  # noqa: PTH100
    return [sys.executable, "-P", "-c", _BOOTSTRAP, path, module, *args]


def process_tree(pid: int) -> list[psutil.Process]:
    """A process and its descendants; none if it has gone."""
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """What they have used, with their children that have ended."""
    total = 0.0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def runnable_threads(processes: Iterable[psutil.Process]) -> int:
    """How many of their threads are running or waiting for a CPU. Needs `CAN_COUNT_RUNNABLE`."""
    count = 0
    for process in processes:
        with contextlib.suppress(OSError):
            for thread in Path(f"/proc/{process.pid}/task").iterdir():
                after_name = (thread / "stat").read_bytes().rpartition(b") ")[2]
                count += after_name.startswith(b"R")
    return count


def mapped_files(process: psutil.Process) -> list[str]:
    """None on macOS, whose GPUs use the main memory anyway."""
    with contextlib.suppress(psutil.Error, OSError, RuntimeError):
        if sys.platform == "linux":  # where psutil would also count every page, in 15 ms
            lines = os.fsdecode(Path(f"/proc/{process.pid}/maps").read_bytes()).splitlines()
            return [line[line.index("/") :] for line in lines if "/" in line]
        if hasattr(process, "memory_maps"):
            return [each.path for each in process.memory_maps()]
    return []


def uses_gpu(process: psutil.Process) -> bool:
    """Whether it has mapped a GPU or its driver."""
    return any(map(_GPU_DRIVER.search, mapped_files(process)))


def has_written(process: psutil.Process) -> bool:
    """False on macOS, which does not say."""
    try:
        return hasattr(process, "io_counters") and process.io_counters().write_count > 0
    except (psutil.Error, OSError):
        return False


def files_being_written() -> set[Path]:
    """Those that any process has open for writing. Only Linux says which they are."""
    files: set[Path] = set()
    for process in psutil.process_iter() if psutil.LINUX else ():
        with contextlib.suppress(psutil.Error, OSError, KeyError):
            files.update(Path(file.path) for file in process.open_files() if file.mode != "r")
    return files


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
    for process in process_tree(pid):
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

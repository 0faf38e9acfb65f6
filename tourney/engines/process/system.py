"""Everything that differs between Linux, macOS and Windows."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import psutil

GAMES_FOLDERS = ("/usr/games", "/usr/local/games")  # Debian's engines are not on root's PATH
STOP_SIGNALS = tuple(
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
)
CAN_PIN = hasattr(psutil.Process, "cpu_affinity")

# A group of its own keeps the terminal's Ctrl-C from a child, whose death would pass for a crash.
OWN_GROUP: dict[str, Any]
if sys.platform == "win32":
    from asyncio.windows_utils import Popen  # its pipes are the kind that the event loop can read

    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    from subprocess import Popen

    OWN_GROUP = {"start_new_session": True}


def spawn(
    argv: Sequence[str], cwd: str, env: Mapping[str, str], output: int
) -> "subprocess.Popen[bytes]":
    pipe = subprocess.PIPE
    return Popen(
        argv, cwd=cwd, env=env, stdin=pipe, stdout=output, stderr=output, bufsize=0, **OWN_GROUP
    )


def allow_many_files() -> None:
    """Each engine takes three pipes, and the usual limit is 256 or 1,024 open files."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 16_384 if hard == resource.RLIM_INFINITY else min(hard, 16_384)
        if 0 <= soft < wanted:
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def family(pid: int) -> list[psutil.Process]:
    """A process and its descendants; none if it has gone."""
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def has_written(process: psutil.Process) -> bool:
    """False on macOS, which does not say."""
    try:
        return hasattr(process, "io_counters") and process.io_counters().write_count > 0
    except psutil.Error:
        return False


def kill_group(pid: int) -> None:
    """Kills a process started in `OWN_GROUP`, and whatever it started."""
    if sys.platform == "win32":
        for process in family(pid):
            with contextlib.suppress(psutil.Error):
                process.kill()
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def usable_cpus() -> list[int]:
    return psutil.Process().cpu_affinity() if CAN_PIN else list(range(os.cpu_count() or 1))


def cpus_by_preference() -> list[int]:
    """The usable CPUs, with one thread of each core before any core's second thread."""

    def sibling_rank(cpu: int) -> int:
        path = f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"
        try:
            with open(path) as file:  # noqa: PTH123
                return int(file.read().replace("-", ",").split(",")[0] != str(cpu))
        except OSError:
            return 0

    return sorted(usable_cpus(), key=sibling_rank)


def pin(pid: int, cpus: Sequence[int]) -> None:
    """Keeps every thread of a process and of its descendants on these CPUs."""
    for process in family(pid):
        with contextlib.suppress(psutil.Error, ProcessLookupError):
            if sys.platform == "linux":  # where affinity belongs to a thread
                for thread in process.threads():
                    os.sched_setaffinity(thread.id, cpus)
            else:
                process.cpu_affinity(list(cpus))

"""Linux and macOS."""

import contextlib
import fcntl
import os
import resource
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, BinaryIO

import psutil

if TYPE_CHECKING:
    import asyncio

from tourney.system.forks import keep_from_forks, no_forks
from tourney.system.processes import process_tree, python_command

MAX_POOL_PROCESSES = sys.maxsize
# For Popen, so that the terminal's Ctrl-C does not reach the child. A session of its own would do
# that too, but Linux shares the CPU out among sessions first, so `nice` would not hold it back.
OWN_GROUP: dict[str, Any] = {"process_group": 0}

_MARK = "TOURNEY_OWNER"
_MODULE = "tourney.system.posix"
_FILES = 16_384
_NICENESS = 10
# A shell does the waiting, in a tenth of the memory that Python would take.
_WATCH = 'while read -r line; do [ "$line" = done ] && exit; last=$line; done; exec "$@" $last'


class ProcessGroups:
    """Children that end with us, even if we are killed, and with them all that they started.

    A watcher reads the list of live groups from a pipe, which closes however its writer ends. A
    process that has left its group, or was started an instant before, is found by a mark in its
    environment.
    """

    def __init__(self) -> None:
        self._mark = os.urandom(16).hex()
        self._groups: set[int] = set()
        self._watcher = _start(
            ["/bin/sh", "-c", _WATCH, "tourney-reaper", *python_command(_MODULE, self._mark)],
            env={name: value for name, value in os.environ.items() if name != _MARK},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def spawn(
        self,
        argv: Sequence[str],
        cwd: str | None,
        env: Mapping[str, str],
        streams: tuple[int, int, int | None],
        inherit: Sequence[int],
    ) -> "subprocess.Popen[bytes]":
        child = _start(
            argv,
            cwd=cwd,
            env={**env, _MARK: self._mark},
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            bufsize=0,
            pass_fds=inherit,
            **OWN_GROUP,  # or Ctrl-C would pass for a crash
        )
        self._groups.add(child.pid)
        self._tell(*self._groups)
        return child

    def kill(self, pid: int) -> None:
        """What has left the group stays until `close`: it may serve other engines too."""
        _kill_group(pid)
        self._groups.discard(pid)
        self._tell(*self._groups)

    def close(self) -> None:
        assert self._watcher.stdin
        _kill_all(self._mark, self._groups)
        self._tell("done")
        self._watcher.stdin.close()
        self._watcher.wait()

    def _tell(self, *words: object) -> None:
        assert self._watcher.stdin
        with contextlib.suppress(OSError, ValueError):  # games can go on without a watcher
            self._watcher.stdin.write(f"{' '.join(map(str, words))}\n".encode())


def _start(argv: Sequence[str], **keywords: Any) -> "subprocess.Popen[bytes]":
    with no_forks:  # Popen also waits for a pipe of its own to close
        child = subprocess.Popen(argv, **keywords)
        keep_from_forks(child.stdin, child.stdout, child.stderr)
    return child


def _kill_group(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def _kill_all(mark: str, groups: Iterable[int]) -> None:
    killed: set[int] = set()
    found = {*groups, *_marked(mark)}
    while found:
        for process in [member for pid in found for member in process_tree(pid)]:
            # The watcher of a child of ours must live, to end that child's own children.
            with contextlib.suppress(psutil.Error):
                if _MODULE not in process.cmdline():
                    process.kill()
        for pid in found:
            _kill_group(pid)
        killed |= found
        found = set(_marked(mark)) - killed  # started while we were looking


def _marked(mark: str) -> Iterator[int]:
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            if psutil.Process(pid).environ().get(_MARK) == mark:
                yield pid


def allow_many_files() -> None:
    """Each engine takes three pipes, and the usual limit is 256 or 1,024 open files."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _FILES if hard == resource.RLIM_INFINITY else min(hard, _FILES)
    if 0 <= soft < wanted:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def catch_console_close() -> None:
    """Nothing to do: a closed terminal sends SIGHUP."""


@contextlib.contextmanager
def interrupts_blocked() -> Iterator[None]:
    """Processes started in here do not get Ctrl-C."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def lower_priority() -> None:
    """On Linux it holds only for threads that are started afterwards."""
    os.nice(max(0, _NICENESS - os.nice(0)))


def shell_command(text: str) -> list[str]:
    """For `ProcessGroups.spawn`, to have the shell run a command of the user's."""
    return ["/bin/sh", "-c", text]


def shell_word(text: str) -> str:
    """Quoted for a user to paste."""
    return shlex.quote(text)


def prepare_streams() -> None:
    """Nothing to do: the locale gives the encoding, and a closed pipe raises BrokenPipeError."""


def new_event_loop() -> "asyncio.AbstractEventLoop":
    import asyncio

    return asyncio.SelectorEventLoop()


def open_for_appending(path: Path) -> BinaryIO:
    """Each write goes whole to the end of the file, whoever else is writing."""
    return path.open("ab", buffering=0)


@contextlib.contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Raises BlockingIOError if it is locked. A file system may be unable to lock a folder."""
    with no_forks:
        descriptor = _Descriptor(os.open(folder, os.O_RDONLY))
        keep_from_forks(descriptor)
    with contextlib.closing(descriptor):
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise
        except OSError:
            pass
        yield


class _Descriptor:
    """For locking what Python's files cannot open, such as a folder."""

    def __init__(self, number: int) -> None:
        self._number, self.closed = number, False

    def fileno(self) -> int:
        return self._number

    def close(self) -> None:
        with no_forks:
            with contextlib.suppress(OSError):
                fcntl.flock(self, fcntl.LOCK_UN)  # closing frees it only if no other process has it
            self.closed = True
            os.close(self._number)


def is_locked(path: Path) -> bool:
    """Whether `lock_folder` or a FileLock holds the path. It needs only to be readable."""
    try:
        with contextlib.closing(_Descriptor(os.open(path, os.O_RDONLY))) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def open_pipe() -> tuple[IO[bytes], IO[bytes]]:
    """The reading and the writing end. An event loop can use each, here or in a child."""
    with no_forks:
        reading, writing = os.pipe()
        ends = os.fdopen(reading, "rb", 0), os.fdopen(writing, "wb", 0)
        keep_from_forks(*ends)
    return ends


def inherited_pipe(number: int, mode: str) -> IO[bytes]:
    os.set_inheritable(number, False)
    return os.fdopen(number, mode, 0)


def is_program(file: Path) -> bool:
    return os.access(file, os.X_OK) and file.suffix not in (".dll", ".so", ".dylib")


def program_names(path: str) -> list[str]:
    """The files that a command may mean."""
    return [path]


def timer_step() -> float:
    """How coarse the event loop's clock is, in seconds. It is measured, as some kernels' is."""
    steps = []
    for _ in range(3):
        before = time.monotonic()
        while (after := time.monotonic()) == before:
            pass
        steps.append(after - before)
    return min(steps)


if __name__ == "__main__":
    _kill_all(sys.argv[1], map(int, sys.argv[2:]))

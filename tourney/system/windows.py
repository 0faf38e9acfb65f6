"""Windows."""

# ruff: noqa: E402
import sys

assert sys.platform == "win32"  # a type checker on another system reads no further

import contextlib
import ctypes
import msvcrt
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from ctypes import wintypes
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import psutil

from tourney.system.pipes import reopened
from tourney.system.windows_quoting import SHELL_FLAGS, command_line
from tourney.system.windows_quoting import shell_word as shell_word

if TYPE_CHECKING:  # only commands that play pay for this slow import
    import asyncio
    from asyncio.windows_utils import PipeHandle

MAX_POOL_PROCESSES = 61  # ProcessPoolExecutor refuses more
OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMIT_INFORMATION = 9
_DIE_ON_UNHANDLED_EXCEPTION = 0x400  # or a crashed engine would wait behind a dialog box
_KILL_ON_JOB_CLOSE = 0x2000
_CTRL_CLOSE_EVENT = 2  # logging off and shutting down have higher numbers
_FILE_APPEND_DATA, _SHARE_ALL, _OPEN_ALWAYS = 0x4, 0x7, 4
_CLOSE_GRACE = 5  # seconds that Windows allows
_PROGRAM_SUFFIXES = (".exe", ".com", ".bat", ".cmd")

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.CreateFileW.restype = wintypes.HANDLE


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set_limits", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory_limits", ctypes.c_size_t * 4),
    )


class ProcessGroups:
    """Children that end with us, even if we are killed, and with them all that they started.

    Each is in a Job Object, whose processes Windows ends when our handle to it closes.
    """

    def __init__(self) -> None:
        self._jobs: dict[int, wintypes.HANDLE] = {}

    def spawn(
        self,
        argv: Sequence[str],
        cwd: str | None,
        env: Mapping[str, str],
        streams: tuple[int, int, int | None],
        inherit: Sequence[int],
    ) -> "subprocess.Popen[bytes]":
        from asyncio.windows_utils import Popen  # with pipes that the event loop can read

        for handle in inherit:
            os.set_handle_inheritable(handle, True)
        # With a hidden console of its own, it gets neither our Ctrl-C nor our console's closing.
        # It is suspended until it is in its job, so that no child of its own can start outside.
        child: Any = Popen(
            command_line(argv, os.environ.get("COMSPEC", "cmd.exe")),
            cwd=cwd,
            env={name.upper(): value for name, value in env.items()},
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            bufsize=0,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": list(inherit)}),
            creationflags=subprocess.CREATE_NO_WINDOW | _CREATE_SUSPENDED,
        )
        try:
            job = self._jobs[child.pid] = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION)
            if not (
                _kernel.SetInformationJobObject(
                    job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
                )
                and _kernel.AssignProcessToJobObject(job, wintypes.HANDLE(child._handle))
            ):
                raise ctypes.WinError(ctypes.get_last_error())
            psutil.Process(child.pid).resume()
        except BaseException:
            child.kill()
            self.kill(child.pid)
            raise
        return child  # type: ignore[no-any-return]

    def kill(self, pid: int) -> None:
        if job := self._jobs.pop(pid, None):
            _kernel.TerminateJobObject(job, 1)
            _kernel.CloseHandle(job)

    def close(self) -> None:
        for pid in list(self._jobs):
            self.kill(pid)


def shell_command(text: str) -> list[str]:
    return [os.environ.get("COMSPEC", "cmd.exe"), *SHELL_FLAGS, text]


def allow_many_files() -> None:
    """Nothing to do: pipes are handles, of which there are millions."""


def _on_console_event(event: int) -> bool:
    if event < _CTRL_CLOSE_EVENT:
        return False
    signal.raise_signal(signal.SIGBREAK)
    time.sleep(_CLOSE_GRACE)  # Windows ends the process as soon as this returns
    return True


_console_handler = ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.DWORD)(_on_console_event)


def catch_console_close() -> None:
    """Turns the closing of the console into SIGBREAK, with time to act on it."""
    _kernel.SetConsoleCtrlHandler(_console_handler, True)


@contextlib.contextmanager
def interrupts_blocked() -> Iterator[None]:
    """Processes started in here do not get Ctrl-C."""
    _kernel.SetConsoleCtrlHandler(None, True)
    try:
        yield
    finally:
        _kernel.SetConsoleCtrlHandler(None, False)


def lower_priority() -> None:
    psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)


def prepare_streams() -> None:
    """Piped output is UTF-8, and raises BrokenPipeError once its reader has gone."""
    sys.stdout, sys.stderr = reopened(sys.stdout), reopened(sys.stderr)


def new_event_loop() -> "asyncio.AbstractEventLoop":
    """Dask and Jupyter make the selector loop the default, and it cannot read pipes."""
    import asyncio

    return asyncio.ProactorEventLoop()


def open_for_appending(path: Path) -> BinaryIO:
    """Each write goes whole to the end of the file. Mode "a" seeks first, which two can race in."""
    handle = wintypes.HANDLE(
        _kernel.CreateFileW(str(path), _FILE_APPEND_DATA, _SHARE_ALL, None, _OPEN_ALWAYS, 0, None)
    )
    if handle.value == wintypes.HANDLE(-1).value:
        raise ctypes.WinError(ctypes.get_last_error())
    return os.fdopen(msvcrt.open_osfhandle(handle.value or 0, os.O_NOINHERIT), "wb", buffering=0)


def lock_folder(folder: Path) -> contextlib.AbstractContextManager[None]:
    """Windows locks only files."""
    return contextlib.nullcontext()


def is_locked(path: Path) -> bool:
    """Whether a FileLock holds the file. It needs only to be readable."""
    try:
        with path.open("rb", buffering=0) as file:
            try:
                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            except PermissionError:
                return True
            msvcrt.locking(file.fileno(), msvcrt.LK_UNLCK, 1)
    except OSError:
        pass
    return False


def open_pipe() -> "tuple[PipeHandle, PipeHandle]":
    """The reading and the writing end. An event loop can use each, here or in a child."""
    from asyncio.windows_utils import PipeHandle, pipe

    # The loop also reads the writing end, to notice when the other end closes.
    reading, writing = pipe(duplex=True, bufsize=1 << 16)
    return PipeHandle(reading), PipeHandle(writing)


def inherited_pipe(number: int, mode: str) -> "PipeHandle":
    from asyncio.windows_utils import PipeHandle

    os.set_handle_inheritable(number, False)
    return PipeHandle(number)


def is_program(file: Path) -> bool:
    """Every file has the permission to be run, so only its suffix tells."""
    return file.suffix.lower() in _PROGRAM_SUFFIXES


def program_names(path: str) -> list[str]:
    """The files that a command may mean."""
    if path.lower().endswith(_PROGRAM_SUFFIXES):
        return [path]
    return [*(path + suffix for suffix in _PROGRAM_SUFFIXES), path]


def timer_step() -> float:
    """How coarse the event loop's timers are, in seconds, whichever clock Python uses."""
    return 1 / 64

"""Sees which files a program and its descendants use. It needs Linux 5.8, and no privilege.

`trace_launcher.py` gives the program a seccomp filter, under which each system call that takes a
path waits until a thread here has noted that path. Other calls, such as reads, are not slowed.
"""

import contextlib
import enum
import os
import platform
import re
import select
import socket
import struct
import sys
import threading
from pathlib import Path
from typing import NamedTuple

from tourney.system.stamps import Stamp, stamp_of


class Use(enum.Enum):
    READ = enum.auto()  # of a folder, its list of files
    RUN = enum.auto()
    LOOK = enum.auto()  # only asked whether it is there, or for its size and times
    UPDATE = enum.auto()  # opened to read and write, which many programs do only to read
    WRITE = enum.auto()


class _Call(NamedTuple):
    """Where a system call has its path, the folder that this starts from, and its flags."""

    use: Use | None  # None if the flags say
    path: int
    folder: int | None = None
    flags: int = 0


_OPEN_AT, _OPEN_AT_2 = _Call(None, 1, 0, 2), 437
_LOOK, _LOOK_AT = _Call(Use.LOOK, 0), _Call(Use.LOOK, 1, 0)
_RUN, _RUN_AT = _Call(Use.RUN, 0), _Call(Use.RUN, 1, 0)
_RENAME_AT = _Call(Use.WRITE, 3, 2)


class _Machine(NamedTuple):
    architecture: int  # as the kernel's audit names it
    seccomp: int
    calls: dict[int, _Call]


_MACHINES = {
    "x86_64": _Machine(
        0xC000003E,
        317,
        {2: _Call(None, 0, None, 1), 257: _OPEN_AT, _OPEN_AT_2: _OPEN_AT, 59: _RUN, 322: _RUN_AT}
        | dict.fromkeys((4, 6, 21), _LOOK)  # stat, lstat, access
        | dict.fromkeys((262, 269, 332, 439), _LOOK_AT)  # fstatat, faccessat, statx, faccessat2
        | {85: _Call(Use.WRITE, 0), 82: _Call(Use.WRITE, 1), 264: _RENAME_AT, 316: _RENAME_AT},
    ),
    "aarch64": _Machine(
        0xC00000B7,
        277,
        {56: _OPEN_AT, _OPEN_AT_2: _OPEN_AT, 221: _RUN, 281: _RUN_AT}
        | dict.fromkeys((79, 48, 291, 439), _LOOK_AT)
        | {38: _RENAME_AT, 276: _RENAME_AT},
    ),
}
_FIRST_KERNEL = (5, 8)
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_NOTICE = struct.Struct("QIIiIQ6Q")
_WORKING_FOLDER = -100
_PATH_ONLY = 0o10000000
_LONGEST_PATH = 4096
_MOST_PATHS = 200_000
_NOT_FILES = ("/proc/", "/sys/", "/dev/")
_POLL = 0.2  # seconds


def _machine() -> _Machine | None:
    kernel = tuple(int(number) for number in re.findall(r"\d+", platform.release())[:2])
    if sys.platform != "linux" or kernel < _FIRST_KERNEL or sys.maxsize < 2**32:
        return None
    return _MACHINES.get(platform.machine())


def _filter(machine: _Machine) -> bytes:
    count = len(machine.calls)
    program = [(_LOAD, 0, 0, 4), (_JUMP_IF_EQUAL, 0, count + 1, machine.architecture)]
    program.append((_LOAD, 0, 0, 0))
    program += [(_JUMP_IF_EQUAL, count - n, 0, call) for n, call in enumerate(machine.calls)]
    program += [(_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _NOTIFY)]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)


def _use_of(flags: int, path: str) -> Use:
    if flags & _PATH_ONLY:
        return Use.LOOK
    if flags & (os.O_WRONLY | os.O_TRUNC | os.O_APPEND):
        return Use.WRITE
    if flags & os.O_CREAT and not stamp_of(path):  # SQLite gives this flag even to read
        return Use.WRITE
    return Use.UPDATE if flags & os.O_RDWR else Use.READ


class Trace:
    """For one start of one program, whose command line must begin with `launcher`.

    Where programs cannot be traced, `launcher` is empty, or else `uses` stays empty.
    """

    def __init__(self) -> None:
        self.launcher: list[str] = []
        self._uses: dict[tuple[str, Use], Stamp | None] = {}
        self._closed = False
        machine = _machine()
        if machine is None:
            return
        address = f"tourney-{os.urandom(16).hex()}"
        try:
            server = socket.create_server(f"\0{address}", family=socket.AF_UNIX)
        except OSError:
            return
        script = str(Path(__file__).with_name("trace_launcher.py"))
        arguments = address, str(machine.seccomp), _filter(machine).hex()
        self.launcher = [sys.executable, "-I", "-S", script, *arguments]
        threading.Thread(
            target=self._serve, args=(server, machine), name="tourney-trace", daemon=True
        ).start()

    def uses(self) -> dict[tuple[str, Use], Stamp | None]:
        """Each absolute path and use so far, with what was at that path just before the first."""
        return self._uses.copy()

    def close(self) -> None:
        """A process that lives on, such as a server for several engines, can still open files."""
        self._closed = True

    def _serve(self, server: socket.socket, machine: _Machine) -> None:
        with server:
            listener = self._receive_listener(server)
        if listener is None:
            return
        try:
            self._answer_calls(listener, machine)
        finally:
            os.close(listener)

    def _receive_listener(self, server: socket.socket) -> int | None:
        server.settimeout(_POLL)
        while not self._closed:
            with contextlib.suppress(OSError), server.accept()[0] as connection:
                peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
                if struct.unpack("iII", peer)[1] == os.geteuid():
                    descriptors = socket.recv_fds(connection, 1, 1)[1]
                    return descriptors[0] if descriptors else None
        return None

    def _answer_calls(self, listener: int, machine: _Machine) -> None:
        import fcntl  # Windows has none

        waiting = select.poll()
        waiting.register(listener, select.POLLIN)
        while waiting.poll()[0][1] & select.POLLIN:  # or else the last process has gone
            notice = bytearray(_NOTICE.size)
            with contextlib.suppress(
                FileNotFoundError, InterruptedError
            ):  # a signal ended the call
                fcntl.ioctl(listener, _RECEIVE, notice)
                serial, thread, _, number, _, _, *arguments = _NOTICE.unpack(notice)
                if not self._closed and len(self._uses) < _MOST_PATHS:
                    with contextlib.suppress(OSError, OverflowError, struct.error):
                        self._note(thread, number, machine.calls[number], arguments)
                fcntl.ioctl(listener, _SEND, struct.pack("QqiI", serial, 0, 0, _CONTINUE))

    def _note(self, thread: int, number: int, call: _Call, arguments: list[int]) -> None:
        memory = os.open(f"/proc/{thread}/mem", os.O_RDONLY)
        try:
            name = os.pread(memory, _LONGEST_PATH, arguments[call.path]).partition(b"\0")[0]
            flags = arguments[call.flags]
            if number == _OPEN_AT_2:
                (flags,) = struct.unpack("Q", os.pread(memory, 8, flags))
        finally:
            os.close(memory)
        path = os.fsdecode(name)
        if path and not path.startswith("/"):
            folder = _WORKING_FOLDER if call.folder is None else arguments[call.folder]
            is_working = folder % 2**32 == _WORKING_FOLDER % 2**32
            link = "cwd" if is_working else f"fd/{folder % 2**32}"
            path = f"{Path(f'/proc/{thread}/{link}').readlink()}/{path}"
        is_file = path.startswith("/dev/shm/") or not path.startswith(_NOT_FILES)
        key = path, call.use or _use_of(flags, path)
        if path and is_file and key not in self._uses:
            self._uses[key] = stamp_of(path)

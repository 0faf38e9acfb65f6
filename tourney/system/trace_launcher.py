"""Becomes a program whose use of files is reported to a `Trace`. Only for Linux.

It is run by its path with `python -I -S`, so it imports nothing of ours. Its arguments are the
trace's address, the number of the system call `seccomp`, a filter in hex, and the program's own.
Where the filter is not allowed, the program runs all the same, and the trace hears nothing.
"""

import contextlib
import ctypes
import os
import signal
import socket
import struct
import sys

_NO_NEW_PRIVILEGES = 38
_SET_MODE_FILTER = 1
_SPEC_ALLOW = 4  # or some kernels would slow the program down, to guard against speculation
_NEW_LISTENER = 8
_INSTRUCTION_BYTES = 8


def _report_to(address: str, seccomp: int, instructions: bytes) -> None:
    libc = ctypes.CDLL(None)
    code = ctypes.create_string_buffer(instructions)
    program = struct.pack("HP", len(instructions) // _INSTRUCTION_BYTES, ctypes.addressof(code))
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(f"\0{address}")
        libc.prctl(*map(ctypes.c_ulong, (_NO_NEW_PRIVILEGES, 1, 0, 0, 0)))
        numbers = seccomp, _SET_MODE_FILTER, _SPEC_ALLOW | _NEW_LISTENER
        listener = libc.syscall(*map(ctypes.c_long, numbers), program)
        if listener >= 0:
            socket.send_fds(connection, [b"."], [listener])
            os.close(listener)


def _first_environment() -> dict[bytes, bytes]:
    """Python may have added a locale to it since."""
    with open("/proc/self/environ", "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
        entries = [entry.partition(b"=") for entry in file.read().split(b"\0")]
    return {name: value for name, _, value in entries if name}


def _main() -> None:
    address, seccomp, instructions, *argv = sys.argv[1:]
    environment = _first_environment()
    for ignored_by_python in ("SIGPIPE", "SIGXFSZ"):
        signal.signal(getattr(signal, ignored_by_python), signal.SIG_DFL)
    with contextlib.suppress(OSError):
        _report_to(address, int(seccomp), bytes.fromhex(instructions))
    os.execve(argv[0], argv, environment)


if __name__ == "__main__":
    _main()

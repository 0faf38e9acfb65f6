"""A watcher process that kills our children when we die, even by SIGKILL.

The watcher reads `+PID` and `-PID` lines from a pipe, which closes however its writer ends. A child
started in the instant before that has no line yet, so children also carry a mark in their
environment, and a `?` line says that one is being started.
"""

import contextlib
import os
import subprocess
import sys
import uuid
from collections.abc import Iterable, Mapping, Sequence

import psutil

from tourney.engines.process import system

_MARK = "TOURNEY_OWNER"


class Reaper:
    def __init__(self, environ: Mapping[str, str] = os.environ) -> None:
        self._environ = environ
        self._mark = uuid.uuid4().hex
        self._watcher = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self._mark],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            **system.OWN_GROUP,
        )

    def spawn(
        self, argv: Sequence[str], cwd: str, env: Mapping[str, str], output: int = subprocess.PIPE
    ) -> "subprocess.Popen[bytes]":
        self._tell("?")
        child = system.spawn(argv, cwd, {**self._environ, **env, _MARK: self._mark}, output)
        self._tell(f"+{child.pid}")
        return child

    def kill(self, child: "subprocess.Popen[bytes]") -> None:
        system.kill_group(child.pid)
        self._tell(f"-{child.pid}")

    def close(self) -> None:
        assert self._watcher.stdin
        self._watcher.stdin.close()
        self._watcher.wait()

    def _tell(self, line: str) -> None:
        assert self._watcher.stdin
        with contextlib.suppress(OSError):  # games can go on without a watcher
            self._watcher.stdin.write(f"{line}\n".encode())


def _watch(lines: Iterable[str], mark: str) -> None:
    groups: set[int] = set()
    line = ""
    for line in lines:
        if line[0] == "+":
            groups.add(int(line[1:]))
        elif line[0] == "-":
            groups.discard(int(line[1:]))
    if line.startswith("?"):
        for process in psutil.process_iter(["environ"]):
            if (process.info["environ"] or {}).get(_MARK) == mark:
                groups.add(process.pid)
    for pid in groups:
        system.kill_group(pid)


if __name__ == "__main__":
    _watch(sys.stdin, sys.argv[1])

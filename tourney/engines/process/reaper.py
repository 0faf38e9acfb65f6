"""Starts child processes, and sees that none outlives us, even if we are killed."""

import os
import subprocess
from collections.abc import Mapping, Sequence

from tourney import system


class Reaper:
    def __init__(self, environ: Mapping[str, str] = os.environ) -> None:
        self.environ = environ
        self._groups = system.ProcessGroups()

    def spawn(
        self, argv: Sequence[str], cwd: str, env: Mapping[str, str], output: int = subprocess.PIPE
    ) -> "subprocess.Popen[bytes]":
        streams = subprocess.PIPE, output, output
        return self._groups.spawn(argv, cwd, {**self.environ, **env}, streams, ())

    def spawn_module(self, module: str, pipes: Sequence[int]) -> "subprocess.Popen[bytes]":
        """Runs a module of ours. It inherits the pipes, whose numbers are its arguments."""
        argv = system.python_command(module, *map(str, pipes))
        streams = subprocess.DEVNULL, subprocess.DEVNULL, None
        return self._groups.spawn(argv, None, self.environ, streams, pipes)

    def kill(self, child: "subprocess.Popen[bytes]") -> None:
        self._groups.kill(child.pid)

    def close(self) -> None:
        self._groups.close()

"""Runs the commands of a build. None outlives it, however it or this process ends."""

import asyncio
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tourney import system
from tourney.builds import git
from tourney.engines.process.child import decode
from tourney.text.safe import excerpt

_FIRST_PAUSE, _LONGEST_PAUSE = 0.002, 0.1  # seconds between looks at a command
_TAIL = 1 << 16  # bytes
_LAST_LINES = 15


class StepFailed(Exception):
    """Says what failed, and how."""


class Steps:
    """Their output is appended to one file. Close it."""

    def __init__(self, output: Path) -> None:
        self._output = output
        self._groups = system.ProcessGroups()

    def close(self) -> None:
        self._groups.close()

    async def run(
        self,
        what: str,
        argv: Sequence[str],
        cwd: Path,
        *,
        env: Mapping[str, str] | None = None,
        stdin: int = subprocess.DEVNULL,
        watch: Callable[[int, float], None] = lambda pid, pause: None,
    ) -> None:
        """`watch` is called after each pause, and may raise StepFailed to end the command."""
        with self._output.open("ab") as file:
            streams = stdin, file.fileno(), file.fileno()
            environment = {**git.environment(), **(env or {})}
            try:
                child = self._groups.spawn(argv, str(cwd), environment, streams, ())
            except OSError as error:
                raise StepFailed(f"{what} could not be started: {error.strerror}") from error
        try:
            pause = _FIRST_PAUSE
            while child.poll() is None:
                watch(child.pid, pause)
                await asyncio.sleep(pause)
                pause = min(1.5 * pause, _LONGEST_PAUSE)
        finally:
            self._groups.kill(child.pid)
            child.wait()
        if child.returncode:
            raise StepFailed(f"{what} ended with status {child.returncode}")


def tail(output: Path) -> str:
    try:
        with output.open("rb") as file:
            file.seek(max(0, output.stat().st_size - _TAIL))
            return decode(file.read(_TAIL))
    except OSError:
        return ""


def last_words(output: Path) -> str:
    """To follow the sentence that says what failed."""
    lines = [line for line in tail(output).splitlines() if line.strip()][-_LAST_LINES:]
    shown = "".join(f"\n    {excerpt(line.rstrip(), 300)}" for line in lines)
    return f"{shown}\nIts whole output is in {output}"

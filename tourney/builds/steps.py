"""Runs the commands of a build. None outlives it, however it or this process ends."""

import asyncio
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from tourney import system
from tourney.builds import git
from tourney.engines.process.child import decode
from tourney.events import Emit, Notice
from tourney.text.phrases import duration
from tourney.text.safe import excerpt

PROGRESS_SECONDS = 15.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.002, 0.1  # seconds between looks at a command
_TAIL = 1 << 16  # bytes
_LAST_LINES = 15


class StepFailed(Exception):
    """Says what failed, and how."""


class Steps:
    """Their output replaces what is in one file. `doing` is for the notices of their progress."""

    def __init__(self, output: Path, doing: str, emit: Emit) -> None:
        self.output, self._doing, self._emit = output, doing, emit

    async def __aenter__(self) -> Self:
        self.output.write_bytes(b"")
        self._groups = system.ProcessGroups()
        self._progress = asyncio.create_task(self._show_progress())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._progress.cancel()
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
        with self.output.open("ab") as file:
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

    async def _show_progress(self) -> None:
        began, pause = time.monotonic(), PROGRESS_SECONDS
        while True:
            await asyncio.sleep(pause)
            pause *= 1.5
            latest = excerpt(tail(self.output).strip().rpartition("\n")[2].strip(), 60)
            so_far = f"still {self._doing} after {duration(time.monotonic() - began)}"
            self._emit(Notice(f"{so_far}: {latest}" if latest else so_far))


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

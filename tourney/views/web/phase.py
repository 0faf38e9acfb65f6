"""Whether a log is being written, found without reading it, and which pages know that yet."""

import contextlib
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from tourney.log import journal
from tourney.log.folder import is_running

_OPEN_FOR = 5.0  # seconds after its last request for which a page counts as open
_one_at_a_time = threading.Lock()  # on Windows, one thread's question looks like a run to another


@dataclass(frozen=True)
class Phase:
    """It changes when a run begins or ends, and when the log is changed outside a run."""

    file: int  # tells a journal from the one that it has replaced
    running: bool
    written: int  # stands for the journals' contents, unless a run is going

    def __str__(self) -> str:
        return f"{self.file}-{'running' if self.running else self.written}"


def phase_of(folder: Path) -> Phase:
    folders = [folder, *sorted(folder.glob("match-*"))]  # a tuning's closing matches
    with _one_at_a_time:
        running = any(map(is_running, folders))
    files = []
    for each in folders:
        with contextlib.suppress(OSError):
            files.append((each / journal.NAME).stat())
    written = 0 if running else sum(file.st_size + file.st_mtime_ns for file in files)
    return Phase(files[0].st_ino if files else 0, running, written)


class OpenPages:
    """The phase that each shows, so that a server can stay until all have seen a run's end."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pages: dict[str, tuple[float, str]] = {}

    def note(self, page: str, shown: str) -> None:
        with self._lock:
            self._pages = self._open() | {page: (time.monotonic(), shown)}

    def await_end(self, folder: Path, patience: float) -> None:
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline and self._any_behind(phase_of(folder)):
            time.sleep(0.05)

    def _any_behind(self, phase: Phase) -> bool:
        return any(phase.running or shown != str(phase) for _, shown in self._open().values())

    def _open(self) -> dict[str, tuple[float, str]]:
        since = time.monotonic() - _OPEN_FOR
        return {page: last for page, last in self._pages.items() if last[0] > since}

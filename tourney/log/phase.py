"""Whether a log is being written, or has changed, found without reading it."""

import contextlib
import threading
from dataclasses import dataclass
from pathlib import Path

from tourney.log import journal
from tourney.log.folder import is_running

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

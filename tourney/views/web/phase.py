"""Which phase of a log the open pages show."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from tourney.log.phase import Phase, phase_of

# Seconds for which a page counts as open: after an answer, and while it waits for one.
_OPEN_FOR, WAITS_FOR = 5.0, 20.0


class OpenPages:
    """The phase that each shows, so that a server can stay until all have seen a run's end."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pages: dict[str, tuple[float, str]] = {}  # until when it is open, and its phase

    def note(self, page: str, shown: str, seconds: float = _OPEN_FOR) -> None:
        with self._lock:
            self._pages = self._open() | {page: (time.monotonic() + seconds, shown)}

    def await_end(self, folder: Path, patience: float) -> None:
        self.await_phase(lambda: phase_of(folder), patience)

    def await_phase(self, phase: Callable[[], Phase], patience: float) -> None:
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline and self._any_behind(phase()):
            time.sleep(0.05)

    def _any_behind(self, phase: Phase) -> bool:
        return any(phase.running or shown != str(phase) for _, shown in self._open().values())

    def _open(self) -> dict[str, tuple[float, str]]:
        now = time.monotonic()
        return {page: last for page, last in self._pages.items() if last[0] > now}

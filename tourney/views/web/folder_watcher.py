"""Keeps the rows of a folder's logs up to date in a thread, and only while a page asks for them."""

import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from tourney.log.phase import Phase, phase_of
from tourney.views.listing import Listing, LogRow, newest_first

FindLogs = Callable[[], Mapping[str, Path]]  # by name

_PATIENCE = 0.5  # seconds for which a page waits for newer rows
_FRESH = 1.0  # seconds
_BUSY_SHARE = 0.03  # of a core, for replaying the logs that are being played


class FolderWatcher:
    def __init__(self, folder: Path, find: FindLogs) -> None:
        self.find, self.listing = find, Listing(folder)
        self._names: list[str] = []
        self._rows: dict[str, LogRow] = {}
        self._lock = threading.Lock()
        self._thread = threading.Thread()
        self._next_look = self._next_replay = 0.0

    def rows(self) -> dict[str, LogRow | None]:
        """None for a log that has not been read yet."""
        with self._lock:
            if not self._thread.is_alive() and time.monotonic() >= self._next_look:
                self._thread = threading.Thread(target=self._look, daemon=True)
                self._thread.start()
            thread = self._thread
        thread.join(_PATIENCE)
        names, known = self._names, self._rows.copy()
        read = newest_first({name: known[name] for name in names if name in known})
        return {**read, **{name: None for name in names if name not in read}}

    def _look(self) -> None:
        logs, is_due, cost = self.find(), time.monotonic() >= self._next_replay, 0.0
        self._names = list(logs)
        for name, log in logs.items():
            began, last = time.thread_time(), self._rows.get(name)
            if not (last and _still_holds(last, log, is_due)):
                self._rows[name] = row = self.listing.row(log)
                cost += (time.thread_time() - began) * row.running
        self.listing.save()
        self._next_look = time.monotonic() + _FRESH
        self._next_replay = max(self._next_replay, time.monotonic() + cost / _BUSY_SHARE)


def phase_of_rows(rows: Mapping[str, LogRow | None]) -> Phase:
    running = any(row is None or row.running for row in rows.values())
    stamps = tuple((name, row and row.stamp) for name, row in rows.items())
    return Phase(0, running, 0 if running else abs(hash(stamps)))


def _still_holds(row: LogRow, log: Path, is_due: bool) -> bool:
    """Also of a damaged log, which would otherwise be read again and again."""
    return row.stamp.endswith(f" {phase_of(log)}") and not (row.running and is_due)

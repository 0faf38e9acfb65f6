"""One thread reads the log as it grows and makes views, so that no request waits for long.

It works only when a request asks, or seldom, so a server that nobody looks at costs nearly nothing.
"""

import logging
import math
import threading
import time
from pathlib import Path

from tourney.errors import TourneyError
from tourney.games.registry import start_position
from tourney.log import journal
from tourney.log.folder import is_running
from tourney.log.game_records import LoggedGame
from tourney.log.records import Void
from tourney.log.session import Session
from tourney.standings.reading import GrowingLog
from tourney.tuning.status import read_tuning
from tourney.views.web.game_index import IndexBuilder
from tourney.views.web.log_view import LogView

_PATIENCE = 0.25  # seconds for which a page waits for a newer view
_FRESH = 1.0  # seconds for which a view needs no renewing
_IDLE = 30.0  # seconds between views that nobody asked for
_BUSY_SHARE, _IDLE_SHARE = 0.03, 0.003  # of a core, where views are slow to make
_SAMPLE_STEP = 1.1  # the margin is sampled whenever the games have grown by this factor
_SAMPLE_SHARE = 0.15  # of the time spent reading, beyond the first second


class LogWatcher:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._builder = _ViewBuilder(folder)
        self._changed = threading.Condition()
        self._result: LogView | TourneyError | None = None
        self._began = -math.inf  # when the reading for that result began
        self._asked = 0.0
        self._cost = 0.0  # seconds of CPU
        self._closed = False
        threading.Thread(target=self._run, daemon=True).start()

    def recent(self) -> LogView | None:
        """None until the log has been read. Raises the error that reading it met."""
        fresh = max(_FRESH, self._cost / _BUSY_SHARE) if self._result else 0.0
        return self._since(time.monotonic() - fresh, _PATIENCE if self._result else 8 * _PATIENCE)

    def current(self, patience: float | None = None) -> LogView | None:
        """With every record written so far, if that is ready in time. None if there is no log."""
        return self._since(time.monotonic(), patience)

    def share_read(self) -> float:
        return self._builder.share_read()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _since(self, moment: float, patience: float | None) -> LogView | None:
        with self._changed:
            if self._began < moment:
                self._asked = max(self._asked, moment)
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._began >= moment or self._closed, patience)
            if isinstance(self._result, TourneyError):
                raise self._result.with_traceback(None)
            return self._result

    def _run(self) -> None:
        while not self._closed:
            began, result = time.monotonic(), self._read()
            with self._changed:
                self._result, self._began, self._cost = result, began, self._builder.cost
                self._changed.notify_all()
                rest = max(_IDLE, self._cost / _IDLE_SHARE)
                self._changed.wait_for(lambda: self._asked > self._began or self._closed, rest)

    def _read(self) -> LogView | TourneyError | None:
        try:
            if self._builder.growing.reader.replaced():
                self._builder = _ViewBuilder(self.folder)
            return self._builder.view()
        except TourneyError as error:
            return error
        except Exception as error:  # requests would otherwise wait for ever
            logging.getLogger(__name__).exception("cannot read the log")
            return TourneyError(f"cannot read the log: {error!r}")


class _ViewBuilder:
    """Reads what a log has gained, and makes the next view from it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.cost = 0.0  # seconds of CPU that the latest standings took
        self.growing, self._index = GrowingLog(folder), IndexBuilder()
        self._sessions: list[tuple[int, Session]] = []
        self._margins: list[tuple[int, float]] = []
        self._latest: LogView | None = None
        self._running = False
        self._offset = 0
        self._usual_start = ""
        self._next_sample = 0.0  # in games
        self._sampling_seconds = 0.0

    def view(self) -> LogView | None:
        """The same object as long as nothing changes. None if the log has no run yet."""
        running = is_running(self._folder)  # asked first, or a run's end record could be missed
        self._read()
        running = running or is_running(self._folder)
        if not self._sessions:
            return None
        is_tuning = self._sessions[-1][1].tuning is not None
        # A tuning's closing match has a log of its own, which grows while this one does not.
        if not self._latest or running != self._running or (is_tuning and running):
            began = time.thread_time()
            growing, folder = self.growing, self._folder
            standings = read_tuning(folder) if is_tuning else growing.standings(running)
            index, sessions = self._index.index(), tuple(self._sessions)
            margins = tuple(self._margins)
            self._latest = LogView(folder, growing.reader, standings, index, sessions, margins)
            self._running, self.cost = running, time.thread_time() - began
        return self._latest

    def share_read(self) -> float:
        try:
            return self._offset / max(1, (self._folder / journal.NAME).stat().st_size)
        except OSError:
            return 0.0

    def _read(self) -> None:
        log = self.growing.log
        for offset, record in self.growing.read():
            self._offset, self._latest = offset, None
            if isinstance(record, LoggedGame):
                self._index.add(record, offset, self._usual_start)
                if log.totals.games >= self._next_sample:
                    self._sample_margin(log.totals.games)
            elif isinstance(record, Session):
                self._sessions.append((offset, record))
                self._usual_start = start_position(record.rules)
            elif isinstance(record, Void):
                self._index.remove(log.void_offsets)
                self._margins, self._next_sample = [], 0  # they stood on those games

    def _sample_margin(self, games: int) -> None:
        self._next_sample = max(games + 2, games * _SAMPLE_STEP)
        began = time.thread_time()
        if self._sampling_seconds < 1 + _SAMPLE_SHARE * began:
            margin = self.growing.builder().conclusion().summary.certified_margin
            if margin is not None:
                self._margins.append((games, margin))
            self._sampling_seconds += time.thread_time() - began

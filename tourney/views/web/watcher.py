"""One thread reads the log as it grows and makes views, so that no request waits for long.

It works only when a request asks, or seldom, so a server that nobody looks at costs nearly nothing.
"""

import logging
import math
import threading
import time
from collections.abc import Callable
from pathlib import Path

from tourney.errors import TourneyError
from tourney.log import journal
from tourney.log.game_records import LoggedGame
from tourney.log.phase import Phase, phase_of
from tourney.log.records import Absent, Void
from tourney.log.session import Session
from tourney.standings.reading import GrowingLog
from tourney.tuning.status import read_tuning
from tourney.views.web.game_index import IndexBuilder
from tourney.views.web.log_view import LogView

_PATIENCE = 0.25  # seconds for which a page waits for a view with more games
_PHASE_PATIENCE = 3.0  # and for a view of a new phase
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
        self._phase: Phase | None = None  # of that result
        # When the latest reading began, and the latest whose result has all that was read.
        # By `monotonic`, a reading just before a request could seem as late as it on Windows.
        self._read_at = self._whole_at = -math.inf
        self._read_asked = self._whole_asked = 0.0  # what requests want those to be
        self._closed = False
        threading.Thread(target=self._run, daemon=True).start()

    def recent(self) -> LogView | None:
        """It may lack a running log's latest games, and is never of an earlier phase.

        None until the log has been read. Raises the error that reading it met.
        """
        now, phase = time.perf_counter(), phase_of(self.folder)

        def is_of_the_phase() -> bool:
            return self._read_at >= now or bool(self._result and self._phase == phase)

        with self._changed:
            if is_of_the_phase():
                self._read_asked = max(self._read_asked, now - _FRESH)
                self._wait(lambda: self._read_at >= now - _FRESH, _PATIENCE)
            else:
                self._read_asked = max(self._read_asked, now)
                self._wait(is_of_the_phase, _PHASE_PATIENCE)
                if not is_of_the_phase():
                    return None
            return self._view()

    def current(self, patience: float | None = None) -> LogView | None:
        """With every record written so far, if that is ready in time. None if there is no log."""
        with self._changed:
            now = self._whole_asked = time.perf_counter()
            self._wait(lambda: self._whole_at >= now, patience)
            return self._view()

    def share_read(self) -> float:
        return self._builder.share_read()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _wait(self, is_ready: Callable[[], bool], patience: float | None) -> None:
        self._changed.notify_all()
        self._changed.wait_for(lambda: is_ready() or self._closed, patience)

    def _view(self) -> LogView | None:
        if isinstance(self._result, TourneyError):
            raise self._result.with_traceback(None)
        return self._result

    def _is_asked(self) -> bool:
        return self._read_asked > self._read_at or self._whole_asked > self._whole_at

    def _run(self) -> None:
        while not self._closed:
            whole, began = self._whole_asked > self._whole_at, time.perf_counter()
            phase = phase_of(self.folder)  # asked first, or a run's end record could be missed
            result = self._read(phase, whole)
            with self._changed:
                self._result, self._phase, self._read_at = result, phase, began
                if whole:
                    self._whole_at = began
                self._changed.notify_all()
                rest = max(_IDLE, self._builder.cost / _IDLE_SHARE)
                self._changed.wait_for(lambda: self._is_asked() or self._closed, rest)

    def _read(self, phase: Phase, whole: bool) -> LogView | TourneyError | None:
        try:
            if self._builder.growing.reader.replaced():
                self._builder = _ViewBuilder(self.folder)
            return self._builder.view(phase, whole)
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
        self._is_behind = False  # whether that lacks records which have been read
        self._made = self._grown = 0.0  # when it was made, and when the log last grew
        self._file = 0  # as in `Phase`
        self._offset = 0
        self._next_sample = 0.0  # in games
        self._sampling_seconds = 0.0

    def view(self, phase: Phase, whole: bool) -> LogView | None:
        """The same object as long as nothing changes. None if the log has no run yet.

        Unless it is to be `whole`, it may lack the latest games.
        """
        self._file = phase.file
        self._read()
        if not self._sessions:
            return None
        is_tuning = self._sessions[-1][1].tuning is not None
        # A tuning's closing match has a log of its own, which grows while this one does not.
        is_behind = self._is_behind or (is_tuning and phase.running)
        is_same = self._latest and self._latest.phase == phase
        if not is_same or (is_behind and (whole or self._is_due())):
            began, growing, folder = time.thread_time(), self.growing, self._folder
            running = phase.running or phase_of(folder).running
            standings = read_tuning(folder) if is_tuning else growing.standings(running)
            index, sessions = self._index.index(), tuple(self._sessions)
            margins = tuple(self._margins)
            self._latest = LogView(
                folder, phase, growing.reader, standings, index, sessions, margins
            )
            self._made, self.cost = time.perf_counter(), time.thread_time() - began
            self._is_behind = False
        return self._latest

    def _is_due(self) -> bool:
        """Views that are slow to make are made seldom, but at once when the games have stopped."""
        log, now = self.growing.log, time.perf_counter()
        has_stopped = now - self._grown > _FRESH + 2 * log.seconds / max(1, log.totals.games)
        return (self._is_behind and has_stopped) or now - self._made > self.cost / _BUSY_SHARE

    def share_read(self) -> float:
        try:
            file = (self._folder / journal.NAME).stat()
        except OSError:
            return 0.0
        is_ours = file.st_ino == self._file and self._offset < file.st_size
        return self._offset / file.st_size if is_ours else 0.0

    def _read(self) -> None:
        log = self.growing.log
        for offset, record in self.growing.read():
            self._offset, self._grown, self._is_behind = offset, time.perf_counter(), True
            if isinstance(record, Session | Absent | Void):
                self._latest = None
            if isinstance(record, LoggedGame):
                self._index.add(record, offset)
                if log.totals.games >= self._next_sample and not log.bisection:
                    self._sample_margin(log.totals.games)
            elif isinstance(record, Session):
                self._sessions.append((offset, record))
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

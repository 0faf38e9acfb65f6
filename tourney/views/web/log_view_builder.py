"""Reads what a log has gained, and makes the next view from it."""

import time
from pathlib import Path

from tourney.games.registry import start_position
from tourney.log import journal
from tourney.log.folder import is_running
from tourney.log.game_records import LoggedGame
from tourney.log.records import Void
from tourney.log.session import Session
from tourney.standings.follower import LogFollower
from tourney.tuning.status import read_tuning
from tourney.views.web.game_index import IndexBuilder
from tourney.views.web.log_view import LogView

_SAMPLE_STEP = 1.1  # the margin is sampled whenever the games have grown by this factor
_SAMPLE_SHARE = 0.15  # of the time spent reading, beyond the first second


class LogViewBuilder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.cost = 0.0  # seconds of CPU that the latest standings took
        self._follower, self._index = LogFollower(folder), IndexBuilder()
        self._sessions: list[tuple[int, Session]] = []
        self._margins: list[tuple[int, float]] = []
        self._latest: LogView | None = None
        self._running = False
        self._offset = 0
        self._usual_start = ""
        self._next_sample = 0.0  # in games
        self._sampling_seconds = 0.0

    def replaced(self) -> bool:
        """Whether the journal is another one, which needs a new builder."""
        return self._follower.replaced()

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
            follower, folder = self._follower, self._folder
            standings = read_tuning(folder) if is_tuning else follower.standings(running)
            index, sessions = self._index.index(), tuple(self._sessions)
            margins = tuple(self._margins)
            self._latest = LogView(folder, follower.reader, standings, index, sessions, margins)
            self._running, self.cost = running, time.thread_time() - began
        return self._latest

    def share_read(self) -> float:
        try:
            return self._offset / max(1, (self._folder / journal.NAME).stat().st_size)
        except OSError:
            return 0.0

    def _read(self) -> None:
        log = self._follower.log
        for offset, record in self._follower.read():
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
            margin = self._follower.builder().conclusion().summary.certified_margin
            if margin is not None:
                self._margins.append((games, margin))
            self._sampling_seconds += time.thread_time() - began

"""Reads a log as it grows, for a view that stays open. It writes nothing."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tourney.log.decoder import Record
from tourney.log.folder import is_running
from tourney.log.game_records import LoggedGame
from tourney.log.journal import JournalReader
from tourney.log.reading import no_log
from tourney.log.records import Void
from tourney.log.session import Session
from tourney.log.state import LogState
from tourney.log.streams import pairing_of
from tourney.log.totals import Pairing
from tourney.standings.builder import StandingsBuilder
from tourney.standings.kinds import Ranked, Tested
from tourney.standings.reading import current_standings


class LogFollower:
    """For one thread at a time. Once `replaced` is true, a new follower must take its place."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.log = folder, LogState()
        self.reader = JournalReader(folder)
        self._builder: StandingsBuilder | None = None
        self._grown: set[Pairing] = set()

    def replaced(self) -> bool:
        """Whether the journal is no longer the one that has been read, as after `--fresh`."""
        return self.reader.replaced()

    def read(self) -> Iterator[tuple[int, Record]]:
        """The records since the last call, with their offsets. `log` keeps step with them."""
        for record in self.log.replay(self.reader):
            if isinstance(record, LoggedGame):
                self._grown.add(pairing_of(record.first, record.second))
            elif isinstance(record, Session | Void):
                self._builder = None
            yield self.reader.offset, record

    def builder(self) -> StandingsBuilder:
        """Up to date with the records read, which must include a session."""
        if self._builder is None:
            self._builder = StandingsBuilder(self.log)
        self._builder.refresh(self._grown)
        self._grown.clear()
        return self._builder

    def standings(self, running: bool | None = None) -> Ranked | Tested:
        """Of the records read so far. `running` is looked up if it is not given."""
        if not self.log.session:
            raise no_log(self.folder)
        running = is_running(self.folder) if running is None else running
        return replace(current_standings(self.log, running, self.builder), folder=self.folder)

"""A log as it stood at one moment. Requests share it, and nothing in it changes."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tourney.errors import DamagedLog
from tourney.games.record import GameRecord
from tourney.games.rules import Rules
from tourney.log.game_records import LoggedGame
from tourney.log.phase import Phase
from tourney.log.reader import JournalReader
from tourney.log.session import Session
from tourney.standings.kinds import LoggedStandings
from tourney.views.report import SHORT_NAME
from tourney.views.short_names import shorten_apart
from tourney.views.web.game_index import GameIndex


class ShortNames(dict[str, str]):
    def __missing__(self, name: str) -> str:
        """A game in progress may have an engine that joined after the view."""
        return name


@dataclass(frozen=True, eq=False)
class LogView:
    folder: Path
    phase: Phase  # just before the log was read
    reader: JournalReader  # which made the index
    standings: LoggedStandings
    index: GameIndex
    sessions: Sequence[tuple[int, Session]]  # each with its offset in the journal
    margins: Sequence[tuple[int, float]]  # games played, and the margin that they certified

    @property
    def rules(self) -> Rules:
        return self.sessions[-1][1].rules

    @property
    def swaps_colours(self) -> bool:
        """If not, each game of a round has its own opening."""
        return not self.sessions[-1][1].conditions.keep_colours

    @cached_property
    def names(self) -> list[str]:
        """The engines in the table, then those that have left."""
        earlier = (name for _, session in self.sessions for name in session.engines)
        latest = self.sessions[-1][1].engines
        return list(dict.fromkeys([*latest, *earlier]))

    @cached_property
    def short(self) -> ShortNames:
        return ShortNames(shorten_apart(self.names, SHORT_NAME))

    def record(self, row: int) -> LoggedGame:
        (record,) = self.reader.games_at([int(self.index["offset"][row])])
        return record

    def game(self, row: int) -> GameRecord:
        record = self.record(row)
        try:
            return record.unpacked(self.session(row))
        except ValueError as error:
            raise DamagedLog(f"the record of game {record.id} is not valid") from error

    def outline(self, row: int) -> tuple[GameRecord, int]:
        """The game without its searches, which are slow to read, and its opening's length."""
        record = self.record(row)
        game = record.unpacked(self.session(row), with_searches=False)
        return game, max(0, record.opening_plies)

    def session(self, row: int) -> Session:
        """The one in which the game was played."""
        place = bisect_right(self.sessions, self.index["offset"][row], key=lambda each: each[0])
        return self.sessions[place - 1][1]

    def other_game(self, row: int) -> GameRecord | None:
        """The other game of its round."""
        (rows,) = self.index.rows_of([int(self.index["round"][row])])
        return next((self.outline(other)[0] for other in rows if other != row), None)

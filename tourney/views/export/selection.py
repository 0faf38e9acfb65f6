"""Which of a log's games to export."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tourney.errors import InputError
from tourney.games.record import GameRecord
from tourney.log.journal import JournalReader, Record
from tourney.log.reading import game_at, no_log, void_offsets
from tourney.log.selection import endings_of, known_ending, require_engines
from tourney.log.session import Session
from tourney.log.state import LogState


@dataclass(frozen=True)
class Filters:
    """A game must pass each filter that is given, by any one of its values."""

    engines: Sequence[str] = ()
    pair: tuple[str, str] | None = None
    endings: Sequence[str] = ()
    ids: Sequence[str] = ()
    lost_by: Sequence[str] = ()


class Selection:
    def __init__(self, folder: Path, filters: Filters) -> None:
        """Raises InputError for a filter that names nothing known, before any game is read."""
        self._folder = folder
        self._engines, self._pair = set(filters.engines), set(filters.pair or ())
        self._endings = {known_ending(word) for word in filters.endings}
        self._ids, self._losers = {id_.strip() for id_ in filters.ids}, set(filters.lost_by)
        if len(self._pair) == 1:
            raise InputError("--pair takes two different engines")
        self._voided = void_offsets(folder)
        self.session = self._check_against_log()
        self.is_one_game = len(self._ids) == 1
        self.players: set[str] = set()  # of the games given out so far

    def games(self, searches: bool) -> Iterator[tuple[GameRecord, str]]:
        """Each game with its tournament's title, in the order in which they finished.

        The searches take most of the time to read, so they can be left out.
        """
        log, reader = LogState(), JournalReader(self._folder)
        for record in log.replay(reader):
            if self._is_counted(record, reader) and self._is_wanted(record):
                assert log.session
                game = game_at(reader, record if searches else record | {"notes": ""}, log)
                self.players.update((game.first, game.second))
                yield game, log.session.title
                if self.is_one_game:
                    return

    def _is_counted(self, record: Record, reader: JournalReader) -> bool:
        return record["type"] == "game" and reader.offset not in self._voided

    def _is_wanted(self, game: Record) -> bool:
        players = {game["first"], game["second"]}
        loser = {0: game["first"], 1: game["second"]}.get(game["score"])
        return (
            (not self._engines or bool(players & self._engines))
            and (not self._pair or players == self._pair)
            and (not self._endings or bool(endings_of(game) & self._endings))
            and (not self._ids or game.get("id") in self._ids)
            and (not self._losers or loser in self._losers)
        )

    def _check_against_log(self) -> Session:
        """Reads only until all that the filters name has been seen: mostly, to the first game."""
        names, missing = self._engines | self._pair | self._losers, set(self._ids)
        log, reader, voided = LogState(), JournalReader(self._folder), set[str]()
        for record in log.replay(reader):
            if self._is_counted(record, reader):
                missing.discard(str(record.get("id")))
            elif record["type"] == "game":
                voided.add(str(record.get("id")))
            if log.totals.games and not missing and names <= log.engines.keys():
                break
        if not log.session:
            raise no_log(self._folder)
        require_engines(names, log)
        if missing:
            raise InputError(*(_no_game(id_, id_ in voided) for id_ in sorted(missing)))
        return log.session


def _no_game(id_: str, is_voided: bool) -> str:
    if is_voided:
        return f"--id: game {id_} was voided, and has not been played again"
    return f"--id: the log has no game {id_!r}; --format csv lists the games with their ids"

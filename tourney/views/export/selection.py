"""Which of a log's games to export."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tourney.errors import InputError
from tourney.games.record import GameRecord
from tourney.log.game_records import LoggedGame
from tourney.log.reading import LoggedGames, known_ending, require_engines
from tourney.log.session import Session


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
        self._games = LoggedGames(folder)
        self._engines, self._pair = set(filters.engines), set(filters.pair or ())
        self._endings = {known_ending(word) for word in filters.endings}
        self._ids, self._losers = {id_.strip() for id_ in filters.ids}, set(filters.lost_by)
        if len(self._pair) == 1:
            raise InputError("--pair takes two different engines")
        self.session = self._check_against_log()
        self.is_one_game = len(self._ids) == 1
        self.names: set[str] = set()  # of the games given out so far

    def games(self, searches: bool) -> Iterator[tuple[GameRecord, str]]:
        """Each game with its tournament's title, in the order in which they finished."""
        for game in self._games:
            if not self._games.is_voided and self._is_wanted(game):
                self.names.update((game.first, game.second))
                yield self._games.unpacked(game, searches), self._games.session.title
                if self.is_one_game:
                    return

    def _is_wanted(self, game: LoggedGame) -> bool:
        names = {game.first, game.second}
        loser = {0.0: game.first, 1.0: game.second}.get(game.score)
        return (
            (not self._engines or bool(names & self._engines))
            and (not self._pair or names == self._pair)
            and (not self._endings or bool(game.endings & self._endings))
            and (not self._ids or game.id in self._ids)
            and (not self._losers or loser in self._losers)
        )

    def _check_against_log(self) -> Session:
        """Reads only until all that the filters name has been seen: mostly, to the first game."""
        names, missing = self._engines | self._pair | self._losers, set(self._ids)
        games, voided = self._games, set[str]()
        for game in games:
            if games.is_voided:
                voided.add(game.id)
            else:
                missing.discard(game.id)
            if not missing and names <= games.log.engines.keys():
                break
        session = games.session
        require_engines(names, games.log)
        if missing:
            raise InputError(*(_no_game(id_, id_ in voided) for id_ in sorted(missing)))
        return session


def _no_game(id_: str, is_voided: bool) -> str:
    if is_voided:
        return f"--id: game {id_} was voided, and has not been played again"
    return f"--id: the log has no game {id_!r}; --format csv lists the games with their ids"

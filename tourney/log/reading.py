"""Reads a log folder. Nothing here starts an engine or changes the journal."""

from collections import deque
from collections.abc import Iterator, Set
from functools import cached_property
from pathlib import Path

from tourney.errors import InputError
from tourney.games.record import GameRecord
from tourney.games.rules import Reason
from tourney.log.game_records import FORFEIT, LoggedGame
from tourney.log.reader import JournalReader
from tourney.log.records import Void
from tourney.log.session import Session
from tourney.log.state import LogState
from tourney.text.phrases import did_you_mean, listed

_ENDINGS = (*(reason.value for reason in Reason), FORFEIT)


def no_log(folder: Path) -> InputError:
    return InputError(f"there is no log in {folder} yet; `tourney run` starts one")


def read_log(folder: Path) -> LogState:
    log = LogState()
    deque(log.replay(JournalReader(folder)), maxlen=0)
    return log


class LoggedGames:
    """All of a log's games, in the order in which they finished. Each iteration starts again.

    `log`, `reader` and the properties keep step with the game that was last given out.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.log, self.reader = LogState(), JournalReader(folder)

    def __iter__(self) -> Iterator[LoggedGame]:
        self.log, self.reader = LogState(), JournalReader(self._folder)
        return (each for each in self.log.replay(self.reader) if isinstance(each, LoggedGame))

    @property
    def session(self) -> Session:
        if not self.log.session:
            raise no_log(self._folder)
        return self.log.session

    @property
    def is_voided(self) -> bool:
        return self.reader.offset in self._void_offsets

    def unpacked(self, game: LoggedGame, with_searches: bool = True) -> GameRecord:
        with self.reader.checking():
            return game.unpacked(self.session, with_searches)

    @cached_property
    def _void_offsets(self) -> set[int]:
        has_voids = any(JournalReader(self._folder).skim(Void))
        return read_log(self._folder).void_offsets if has_voids else set()


def read_games(folder: Path) -> Iterator[GameRecord]:
    """Each game that counts, in the order in which they finished."""
    games = LoggedGames(folder)
    return (games.unpacked(game) for game in games if not games.is_voided)


def known_ending(word: str) -> str:
    """The ending that a user typed, as a game spells it."""
    ending = word.strip().lower().replace("-", "_").replace(" ", "_")
    if ending not in _ENDINGS:
        hint = did_you_mean(ending, _ENDINGS) or f"; the endings are {', '.join(_ENDINGS)}"
        raise InputError(f"--ending: there is no ending {word!r}{hint}")
    return ending


def require_engines(names: Set[str], log: LogState) -> None:
    """Raises InputError for each name that the log has not had."""
    known = f"; its engines are {listed([*map(repr, log.engines)], 12)}"
    problems = [
        f"the log has no engine {name!r}{did_you_mean(name, log.engines) or known}"
        for name in sorted(names - log.engines.keys())
    ]
    if problems:
        raise InputError(*problems)

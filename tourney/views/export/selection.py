"""Which of a log's games to export."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tourney.errors import InputError
from tourney.games.record import GameRecord
from tourney.games.rules import Reason
from tourney.log.journal import JournalReader, Record
from tourney.log.reading import game_at, void_offsets
from tourney.log.records import Session
from tourney.log.state import LogState
from tourney.text.phrases import listed
from tourney.text.suggestions import did_you_mean

_FORFEIT = "forfeit"
_ENDINGS = (*(reason.value for reason in Reason), _FORFEIT)


class Selection:
    """A game must pass each filter that is given, by any one of its values."""

    def __init__(
        self,
        folder: Path,
        engines: Sequence[str],
        pair: tuple[str, str] | None,
        endings: Sequence[str],
    ) -> None:
        """Raises InputError for a filter that names nothing known, before any game is read."""
        self._folder = folder
        self._engines, self._pair = set(engines), set(pair or ())
        self._endings = {_ending(word) for word in endings}
        if len(self._pair) == 1:
            raise InputError("--pair takes two different engines")
        self.session = _read_session(folder, self._engines | self._pair)

    def games(self, move_infos: bool) -> Iterator[tuple[GameRecord, str]]:
        """Each game with its tournament's title, in the order in which they finished.

        The notes on the moves take most of the time to read, so they can be left out.
        """
        log, reader = LogState(), JournalReader(self._folder)
        voided = void_offsets(self._folder)
        for entry in log.replay(reader):
            if entry["type"] == "game" and reader.offset not in voided and self._wanted(entry):
                assert log.session
                game = game_at(reader, entry if move_infos else entry | {"notes": ""}, log)
                yield game, log.session.title

    def _wanted(self, entry: Record) -> bool:
        players = {entry["first"], entry["second"]}
        endings = {entry["reason"], _FORFEIT} if entry.get("forfeit") else {entry["reason"]}
        return (
            (not self._engines or bool(players & self._engines))
            and (not self._pair or players == self._pair)
            and (not self._endings or bool(endings & self._endings))
        )


def _ending(word: str) -> str:
    ending = word.strip().lower().replace("-", "_").replace(" ", "_")
    if ending not in _ENDINGS:
        hint = did_you_mean(ending, _ENDINGS) or f"; the endings are {', '.join(_ENDINGS)}"
        raise InputError(f"--ending: there is no ending {word!r}{hint}")
    return ending


def _read_session(folder: Path, names: set[str]) -> Session:
    """Reads only until the game and these engines are known: mostly, to the first game played."""
    log = LogState()
    for _ in log.replay(JournalReader(folder)):
        if log.totals.games and names <= log.engines.keys():
            break
    if not log.session:
        raise InputError(f"there is no log in {folder} yet; `tourney run` starts one")
    if unknown := sorted(names - log.engines.keys()):
        raise InputError(*(_no_engine(name, log.engines) for name in unknown))
    return log.session


def _no_engine(name: str, known: Iterable[str]) -> str:
    hint = did_you_mean(name, known) or f"; its engines are {listed([*map(repr, known)], 12)}"
    return f"the log has no engine {name!r}{hint}"

"""The endings and engine names by which a command picks games from a log."""

from collections.abc import Set

from tourney.errors import InputError
from tourney.games.rules import Reason
from tourney.log.journal import Record
from tourney.log.state import LogState
from tourney.text.phrases import listed
from tourney.text.suggestions import did_you_mean

_FORFEIT = "forfeit"
_ENDINGS = (*(reason.value for reason in Reason), _FORFEIT)


def known_ending(word: str) -> str:
    """The ending that a user typed, as `endings_of` spells it."""
    ending = word.strip().lower().replace("-", "_").replace(" ", "_")
    if ending not in _ENDINGS:
        hint = did_you_mean(ending, _ENDINGS) or f"; the endings are {', '.join(_ENDINGS)}"
        raise InputError(f"--ending: there is no ending {word!r}{hint}")
    return ending


def endings_of(game: Record) -> set[str]:
    return {game["reason"], _FORFEIT} if game.get("forfeit") else {game["reason"]}


def require_engines(names: Set[str], log: LogState) -> None:
    """Raises InputError for each name that the log has not had."""
    known = f"; its engines are {listed([*map(repr, log.engines)], 12)}"
    problems = [
        f"the log has no engine {name!r}{did_you_mean(name, log.engines) or known}"
        for name in sorted(names - log.engines.keys())
    ]
    if problems:
        raise InputError(*problems)

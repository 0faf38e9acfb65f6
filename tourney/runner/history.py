"""Reads `[ratings] history`, and holds it against the config and against the log's copy of it."""

import difflib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tourney.config.config import Config
from tourney.config.families import matches
from tourney.engines.locate import resolve
from tourney.errors import InputError
from tourney.games.imported import EXTENSIONS
from tourney.log import journal
from tourney.log.history import LoggedHistory
from tourney.log.state import LogState
from tourney.ranking.settings import RankingSettings
from tourney.records.names import plain_form
from tourney.records.reading import Records, Selection, read_records
from tourney.records.sources import find_sources
from tourney.text.files import format_of
from tourney.text.phrases import count, did_you_mean, listed

_MOST_FILES = 1_000_000  # of one glob
_MOST_WARNINGS = 5  # about the files, and as many about names
_CLOSE = 0.75  # the likeness of two names that may be one player's
_LARGEST = journal.MAX_LINE // 5  # numbers that fit in a record


class FoundHistory(NamedTuple):
    history: LoggedHistory | None
    notices: Sequence[str] = ()
    warnings: Sequence[str] = ()


def find_history(config: Config, log: LogState) -> FoundHistory:
    """It has none of the log's own games. If its files have gone, the log's copy stands in."""
    if not config.history:
        dropped = ["ratings.history is no longer set, so its games are left out"]
        return FoundHistory(None, warnings=dropped if log.history else ())
    warnings: list[str] = []
    try:
        history = _read(config, log, warnings.append)
    except _Missing as missing:
        if not (log.history and _was_read_from(config, log)):
            raise InputError(f"{config.path}: ratings.history: {missing}") from None
        history, games = log.history, count(log.history.games, "game")
        warnings = [f"history: {missing}, so the log's copy of its {games} is used"]
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = ["history: `tourney rate` on its files shows more warnings"]
    if log.history and log.history.digest != history.digest:
        warnings.append(_change(log.history, history))
    _check_fixed(config, history)
    size = f"{count(history.games, 'game')} of {count(len(history.players), 'player')}"
    notices = [f"the history has {size}", *_known_newcomers(config, history)]
    close = list(_close_names(config, history))
    notices += (text for name, text in close if name in config.ranking.place)
    warnings += [text for name, text in close if name not in config.ranking.place][:_MOST_WARNINGS]
    return FoundHistory(history, notices, warnings)


class _Missing(Exception):
    """Some of the history's files are not there."""


def _was_read_from(config: Config, log: LogState) -> bool:
    """A pattern that is new, and matches nothing, is a mistake and no move."""
    return log.session is not None and list(config.history) == log.session.ratings.history


def _read(config: Config, log: LogState, warn: Callable[[str], None]) -> LoggedHistory:
    def about_files(text: str) -> None:
        warn(f"history: {text.partition('; --')[0]}")  # such flags are those of `rate`

    own = (config.log / journal.NAME).resolve()
    paths = [path for pattern in config.history for path in _paths(pattern, config.path.parent)]
    paths = [path for path in dict.fromkeys(paths) if path.resolve() != own.parent]
    sources = [file for file in find_sources(paths, about_files) if file.resolve() != own]
    records = read_records(sources, Selection(counted=own if log.session else None), about_files)
    if not records.totals.games:
        raise _Missing("it has no finished game, other than those of this log")
    game = config.conditions.rules.game
    if records.game != game:
        raise InputError(f"{config.path}: ratings.history: its games are not of {game}")
    history = _without_spoiled(records, config.ranking, about_files)
    if not history.games:
        raise _Missing("it has only pairings of a newcomer that forfeits have spoiled")
    if len(history.scores) + len(history.rounds) > _LARGEST:
        raise InputError(f"{config.path}: ratings.history: it has more pairings than a log holds")
    return history


def _without_spoiled(
    records: Records, ranking: RankingSettings, warn: Callable[[str], None]
) -> LoggedHistory:
    """Forfeits that kept a newcomer from its precision must not give it that as history."""
    totals = records.totals
    spoiled = totals.spoiled_pairings() if ranking.forfeits == "doubt" else set()
    spoiled = {names for names in spoiled if not set(names).isdisjoint(ranking.place)}
    for name in ranking.place:
        games = sum(sum(totals.scores.get(names, ())) for names in spoiled if name in names)
        if games:
            warn(f"left out {count(games, 'game')} of {name!r}, from pairings with forfeits")
    return LoggedHistory.of(
        {names: counts for names, counts in totals.scores.items() if names not in spoiled},
        {names: counts for names, counts in records.rounds.items() if names not in spoiled},
    )


def _paths(pattern: str, folder: Path) -> list[Path]:
    """A glob passes over the files that hold no games, as a folder does."""
    named = resolve(folder, pattern)
    if named.exists():
        return [named]
    found = [folder / path for path in matches(pattern, folder, _MOST_FILES)]
    if not pattern.lower().endswith(".toml"):
        found = [path for path in found if _may_hold_games(path)]
    if not found:
        raise _Missing(f"no record file, folder or log matches {pattern!r}")
    # With **, a glob matches both a folder and all that is in it.
    folders = {path for path in found if path.is_dir()}
    return [path for path in found if folders.isdisjoint(path.parents)]


def _may_hold_games(path: Path) -> bool:
    return path.name == journal.NAME or format_of(path) in EXTENSIONS or path.is_dir()


def _change(old: LoggedHistory, new: LoggedHistory) -> str:
    how = f"it had {count(old.games, 'game')}, and has {new.games:,}"
    if old.games == new.games:
        how = f"its {count(new.games, 'game')} have other names or results"
    return f"the history has changed since the last run: {how}. The ratings now use the new one"


def _check_fixed(config: Config, history: LoggedHistory) -> None:
    known = {*history.players, *(spec.name for spec in config.engines)}
    problems = [
        f"{config.path}: ratings: {name!r} has a fixed rating, and is neither an engine nor in the "
        f"history{did_you_mean(name, known)}"
        for name in config.ratings.anchors
        if name not in known
    ]
    if problems:
        raise InputError(*problems)


def _known_newcomers(config: Config, history: LoggedHistory) -> Iterator[str]:
    known = [repr(name) for name in config.ranking.place if name in history.players]
    if known:
        yield (
            f"the history already has games of {listed(known)}, and they count. If they were "
            "played by another version, give this one a name of its own"
        )


def _close_names(config: Config, history: LoggedHistory) -> Iterator[tuple[str, str]]:
    """Each engine that is not in the history, if a player that is not installed has a like name."""
    installed, players = [spec.name for spec in config.engines], set(history.players)
    others = {plain_form(name): name for name in sorted(players.difference(installed))}
    for name in installed:
        if name in players:
            continue
        plain = plain_form(name)
        # A list's names often add a version, a word size or a number of threads.
        longer = [other for other in others if len(plain) > 3 and other.startswith(plain)]
        for other in (difflib.get_close_matches(plain, others, 1, _CLOSE) or longer)[:1]:
            text = f"engine {name!r} is not in the history, but {others[other]!r} is"
            yield name, f"{text}. If they are the same, give the engine that name"

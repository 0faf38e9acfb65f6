"""Running a config and reading a log, from Python."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

from tourney.api.background import BackgroundRun
from tourney.api.results import Entry, Game, Ranking
from tourney.config.loading import ConfigSource
from tourney.config.toml_file import log_of, normalized
from tourney.errors import InputError
from tourney.log import reading
from tourney.ranking.goal import State
from tourney.runner.progress import Sink
from tourney.runner.run import Execute, run_ranking
from tourney.runner.setup import RunOptions
from tourney.standings.bisected import Bisected
from tourney.standings.kinds import Standings
from tourney.standings.reading import read_standings
from tourney.tools.target import find_log
from tourney.tuning.status import is_tuning
from tourney.views import wording
from tourney.views.json_output import as_json

ConfigLike = str | PathLike[str] | Mapping[str, Any]
Setting = str | float | PathLike[str] | list[str]

_POLL = 0.05
_DICT_NAME = "config"  # stands for a dict in messages, and names its default log folder


def run(
    config: ConfigLike,
    *,
    fresh: bool = False,
    follow: bool = False,
    keep_going: bool = False,
    progress: Callable[[Ranking[str]], object] | None = None,
    cancel: threading.Event | None = None,
    **settings: Setting,
) -> Ranking[str]:
    """Starts or continues a tournament, as `tourney run` does.

    `config` is a file, or a dict with the same keys. `settings` override `concurrency`,
    `max_loaded`, `log` and the keys of `[ranking]`, such as `forfeits="count"`. `progress` is
    called in this thread with the standings, about once a second. Setting `cancel` ends the run
    with the state "interrupted".
    Warnings go to the logger "tourney". Raises TourneyError for bad input or a fault.
    """
    if inspect.iscoroutinefunction(progress):
        raise InputError("progress is async, which needs `await tourney.run_async(...)`")
    background = _start(config, fresh, follow, keep_going, settings)
    try:
        while not background.wait(_POLL):
            standings = background.news(cancel)
            if progress and standings:
                progress(_ranking(standings))
    finally:
        background.close()
    return _final_ranking(background)


async def run_async(
    config: ConfigLike,
    *,
    fresh: bool = False,
    follow: bool = False,
    keep_going: bool = False,
    progress: Callable[[Ranking[str]], object] | None = None,
    cancel: threading.Event | asyncio.Event | None = None,
    **settings: Setting,
) -> Ranking[str]:
    """`run`, for a caller in an event loop. `progress` may be async.

    Cancelling the task stops the games and closes the log before CancelledError is raised.
    """
    background = _start(config, fresh, follow, keep_going, settings)
    try:
        while not background.wait(0):
            await asyncio.sleep(_POLL)
            standings = background.news(cancel)
            if progress and standings:
                answer = progress(await asyncio.to_thread(_ranking, standings))
                if inspect.isawaitable(answer):
                    await answer
    finally:
        background.stop()
        await asyncio.to_thread(background.close)
    return await asyncio.to_thread(_final_ranking, background)


def read(target: ConfigLike) -> Ranking[str]:
    """The standings of a config's log or of a log folder, also while it is running."""
    folder = _log_of(target)
    standings = None if is_tuning(folder) else read_standings(folder)
    if not standings or isinstance(standings, Bisected):
        kind = "a bisection" if standings else "a tuning"
        raise InputError(f"{folder} holds {kind}, which has no ranking; see `tourney status`")
    return _ranking(standings)


def read_games(target: ConfigLike) -> Iterator[Game]:
    """The log's games, one at a time, in the order in which they finished."""
    return (
        Game(g.id, g.first, g.second, g.start, g.moves, g.score, g.reason.value)
        for g in reading.read_games(_log_of(target))
    )


def _source(config: ConfigLike) -> ConfigSource:
    """Its path is absolute, since the caller may change its working folder during a run."""
    if isinstance(config, Mapping):
        return ConfigSource(Path(_DICT_NAME).absolute(), config)
    if not isinstance(config, str | PathLike):
        raise InputError(f"a config is a path or a dict, not {config!r:.60}")
    return ConfigSource(Path(config).absolute())


def _log_of(target: ConfigLike) -> Path:
    source = _source(target)
    if source.table is None:
        return find_log(source.path)
    return log_of(source.path, normalized(source.table, source.path).get("log"))


def _start(
    config: ConfigLike, fresh: bool, follow: bool, keep_going: bool, settings: Mapping[str, Setting]
) -> BackgroundRun:
    overrides = dict(settings)
    log = overrides.get("log")
    if isinstance(log, str | PathLike):
        overrides["log"] = str(Path(log).absolute())
    source = _source(config)
    options = RunOptions(overrides, fresh, follow=follow, keep_going=keep_going)

    def work(events: Sink, execute: Execute) -> Standings:
        try:
            standings, fault = run_ranking(source, options, events, execute)
        except InputError as error:
            if source.table is None or str(source.path) not in str(error):
                raise
            named = (text.replace(f"{source.path}: ", f"{_DICT_NAME}: ") for text in error.problems)
            raise InputError(*named) from None
        if fault:
            raise fault
        return standings

    return BackgroundRun(work)


def _final_ranking(background: BackgroundRun) -> Ranking[str]:
    standings = background.result.result()
    return _ranking(standings) if standings else Ranking(State.INTERRUPTED.value, 0, (), 0, 0)


def _ranking(standings: Standings) -> Ranking[str]:
    data = as_json(standings)
    shared = [field.name for field in fields(Entry) if field.name != "item"]
    return Ranking(
        state=data["state"],
        games=data["games"],
        entries=tuple(Entry(e["name"], *(e[key] for key in shared)) for e in data["engines"]),
        settled_pairs=data["settled_pairs"],
        total_pairs=data["total_pairs"],
        decision=data.get("sprt", {}).get("decision"),
        assume=data["assume"],
        certified_margin=data["certified_margin"],
        games_needed=data["games_needed"],
        warnings=tuple(data["warnings"]),
        sprt=data.get("sprt"),
        verdict=wording.verdict(standings),
    )

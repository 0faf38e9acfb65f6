"""Running a config and reading a log, from Python."""

import logging
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from tourney.api.loops import refuse_running_loop
from tourney.api.results import Entry, Game, Ranking
from tourney.log import reading
from tourney.runner.run import Options, run_tournament
from tourney.standings.builder import read_standings
from tourney.standings.table import Standings, State
from tourney.tools.target import find_log
from tourney.views.json_output import as_json


def run(
    config: str | PathLike[str], *, fresh: bool = False, **settings: str | float
) -> Ranking[str]:
    """Starts or continues a tournament, as `tourney run` does.

    `settings` override `concurrency` and the keys of `[ranking]`. Warnings go to the logger
    "tourney". Raises TourneyError for bad input or a fault.
    """
    refuse_running_loop("use await asyncio.to_thread(tourney.run, ...)")
    options = Options(settings, fresh, notify=logging.getLogger("tourney").warning)
    standings, _ = run_tournament(Path(config), options)
    if standings.state is State.INTERRUPTED:
        raise KeyboardInterrupt
    return _ranking(standings)


def read(target: str | PathLike[str]) -> Ranking[str]:
    """The standings of a config file's log or of a log folder, also while it is running."""
    return _ranking(read_standings(find_log(Path(target))))


def read_games(target: str | PathLike[str]) -> Iterator[Game]:
    """The log's games, one at a time, in the order in which they finished."""
    return (
        Game(g.id, g.first, g.second, g.start, g.moves, g.score, g.reason.value)
        for g in reading.read_games(find_log(Path(target)))
    )


def _ranking(standings: Standings) -> Ranking[str]:
    data = as_json(standings)
    entries = tuple(
        Entry(e["name"], e["rank_best"], e["rank_worst"], e["elo"], e["games"], e["forfeits"])
        for e in data["engines"]
    )
    decision = standings.decision
    return Ranking(
        data["state"], data["games"], entries, data["settled_pairs"], data["total_pairs"], decision
    )

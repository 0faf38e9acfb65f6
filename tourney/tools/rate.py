"""Standings for games that another runner played. They are estimates, with no certificate."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tourney.errors import InputError
from tourney.games.imported import read_results
from tourney.log.totals import GameTotals
from tourney.ranking.settings import RatingSettings
from tourney.standings.table import Standings, State, tabulate
from tourney.text.suggestions import did_you_mean

MAX_PLAYERS = 5000
_SUFFIXES = (".pgn", ".csa", ".kif", ".kifu")


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from sorted(file for file in path.rglob("*") if file.suffix.lower() in _SUFFIXES)
        else:
            yield path


def rate(
    paths: Sequence[Path], settings: RatingSettings, notify: Callable[[str], None]
) -> Standings:
    totals = GameTotals()
    games: set[str] = set()
    players: set[str] = set()
    left_out = 0
    for path in _files(paths):
        for result in read_results(path):
            if result.score is None or result.first == result.second:
                left_out += 1
                continue
            totals.add(result.first, result.second, result.score, result.ending)
            games.add(result.game)
            players.update((result.first, result.second))
            if len(games) > 1:
                raise InputError(f"{path}: chess and shogi games cannot be rated together")
            if len(players) > MAX_PLAYERS:
                raise InputError(f"{path}: more than the limit of {MAX_PLAYERS:,} players")
    if not totals.games:
        raise InputError("found no finished game between two different players")
    if left_out:
        notify(f"left out {left_out:,} unfinished or self-play games")
    names = tuple(sorted(players))
    if settings.anchor and settings.anchor not in players:
        hint = did_you_mean(settings.anchor, names)
        raise InputError(f"the anchor {settings.anchor!r} played none of these games{hint}")
    rows, scores, ratings = tabulate(totals, names, settings)
    title = paths[0].name + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
    return Standings(
        State.ESTIMATED,
        title,
        totals.games,
        names,
        rows,
        scores,
        ratings,
        settings.anchor,
        dict(totals.endings),
    )

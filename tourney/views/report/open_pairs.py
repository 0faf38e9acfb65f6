"""The pairs that the goal still needs."""

import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from tourney.ranking.goal import State, pair_of
from tourney.standings.table import Row, Standings
from tourney.views import cells

_MOST_DETAILED = 500  # pairs


@dataclass(frozen=True)
class OpenPair:
    upper: Row
    lower: Row
    rounds: int
    lead: str  # the upper's, in estimated Elo
    bound: str  # the most by which it is certified not to be weaker


@dataclass(frozen=True)
class OpenPairs:
    count: int
    detailed: list[OpenPair]
    # Instead, if there are too many: each engine's place, and those below it that are open.
    by_place: list[tuple[int, Row, str]]


def open_pairs(standings: Standings) -> OpenPairs | None:
    if not cells.has_ranks(standings) or standings.state is State.CERTIFIED:
        return None
    assert standings.proof
    rows, order = standings.rows, [row.index for row in standings.rows]
    is_open = standings.proof.summary.open[np.ix_(order, order)]
    if not (total := int(is_open.sum())):
        return None
    if total <= _MOST_DETAILED:
        pairs = [_describe(standings, rows[i], rows[j]) for i, j in np.argwhere(is_open).tolist()]
        return OpenPairs(total, pairs, [])
    by_place = [
        (place + 1, row, _ranges((np.flatnonzero(is_open[place]) + 1).tolist()))
        for place, row in enumerate(rows)
        if is_open[place].any()
    ]
    return OpenPairs(total, [], by_place)


def _describe(standings: Standings, upper: Row, lower: Row) -> OpenPair:
    assert standings.proof
    rounds = len(standings.proof.streams.get(pair_of(upper.index, lower.index), b""))
    is_known = upper.games and lower.games and cells.linked(standings, upper, lower)
    lead = f"{round(upper.elo - lower.elo):+}".replace("-", "−") if is_known else "?"
    bound = float(standings.proof.summary.bounds[upper.index, lower.index])
    certified = f"{math.ceil(bound):,} Elo" if math.isfinite(bound) else "no bound yet"
    return OpenPair(upper, lower, rounds, lead, certified)


def _ranges(numbers: list[int]) -> str:
    """Such as "2–5, 9"."""
    steps = groupby(enumerate(numbers), lambda each: each[1] - each[0])
    runs = [[number for _, number in run] for _, run in steps]
    return ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)

"""What a ranking's verdict does and does not cover, and the pairs that its goal still needs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tourney.ranking.goal import State
from tourney.standings.ranked import Ranked
from tourney.standings.table import Row
from tourney.text.phrases import count, listed
from tourney.views import cells
from tourney.views.formatting import confidence
from tourney.views.short_names import shorten_apart
from tourney.views.wording.assumptions import ASSUMPTIONS

_NAME = 40
_MOST_DETAILED = 500  # pairs


def proved(ranked: Ranked) -> Iterator[str]:
    summary, goal = ranked.summary, ranked.goal
    margin = ranked.certified_margin
    if margin is None and not summary.settled_pairs and not summary.direct.any():
        yield "Nothing yet: no pair has enough evidence."
        return
    if margin:
        top = goal.places(len(ranked.rows))
        which = "No engine" if top == len(ranked.rows) else f"No engine in the top {top}"
        yield f"{which} is more than {margin:g} Elo weaker than one listed below it."
    near = int(ranked.by_margin.sum())
    stronger = summary.settled_pairs - near

    def share(pairs: int) -> str:
        total = summary.total_pairs
        return "every pair" if pairs == total else f"{pairs:,} of the {total:,} pairs"

    if stronger:
        yield f"In {share(stronger)}, the engine listed higher is the stronger."
    if near:
        which = f"{near:,} more" if stronger else share(near)
        yield f"In {which}, the engine listed higher is at most {goal.margin:g} Elo weaker."
    fixed = [row for row in ranked.rows if row.rank_best == row.rank_worst]
    if len(fixed) == len(ranked.rows):
        yield "Every engine has exactly the rank shown."
    elif stronger and not summary.cycles:
        short = shorten_apart(ranked.names, _NAME)
        places = listed([f"{short[row.name]} ({row.rank_best})" for row in fixed], 4)
        yield "Every engine's rank is in its range." + (f" Exact: {places}." if fixed else "")
    condition = ASSUMPTIONS[goal.assume].condition
    yield (
        f"All of this holds at once with at least {confidence(ranked.error)} confidence, "
        f"however often anyone looked and whenever the run stopped{condition}."
    )


def unproved(ranked: Ranked) -> Iterator[str]:
    summary = ranked.summary
    unsettled = summary.total_pairs - summary.settled_pairs
    if unsettled:
        short = shorten_apart(ranked.names, _NAME)
        neighbours = [
            f"{short[upper.name]} v {short[lower.name]}"
            for upper, lower in pairwise(ranked.rows)
            if not summary.settled[upper.index, lower.index]
        ]
        lead = ":" if len(neighbours[:2]) == unsettled else ", such as"
        examples = f"{lead} {listed(neighbours[:2])}" if neighbours else ""
        yield f"The order of {count(unsettled, 'pair')}{examples}."
    near = int(ranked.by_margin.sum())
    if near:
        yield f"Which engine is the stronger, in {count(near, 'pair')} settled by the margin."
    yield "The Elo figures and likelihoods of superiority. They are a model's estimates."
    yield "Strength under other limits, openings or options."
    yield "That no two engines are exactly equal: “stronger” strictly means “not weaker”."
    yield ASSUMPTIONS[ranked.goal.assume].explanation(ranked)


@dataclass(frozen=True)
class OpenPair:
    upper: Row
    lower: Row
    rounds: str
    lead: str  # the upper's, in estimated Elo
    bound: str  # the most by which it is certified not to be weaker


@dataclass(frozen=True)
class OpenPairs:
    count: int
    detailed: list[OpenPair]
    # For print, and if there are too many: each engine's place, and the open ones below it.
    by_place: list[tuple[int, Row, str]]


def open_pairs(ranked: Ranked) -> OpenPairs | None:
    rows, order = ranked.rows, [row.index for row in ranked.rows]
    is_open = ranked.summary.open[np.ix_(order, order)]
    total = int(is_open.sum())
    if not total or ranked.state_so_far is State.CERTIFIED:
        return None
    places = np.argwhere(is_open).tolist() if total <= _MOST_DETAILED else []
    pairs = [_describe(ranked, rows[i], rows[j]) for i, j in places]
    by_place = [
        (place + 1, row, cells.ranges((np.flatnonzero(is_open[place]) + 1).tolist()))
        for place, row in enumerate(rows)
        if is_open[place].any()
    ]
    return OpenPairs(total, pairs, by_place)


def _describe(ranked: Ranked, upper: Row, lower: Row) -> OpenPair:
    rounds = cells.evidence_rounds(ranked, upper, lower)
    is_known = upper.games and lower.games and ranked.ratings.linked(upper.index, lower.index)
    lead = f"{round(upper.elo - lower.elo):+}".replace("-", "−") if is_known else "?"
    bound = float(ranked.summary.bounds[upper.index, lower.index])
    certified = f"{math.ceil(bound):,} Elo" if math.isfinite(bound) else "no bound yet"
    return OpenPair(upper, lower, rounds, lead, certified)

"""Pictures of a ranking's certificate: who is proved to beat whom, and how the evidence grew."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tourney.ranking import graphs
from tourney.ranking.evidence.betting import UNSTAKED, trace
from tourney.ranking.goal import Pair, pair_of
from tourney.ranking.results import credits_of
from tourney.standings.ranked import Ranked
from tourney.standings.table import Row
from tourney.views import cells
from tourney.views.report.plots import polyline, ticks

_STEP = 32
_WIDEST = 116
_MOST_ARCS = 400  # of one kind
_PAIRS = 6
_POINTS = 90
_LEFT, _RIGHT, _BOTTOM = 4.0, 296.0, 128.0  # in the template's view box
_FLOOR, _CEILING = -0.4, 1.45  # in thresholds; a curve may leave the frame


@dataclass(frozen=True)
class Node:
    name: str
    y: int
    arcs: list[tuple[str, str]]  # those that leave it: each one's kind and SVG path


@dataclass(frozen=True)
class Diagram:
    spine: int  # the x of the dots
    height: int
    nodes: list[Node]
    kinds: list[str]  # of the arcs that there are
    left_out: int


def diagram(ranked: Ranked, rows: Sequence[Row]) -> Diagram:
    """A column of engines stays readable with 50 on a phone, where a layered graph would not."""
    summary = ranked.summary
    shown = np.ix_(*[[row.index for row in rows]] * 2)
    paths = graphs.closure(summary.direct)
    on_cycle, cyclic = paths.diagonal(), summary.direct & paths.T
    # An arc that a chain of others implies is left out, but nothing follows through a cycle.
    steps = summary.stronger.astype(np.float32)
    implied = (steps * ~on_cycle) @ steps > 0
    kinds = {
        "near": ranked.by_margin,
        "beats": summary.direct & ~implied & ~cyclic,
        "cycle": cyclic,
    }
    pairs = {
        kind: sorted(np.argwhere(edges[shown]).tolist(), key=lambda ends: abs(ends[0] - ends[1]))
        for kind, edges in kinds.items()
    }
    longest = max((abs(i - j) for each in pairs.values() for i, j in each[:_MOST_ARCS]), default=1)
    reach = min(_WIDEST, 12 + 22 * longest)
    spine = reach + 4

    def arc(start: int, end: int) -> str:
        bulge = 26 + (reach - 26) * (abs(start - end) - 1) / max(1, longest - 1)
        down = 1 if start < end else -1
        x, y1, y2 = spine - 6, _y(start) + 3 * down, _y(end) - 3 * down
        control = round(x - (bulge - 6) * 4 / 3)
        return f"M{x} {y1}C{control} {y1} {control} {y2} {x} {y2}"

    nodes = [Node(row.name, _y(place), []) for place, row in enumerate(rows)]
    for kind, each in pairs.items():
        for start, end in each[:_MOST_ARCS]:
            nodes[start].arcs.append((kind, arc(start, end)))
    return Diagram(
        spine,
        len(rows) * _STEP,
        nodes,
        [kind for kind, each in pairs.items() if each],
        sum(max(0, len(each) - _MOST_ARCS) for each in pairs.values()),
    )


def _y(place: int) -> int:
    return place * _STEP + _STEP // 2


@dataclass(frozen=True)
class Chart:
    upper: str
    lower: str
    caption: str
    lines: dict[str, str]  # SVG points, by kind
    zero: float  # its y
    threshold: float
    ticks: list[tuple[float, int]]  # each with its x


def closest_pairs(ranked: Ranked) -> list[Chart]:
    """Close pairs take the most rounds. Among pairs with about as many, the Elo gap decides."""
    streams, elo = ranked.streams, ranked.ratings.elo
    place = {row.index: n for n, row in enumerate(ranked.rows)}

    def closeness(pair: Pair) -> tuple[int, float]:
        return -round(math.log2(len(streams[pair]))), abs(elo[pair[0]] - elo[pair[1]])

    closest = sorted(streams, key=closeness)[: min(_PAIRS, len(place) - 1)]
    chosen = sorted(pair_of(place[i], place[j]) for i, j in closest)
    return [_pair_chart(ranked, ranked.rows[i], ranked.rows[j]) for i, j in chosen]


def _pair_chart(ranked: Ranked, upper: Row, lower: Row) -> Chart:
    summary, margin = ranked.summary, ranked.goal.margin
    i, j = upper.index, lower.index
    results = credits_of(ranked.streams[pair_of(i, j)])[i > j]
    allowances = {"near": margin, "beats": 0.0} if margin else {"beats": 0.0}
    staked = ranked.staked.get((i, j), UNSTAKED)
    curves = {
        kind: trace(results, allowance, _POINTS, staked) for kind, allowance in allowances.items()
    }
    if summary.direct[j, i]:
        state = "proved the other way round"
    elif summary.stronger[i, j]:
        state = "proved stronger" if summary.direct[i, j] else "proved through other engines"
    else:
        state = f"at most {margin:g} Elo weaker" if summary.settled[i, j] else "not settled"
    used = cells.evidence_rounds(ranked, upper, lower)
    caption = f"{used} {'round' if used == '1' else 'rounds'}, {state}"
    length = max(1, *(int(rounds[-1]) for rounds, _ in curves.values()))

    def x(rounds: int) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * rounds / length, 1)

    def y(value: float) -> float:
        return round(_BOTTOM * (_CEILING - value / ranked.threshold) / (_CEILING - _FLOOR), 1)

    lines = {
        kind: polyline(zip(map(x, rounds.tolist()), map(y, values.tolist()), strict=True))
        for kind, (rounds, values) in curves.items()
    }
    marks = [(x(n), n) for n in ticks(0, length, 5) if x(n) < _RIGHT - 18]
    return Chart(upper.name, lower.name, caption, lines, y(0), y(ranked.threshold), marks)

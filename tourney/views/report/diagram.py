"""Who is proved to beat whom: the engines in a column, joined by arcs.

A column stays readable with 50 engines on a phone, where a layered graph would not.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tourney.ranking import graphs
from tourney.standings.ranked import Ranked
from tourney.standings.table import Row

_STEP = 32
_WIDEST = 116
_MOST_ARCS = 400  # of one kind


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


def draw(ranked: Ranked, rows: Sequence[Row]) -> Diagram:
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

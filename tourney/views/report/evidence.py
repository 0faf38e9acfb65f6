"""Evidence against rounds played, as line charts of a fixed number of points."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tourney.ranking.evidence.betting import trace
from tourney.ranking.goal import Pair, pair_of
from tourney.ranking.results import credits_of
from tourney.standings.ranked import Ranked
from tourney.standings.table import Row
from tourney.text.phrases import count
from tourney.views.report.plots import ticks

_PAIRS = 6
_POINTS = 90
_LEFT, _RIGHT, _BOTTOM = 4.0, 296.0, 128.0  # in the template's view box
_FLOOR, _CEILING = -0.4, 1.45  # in thresholds; a curve may leave the frame

Curve = tuple[Sequence[int], Sequence[float]]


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
    curves: dict[str, Curve] = {}
    allowances = {"near": margin, "beats": 0.0} if margin else {"beats": 0.0}
    for kind, allowance in allowances.items():
        rounds, values = trace(results, allowance, _POINTS)
        curves[kind] = rounds.tolist(), values.tolist()
    if summary.direct[j, i]:
        state = "proved the other way round"
    elif summary.stronger[i, j]:
        state = "proved stronger" if summary.direct[i, j] else "proved through other engines"
    else:
        state = f"at most {margin:g} Elo weaker" if summary.settled[i, j] else "not settled"
    caption = f"{count(len(results), 'round')}, {state}"
    return _chart(upper.name, lower.name, caption, curves, ranked.threshold)


def _chart(
    upper: str, lower: str, caption: str, curves: Mapping[str, Curve], threshold: float
) -> Chart:
    length = max(1, *(rounds[-1] for rounds, _ in curves.values()))

    def x(rounds: int) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * rounds / length, 1)

    def y(value: float) -> float:
        return round(_BOTTOM * (_CEILING - value / threshold) / (_CEILING - _FLOOR), 1)

    lines = {
        kind: " ".join(f"{x(n):g},{y(value):g}" for n, value in zip(*curve, strict=True))
        for kind, curve in curves.items()
    }
    marks = [(x(n), n) for n in ticks(0, length, 5) if x(n) < _RIGHT - 18]
    return Chart(upper, lower, caption, lines, y(0), y(threshold), marks)

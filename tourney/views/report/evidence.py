"""Evidence against rounds played, as line charts of a fixed number of points."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tourney.ranking.evidence.betting import count_results, trace
from tourney.ranking.goal import Pair, pair_of
from tourney.standings.table import Row, Standings
from tourney.text.phrases import count
from tourney.views.report.plots import ticks

_PAIRS = 6
_POINTS = 90
_LEFT, _RIGHT, _BOTTOM = 4.0, 296.0, 128.0  # in the template's view box

Curve = tuple[Sequence[int], Sequence[float]]


@dataclass(frozen=True)
class Chart:
    upper: str
    lower: str
    caption: str
    lines: dict[str, str]  # SVG points, by kind
    zero: float
    levels: list[tuple[float, str]]  # each with its y
    ticks: list[tuple[float, int]]  # each with its x


def closest_pairs(standings: Standings) -> list[Chart]:
    """Close pairs take the most rounds. Among pairs with about as many, the Elo gap decides."""
    assert standings.proof
    streams, elo = standings.proof.streams, standings.ratings.elo
    place = {row.index: n for n, row in enumerate(standings.rows)}

    def closeness(pair: Pair) -> tuple[int, float]:
        return -round(math.log2(len(streams[pair]))), abs(elo[pair[0]] - elo[pair[1]])

    closest = sorted(streams, key=closeness)[: min(_PAIRS, len(place) - 1)]
    chosen = sorted(pair_of(place[i], place[j]) for i, j in closest)
    return [_pair_chart(standings, standings.rows[i], standings.rows[j]) for i, j in chosen]


def _pair_chart(standings: Standings, upper: Row, lower: Row) -> Chart:
    assert standings.proof and standings.session
    proof, margin = standings.proof, standings.session.settings.goal.margin
    i, j = upper.index, lower.index
    results = proof.streams[pair_of(i, j)]
    if i > j:
        results = (4 - np.frombuffer(results, np.uint8)).tobytes()
    curves: dict[str, Curve] = {}
    allowances = {"near": margin, "beats": 0.0} if margin else {"beats": 0.0}
    for kind, allowance in allowances.items():
        rounds, values = trace(results, allowance, _POINTS)
        curves[kind] = rounds.tolist(), values.tolist()
    summary = proof.summary
    if summary.direct[j, i]:
        state = "proved the other way round"
    elif summary.stronger[i, j]:
        state = "proved stronger" if summary.direct[i, j] else "proved through other engines"
    else:
        state = f"at most {margin:g} Elo weaker" if summary.settled[i, j] else "not settled"
    caption = f"{count(len(results), 'round')}, {state}"
    levels = {"certified": proof.threshold}
    return _chart(upper.name, lower.name, caption, curves, levels, -0.4, 1.45)


def sprt_chart(standings: Standings) -> Chart | None:
    test = standings.session and standings.session.settings.method.sprt
    if not test or not standings.sprt or not standings.proof:
        return None
    results = standings.proof.streams.get((0, 1), b"")[: standings.sprt.rounds]
    rounds = sorted(set(np.linspace(0, len(results), _POINTS).astype(int).tolist()))
    values = [test.llr(count_results(results[:n]).tolist()) for n in rounds]
    lower, upper = test.bounds
    counts = ", ".join(f"{n}" for n in count_results(results))
    caption = f"{count(len(results), 'round')}; pentanomial [{counts}]"
    levels = {f"H1 at {upper:.2f}": upper, f"H0 at {lower:.2f}": lower}
    candidate, baseline = standings.names
    curves: dict[str, Curve] = {"beats": (rounds, values)}
    return _chart(candidate, baseline, caption, curves, levels, lower / upper - 0.2, 1.4)


def _chart(
    upper: str,
    lower: str,
    caption: str,
    curves: Mapping[str, Curve],
    levels: Mapping[str, float],
    floor: float,
    ceiling: float,
) -> Chart:
    """`floor` and `ceiling` are in units of the highest level. A curve may leave the frame."""
    unit = max(levels.values())
    length = max(1, *(rounds[-1] for rounds, _ in curves.values()))

    def x(rounds: int) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * rounds / length, 1)

    def y(value: float) -> float:
        height = (value / unit - floor) / (ceiling - floor)
        return round(_BOTTOM * (1 - height), 1)

    lines = {
        kind: " ".join(f"{x(n):g},{y(value):g}" for n, value in zip(*curve, strict=True))
        for kind, curve in curves.items()
    }
    marks = [(x(n), n) for n in ticks(0, length, 5) if x(n) < _RIGHT - 18]
    return Chart(
        upper, lower, caption, lines, y(0), [(y(at), name) for name, at in levels.items()], marks
    )

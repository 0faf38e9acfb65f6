"""An SPRT's log-likelihood ratio by round, and its rounds by result."""

from dataclasses import dataclass

import numpy as np

from tourney.standings.tested import Tested
from tourney.views.report.plots import Scale, Tick, polyline, ticks

_POINTS = 120
# For 0 to 4 half-points: what the candidate did, and the filter of `serve` that selects it.
_ROUNDS = (
    ("Lost both", "lost"),
    ("Lost one, drew one", "behind"),
    ("One point each", "level"),
    ("Won one, drew one", "ahead"),
    ("Won both", "won"),
)


@dataclass(frozen=True)
class SprtSection:
    line: str
    last: tuple[float, float]
    passes: float  # the y of the upper bound
    fails: float
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    rounds: list[tuple[str, str, int]]  # a name, its filter and its count


def section(tested: Tested) -> SprtSection:
    test, results = tested.test, tested.rounds
    rounds = sorted(set(np.linspace(0, len(results), _POINTS).astype(int).tolist()))
    values = [test.shown_llr(results[:n]) for n in rounds]
    lower, upper = test.bounds
    x, y = Scale(0, max(1, len(results))), Scale(max(upper, *values), min(lower, *values), inset=10)
    points = [(x.at(n), y.at(value)) for n, value in zip(rounds, values, strict=True)]
    counts = tested.score.pentanomial
    return SprtSection(
        line=polyline(points),
        last=points[-1],
        passes=y.at(upper),
        fails=y.at(lower),
        x_ticks=[(x.at(n), f"{n:,}") for n in ticks(0, len(results), 4) if x.at(n) < 96],
        y_ticks=[(y.at(n), f"{n:.3g}".replace("-", "−")) for n in (upper, 0, lower)],
        rounds=[(*kind, count) for kind, count in zip(_ROUNDS, counts, strict=True)],
    )

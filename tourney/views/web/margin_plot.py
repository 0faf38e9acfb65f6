"""The certified margin against the games played."""

from collections.abc import Sequence
from dataclasses import dataclass

from tourney.standings.ranked import Ranked
from tourney.views.report.plots import Scale, Tick, log_ticks, polyline, ticks


@dataclass(frozen=True)
class MarginPlot:
    line: str
    last: tuple[float, float]
    goal: float | None  # its y
    x_ticks: list[Tick]
    y_ticks: list[Tick]


def margin_plot(samples: Sequence[tuple[int, float]], ranked: Ranked) -> MarginPlot | None:
    """On a logarithmic axis, since halving the margin takes four times the games."""
    games, goal = ranked.games, ranked.goal.margin
    earlier = [sample for sample in samples if sample[0] < games]
    if ranked.certified_margin is None or not earlier:
        return None
    margins = [*earlier, (games, ranked.certified_margin)]
    values = [margin for _, margin in margins]
    low = max(1.0, 0.7 * min(value for value in (*values, goal or 10) if value))
    high = max(1.2 * max(*values, goal), 4 * low)
    x, y = Scale(0, games), Scale(high, low, logarithmic=True)
    points = [(x.at(n), y.at(max(low, margin))) for n, margin in margins]
    y_ticks = [(y.at(n), f"{n:,}") for n in log_ticks(low, high) if 0 not in values or y.at(n) < 92]
    return MarginPlot(
        line=polyline(points),
        last=points[-1],
        goal=y.at(max(low, goal)) if goal else None,
        x_ticks=[(x.at(n), f"{n:,}") for n in ticks(0, games, 4) if x.at(n) < 94],
        y_ticks=y_ticks + [(100.0, "0")] * (0 in values),
    )

"""Axes and curves. Positions are percentages of the plot's size, so that it fits any screen."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tourney.standings.kinds import Ranked, Tested, Tuned
from tourney.standings.table import Row
from tourney.tuning.spsa import as_text
from tourney.views import cells

Tick = tuple[float, str]  # its position and its label
_LLR_POINTS = 120
_ARROW_ROOM = 0.15  # of an axis


@dataclass(frozen=True)
class Scale:
    """`start` is the value at the left or at the top."""

    start: float
    end: float
    logarithmic: bool = False
    inset: float = 0.0  # the percentage left free at each edge

    def at(self, value: float) -> float:
        start, end = self.start, self.end
        if self.logarithmic:
            start, end, value = map(math.log, (start, end, value))
        share = (value - start) / (end - start) if start != end else 0.5
        return round(self.inset + (100 - 2 * self.inset) * share, 2)


@dataclass(frozen=True)
class EloMark:
    """Where a plot shows an engine: a dot with its interval, or an arrow from its bound."""

    elo: float
    error: float = 0.0
    arrow: int = 0  # 1 if the rating is above `elo`, and -1 if below

    @classmethod
    def of(cls, row: Row) -> "EloMark | None":
        if not row.bound:
            return cls(row.elo, row.error * cells.has_error(row)) if cells.has_elo(row) else None
        if row.bound.at_least is not None:
            return cls(row.bound.at_least, arrow=1)
        return None if row.bound.at_most is None else cls(row.bound.at_most, arrow=-1)


def elo_range(rows: Iterable[Row]) -> tuple[float, float]:
    """Of an axis that holds these engines' marks, with room for the arrows."""
    marks = list(filter(None, map(EloMark.of, rows)))
    low = min((mark.elo - mark.error for mark in marks), default=0) - 1
    high = max((mark.elo + mark.error for mark in marks), default=0) + 1
    room, arrows = _ARROW_ROOM * max(high - low, 100), {mark.arrow for mark in marks}
    return low - room * (-1 in arrows), high + room * (1 in arrows)


def ticks(low: float, high: float, most: int) -> list[int]:
    """Round whole numbers in the range, at most one more than `most`."""
    rough = max(1.0, (high - low) / most)
    power = 10 ** math.floor(math.log10(rough))
    step = next(n * power for n in (1, 2, 5, 10) if n * power >= rough)
    return list(range(math.ceil(low / step) * step, math.floor(high) + 1, step))


def spaced(marks: Iterable[Tick], gap: float, chosen: Tick) -> list[Tick]:
    """Keeps `chosen`, and from the left each tick that is at least `gap` from those kept."""
    kept = [chosen]
    for mark in sorted(marks):
        if all(abs(mark[0] - x) >= gap for x, _ in kept):
            kept.append(mark)
    return sorted(kept)


def polyline(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)


class Curve:
    """A figure against the games or rounds played. `y.at` gives the height of any other level."""

    def __init__(
        self,
        values: Sequence[tuple[int, float]],
        length: int,
        y: Scale,
        y_ticks: list[Tick],
        last_label: float = math.inf,  # its position, where the plot's edge would cut a later one
    ) -> None:
        x = Scale(0, max(1, length))
        points = [(x.at(n), y.at(value)) for n, value in values]
        self.line, self.last, self.y, self.y_ticks = polyline(points), points[-1], y, y_ticks
        self.x_ticks = [(x.at(n), f"{n:,}") for n in ticks(0, length, 4) if x.at(n) < last_label]


def llr_curve(tested: Tested) -> Curve:
    results, (lower, upper) = tested.rounds, tested.test.bounds
    rounds = sorted(set(np.linspace(0, len(results), _LLR_POINTS).astype(int).tolist()))
    llrs = {n: tested.test.shown_llr(results[:n]) for n in rounds}
    y = Scale(max(upper, *llrs.values()), min(lower, *llrs.values()), inset=10)
    y_ticks = [(y.at(n), f"{n:.3g}".replace("-", "−")) for n in (upper, 0, lower)]
    return Curve(list(llrs.items()), len(results), y, y_ticks, 96)


def option_curve(tuned: Tuned, name: str) -> Curve:
    option = tuned.tuning.options[name]
    path = [(2 * rounds, values[name]) for rounds, values in tuned.path]
    low = max(option.min, min(value for _, value in path) - option.step)
    high = min(option.max, max(value for _, value in path) + option.step)
    y = Scale(high, low, inset=4)
    # `ticks` gives whole numbers, so a narrow range is counted in a smaller unit.
    digits = 0 if option.whole else max(0, 1 - math.floor(math.log10(high - low)))
    marks = (n / 10**digits for n in ticks(low * 10**digits, high * 10**digits, 5))
    y_ticks = [(y.at(mark), as_text(mark)) for mark in marks]
    return Curve(path, 2 * max(tuned.rounds, tuned.tuning.rounds), y, y_ticks)


def margin_curve(ranked: Ranked, samples: Sequence[tuple[int, float]]) -> Curve | None:
    """On a logarithmic axis, since halving the margin takes four times the games."""
    earlier = [sample for sample in samples if sample[0] < ranked.games]
    if ranked.certified_margin is None or not earlier:
        return None
    margins = [*earlier, (ranked.games, ranked.certified_margin)]
    values, goal = [margin for _, margin in margins], ranked.goal.margin
    low = max(1.0, 0.7 * min(value for value in (*values, goal or 10) if value))
    high = max(1.2 * max(*values, goal), 4 * low)
    y = Scale(high, low, logarithmic=True)
    y_ticks = [(y.at(n), f"{n:,}") for n in _log_ticks(low, high)]
    if 0 in values:
        y_ticks = [*(tick for tick in y_ticks if tick[0] < 92), (100.0, "0")]
    return Curve([(n, max(low, margin)) for n, margin in margins], ranked.games, y, y_ticks, 94)


def _log_ticks(low: float, high: float) -> list[int]:
    """Round whole numbers in the range, for a logarithmic axis."""
    factors = (1,) if high > 2000 * low else (1, 3) if high > 100 * low else (1, 2, 5)
    powers = range(math.ceil(math.log10(high)) + 1)
    return [n * 10**p for p in powers for n in factors if low <= n * 10**p <= high]

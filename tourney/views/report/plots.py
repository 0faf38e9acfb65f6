"""Axes for plots. Positions are percentages of the plot's size, so that it fits any screen."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

Tick = tuple[float, str]  # its position and its label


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


def ticks(low: float, high: float, most: int) -> list[int]:
    """Round whole numbers in the range, at most one more than `most`."""
    rough = max(1.0, (high - low) / most)
    power = 10 ** math.floor(math.log10(rough))
    step = next(n * power for n in (1, 2, 5, 10) if n * power >= rough)
    return list(range(math.ceil(low / step) * step, math.floor(high) + 1, step))


def log_ticks(low: float, high: float) -> list[int]:
    """Round whole numbers in the range, for a logarithmic axis."""
    factors = (1,) if high > 2000 * low else (1, 3) if high > 100 * low else (1, 2, 5)
    powers = range(math.ceil(math.log10(high)) + 1)
    return [n * 10**p for p in powers for n in factors if low <= n * 10**p <= high]


def spaced(marks: Iterable[Tick], gap: float, chosen: Tick) -> list[Tick]:
    """Keeps `chosen`, and from the left each tick that is at least `gap` from those kept."""
    kept = [chosen]
    for mark in sorted(marks):
        if all(abs(mark[0] - x) >= gap for x, _ in kept):
            kept.append(mark)
    return sorted(kept)


def polyline(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)

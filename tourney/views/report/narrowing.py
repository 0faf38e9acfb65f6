"""The chart of a bisection's suspects: a row of cells for each of some moments of the run."""

import math
from typing import NamedTuple

from tourney.standings.bisected import Bisected, binned, likeliest

_MOST_ROWS, _MOST_CELLS = 14, 100
_FAINTEST = 0.03


class Moment(NamedTuple):
    games: int
    suspects: int
    cells: list[tuple[float, float, float]]  # left and width in percent, and opacity


def moments(bisected: Bisected) -> list[Moment]:
    earlier = [each for each in bisected.narrowing() if each[0] < bisected.games]
    step = max(1, math.ceil(len(earlier) / (_MOST_ROWS - 1)))
    now = [commit.chance for commit in bisected.commits]
    rows = [
        Moment(n, len(likeliest(chances)), _cells(list(chances))) for n, chances in earlier[::step]
    ]
    return [*rows, Moment(bisected.games, len(bisected.suspects), _cells(now))]


def _cells(chances: list[float]) -> list[tuple[float, float, float]]:
    """By the square root, so that a belief that is spread thinly still shows."""
    shades = [round(math.sqrt(chance), 2) for chance in binned(chances, _MOST_CELLS)]
    width = 100 / len(shades)
    shown = ((n, shade) for n, shade in enumerate(shades) if shade >= _FAINTEST)
    return [(round(n * width, 2), round(width, 2), shade) for n, shade in shown]

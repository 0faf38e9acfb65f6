"""FPRU (Feige et al. 1994): insertion by noisy binary search, a random walk that can backtrack.

Each comparison is Algorithm 1 of Honda et al., so the gaps need not be known.
"""

import math
from functools import partial

from tourney.ranking.sorters.comparisons import Comparisons, beyond

_STEP_ERROR = 0.01
"""The most that a step of the walk may go the wrong way."""
# A step makes up to three comparisons, and each errs at most half as often as a tie would stop it.
_DECIDED = partial(beyond, delta=2 * _STEP_ERROR / 3)


async def fpru(comparisons: Comparisons, k: int, delta: float) -> list[int]:
    order = [0]
    for engine in range(1, k):
        order.insert(await _find_place(comparisons, order, engine, delta / (k - 1)), engine)
    return order


async def _find_place(comparisons: Comparisons, order: list[int], engine: int, delta: float) -> int:
    """Walk a tree whose nodes are ranges of places, with an endless chain below each leaf."""

    async def beats(place: int) -> bool:
        if not 0 <= place < len(order):
            return place >= 0
        return (await comparisons.compare(engine, order[place], _DECIDED)).s > 0

    path = [(0, len(order))]
    for _ in range(_steps(len(order) + 1, delta)):
        first, last = path[-1]
        too_strong, strong_enough = await comparisons.gather([beats(first - 1), beats(last)])
        middle = (first + last) // 2
        if too_strong or not strong_enough:
            path.pop()
        elif first == last:
            path.append((first, last))
        else:
            path.append((first, middle) if await beats(middle) else (middle + 1, last))
    return path[-1][0]


def _steps(places: int, delta: float) -> int:
    """Enough that, by Chernoff's bound, right steps outnumber wrong ones by the tree's depth."""
    p, depth = _STEP_ERROR, math.ceil(math.log2(places))
    return math.ceil(
        (depth * math.log((1 - p) / p) - 2 * math.log(delta)) / -math.log(4 * p * (1 - p))
    )

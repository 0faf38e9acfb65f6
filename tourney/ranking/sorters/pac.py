"""Honda et al., Algorithm 2: estimate the order roughly, then verify each pair of neighbours."""

import math
from functools import partial
from itertools import pairwise

from tourney.ranking.arrays import Bools, Ints
from tourney.ranking.sorters.comparisons import Comparison, Comparisons, beyond
from tourney.ranking.sorters.fpru import fpru
from tourney.ranking.sorters.merge_sort import merge_sort

_DELTA_0, _DELTA_1 = 1 / 2, 1 / 3


async def pac(comparisons: Comparisons, k: int, delta: float, oracle: str) -> list[int]:
    delta_2 = (1 - _DELTA_0) * (1 - _DELTA_1) * delta / _DELTA_0
    # Keyed by (upper, lower): the two directions of a pair keep separate counts.
    scores: dict[tuple[int, int], Comparison] = {}
    verified: set[tuple[int, int]] = set()

    async def estimate() -> list[int]:
        if oracle == "fpru":
            return await fpru(comparisons, k, _DELTA_0)
        each = _DELTA_0 / (k * math.ceil(math.log2(k)))
        return await merge_sort(comparisons, list(range(k)), partial(beyond, delta=each))

    async def survives(link: tuple[int, int], level: int) -> bool:
        """Compare until the lead reaches `level`, or the link is verified, or it is refuted."""

        def stop(n: Ints, s: Ints) -> Bools:
            confirmed = (s > 0) & beyond(n, s, delta_2)
            return (s >= level) | confirmed | ((s < 0) & beyond(n, s, _DELTA_1 / (k - 1)))

        score = scores.get(link, Comparison())
        if score.s < level:
            score = await comparisons.compare(*link, stop, score)
            if score.s > 0 and score.beyond(delta_2):
                verified.add(link)
        scores[link] = score if score.s > 0 else Comparison()
        return score.s > 0

    async def verify(order: list[int]) -> bool:
        # The paper always compares the link with the smallest lead. Raising all links to a common
        # level does the same in coarser steps, and lets them play side by side.
        level = 0
        while links := [link for link in pairwise(order) if link not in verified]:
            level += 1 + level // 4
            if not all(await comparisons.gather(survives(link, level) for link in links)):
                return False
        return True

    while True:
        order = await estimate()
        if await verify(order):
            return order

"""Iterative Quick Sort (Komiyama, Algorithm 1): quicksort in phases of growing patience."""

import math
from collections import deque
from itertools import count

import numpy as np

from tourney.ranking.arrays import Bools, Ints
from tourney.ranking.goal import Goal, Pair, pair_count, pair_of
from tourney.ranking.sorters.comparisons import Comparison, Comparisons, divergence


async def iqs(comparisons: Comparisons, k: int, goal: Goal) -> list[int]:
    order = list(range(k))
    scores: dict[Pair, Comparison] = {}
    delta = goal.delta / pair_count(k)

    def significant(n: Ints, s: Ints) -> Bools:
        boundary = np.log(n * np.log(np.maximum(n, 2)) ** 2) + math.log(k**2 / (4 * delta))
        stop: Bools = (n >= 10) & (divergence(n, s) >= boundary)
        return stop

    async def against(engine: int, pivot: int, most: int) -> Comparison:
        pair = pair_of(engine, pivot)
        score = scores.get(pair, Comparison())
        if not score.stopped:
            score = scores[pair] = await comparisons.compare(*pair, significant, score, most)
        return score if engine < pivot else Comparison(score.n, -score.s, score.stopped)

    for phase in count(1):
        # The paper never resets this bound, and so counts the same pairs again in every phase.
        proved = 0
        queue = deque([(0, k)])
        while queue:
            start, end = queue.popleft()
            others = order[start:end]
            pivot = others.pop((len(others) - 1) // 2)
            results = await comparisons.gather(
                against(engine, pivot, 4**phase) for engine in others
            )
            front = {engine: r for engine, r in zip(others, results, strict=True) if r.s >= 0}
            back = {engine: r for engine, r in zip(others, results, strict=True) if r.s < 0}
            order[start:end] = [*front, pivot, *back]

            sure_front, sure_back = (sum(r.stopped for r in s.values()) for s in (front, back))
            proved += (sure_front + 1) * (sure_back + 1) - 1
            if proved >= goal.pairs_needed(k):
                return order
            parts = (start, start + len(front)), (end - len(back), end)
            queue.extend((first, last) for first, last in parts if last - first >= 2)
    raise AssertionError("the phases never run out")

"""MallowsMPR (Busa-Fekete et al. 2014): merge sort, each pair sampled to a Hoeffding bound."""

import math

import numpy as np

from tourney.ranking.arrays import Bools, Ints
from tourney.ranking.sorters.comparisons import Comparisons
from tourney.ranking.sorters.merge_sort import merge_sort


async def mallows_mpr(comparisons: Comparisons, k: int, delta: float) -> list[int]:
    depth = math.ceil(math.log2(k))
    most_pairs = k * depth - 2**depth + 1

    def interval_leaves_half(n: Ints, s: Ints) -> Bools:
        radius = np.sqrt((2 * np.log(n) + math.log(4 * most_pairs / delta)) / (2 * n))
        left: Bools = np.abs(s) / (2 * n) > radius
        return left

    return await merge_sort(comparisons, list(range(k)), interval_leaves_half)

"""PLPAC-AMPR (Szörényi et al. 2015): repeated quicksorts within groups of overlapping rank.

Every pair that a quicksort puts in order counts as a comparison of that pair, met or not. That is
sound only under the Plackett-Luce model.
"""

import math

import numpy as np

from tourney.ranking.arrays import Bools, Floats, Ints
from tourney.ranking.sorters.comparisons import Comparisons

_GROWTH = 16
"""The quicksorts that are run side by side add one part in this many to those already run."""
_MOST_CELLS = 1 << 22


async def plpac_ampr(comparisons: Comparisons, k: int, delta: float, seed: int) -> list[int]:
    wins = np.zeros((k, k))
    sorts = 0
    while True:
        above = _surely_above(wins, delta)
        unsure = ~(above | above.T | np.eye(k, dtype=bool))
        best = above.sum(axis=0)
        groups = _overlapping(best, best + unsure.sum(axis=0))
        groups = [group for group in groups if unsure[np.ix_(group, group)].any()]
        if not groups:
            return [int(engine) for engine in np.argsort(best, kind="stable")]

        at_once = 1 + min(sorts // _GROWTH, _MOST_CELLS // max(map(len, groups)) ** 2)
        # Each group has its own generator, so that pivots do not depend on which finishes first.
        outcomes = await comparisons.gather(
            _quicksorts(
                comparisons, group, at_once, np.random.default_rng([seed % 2**64, sorts, group[0]])
            )
            for group in groups
        )
        for group, places in zip(groups, outcomes, strict=True):
            wins[np.ix_(group, group)] += (places[:, :, None] < places[:, None, :]).sum(axis=0)
        sorts += at_once


def _surely_above(wins: Floats, delta: float) -> Bools:
    n = np.maximum(wins + wins.T, 1)
    radius = np.sqrt(np.log(4 * len(wins) ** 2 * n**2 / delta) / (2 * n))
    above: Bools = wins / n - radius > 0.5
    return above


def _overlapping(best: Ints, worst: Ints) -> list[list[int]]:
    """The connected groups of engines whose ranges of rank overlap."""
    groups: list[list[int]] = []
    reach = -1
    for engine in np.argsort(best, kind="stable").tolist():
        if best[engine] > reach:
            groups.append([])
        groups[-1].append(engine)
        reach = max(reach, worst[engine])
    return groups


async def _quicksorts(
    comparisons: Comparisons, engines: list[int], at_once: int, rng: "np.random.Generator"
) -> Ints:
    """Run `at_once` budgeted quicksorts level by level. Engines left unsplit share a place."""
    size = len(engines)
    budget = np.full(at_once, 3 * (size + 1) * math.log(size))
    places = np.zeros((at_once, size), dtype=np.int64)
    while True:
        together = places[:, :, None] == places[:, None, :]
        pivots = (together * (1 + rng.random((at_once, 1, size)))).argmax(axis=2)
        sort, engine = np.nonzero((pivots != np.arange(size)) & (budget[:, None] > 0))
        if not len(sort):
            return places
        ahead = np.zeros((at_once, size), dtype=bool)
        ahead[sort, engine] = await _compare_all(comparisons, engines, engine, pivots[sort, engine])
        behind = np.zeros((at_once, size), dtype=bool)
        behind[sort, engine] = ~ahead[sort, engine]
        places += ~ahead * (together & ahead[:, None, :]).sum(axis=2) + behind
        budget -= np.bincount(sort, minlength=at_once)


async def _compare_all(
    comparisons: Comparisons, engines: list[int], first: Ints, second: Ints
) -> Bools:
    """Whether each `first` beats its `second`, with one request for each distinct pair."""
    size = len(engines)
    codes = np.minimum(first, second) * size + np.maximum(first, second)
    pairs, counts = np.unique(codes, return_counts=True)
    samples = await comparisons.gather(
        comparisons.sample(engines[code // size], engines[code % size], count)
        for code, count in zip(pairs.tolist(), counts.tolist(), strict=True)
    )
    lower_won = np.empty(len(codes), dtype=bool)
    lower_won[np.argsort(codes, kind="stable")] = np.concatenate(samples)
    won: Bools = lower_won == (first < second)
    return won

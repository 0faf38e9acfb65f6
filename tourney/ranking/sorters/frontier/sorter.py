"""Play the cheapest set of pairs that would reach the goal, and replan as results come in."""

import math
from collections.abc import Callable

import numpy as np

from tourney.ranking.certificate import Certificate
from tourney.ranking.goal import Goal, Pair, pair_of
from tourney.ranking.sorters.frontier import plan
from tourney.ranking.sorters.frontier.costs import price_claims
from tourney.ranking.sorters.frontier.gaps import Gaps, PairSums
from tourney.ranking.sorters.streams import StreamReader
from tourney.ranking.summary import Summary, summarise

_OPTIMISM = 1.0
"""Standard errors added to each gap, so that an unlucky start does not write a pair off."""
_GROWTH = 0.1
"""The rounds between two plans, as a share of those played so far."""
_STRIDE = 0.25
"""The most of a pair's expected rounds to play on one plan."""
_CAUTION = 0.7
"""The share of a budget to plan with, since optimistic prices are too low."""


async def frontier(
    reader: StreamReader, certificate: Certificate, rounds_left: Callable[[], float]
) -> list[int]:
    goal = certificate.goal
    start = sum(reader.read.values())
    while True:
        sums = PairSums.of(certificate.table)
        gaps = Gaps.fit(sums)
        summary = summarise(certificate.direct, certificate.within, goal, gaps.rating)
        left = rounds_left()
        costs = {} if summary.met else _plan(summary, goal, sums, gaps, left)
        if not costs:
            summary = certificate.summary()
            costs = {} if summary.met else _leftovers(summary)
        if not costs:
            return list(summary.order)

        batch = _GROWTH * (sum(reader.read.values()) - start)
        each = (min(batch, left / 4) if left >= 1 else batch) / len(costs)
        lengths = {
            pair: reader.read.get(pair, 0) + 2 + int(min(each, _STRIDE * cost))
            for pair, cost in costs.items()
        }
        await reader.batch(lengths, certificate.add_until_claim)


def _plan(
    summary: Summary, goal: Goal, sums: PairSums, gaps: Gaps, budget: float
) -> dict[Pair, float]:
    """The pairs to play, with the rounds that each is expected to need."""
    gap = gaps.given(gaps.rating) + _OPTIMISM * gaps.error()
    order, prices = price_claims(summary, goal, sums, gap, sums.noise())
    chosen = plan.cheapest(prices, goal.pairs_needed(len(order)))
    if budget >= 1 and chosen.total > _CAUTION * budget:
        settled = int((prices.counted & (prices.within == 0)).sum())
        within_reach = max(settled + 1, plan.affordable(prices, _CAUTION * budget))
        if within_reach < goal.pairs_needed(len(order)):
            chosen = plan.cheapest(prices, within_reach)
    return {
        pair_of(order[i], order[j]): float(chosen.rounds[i, j])
        for i, j in np.argwhere(chosen.rounds).tolist()
    }


def _leftovers(summary: Summary) -> dict[Pair, float]:
    """The pairs that a plan took to follow by transitivity, but that a cycle has left open.

    Each item plays its nearest, which may bridge the cycle, and its farthest, which is no tie.
    """
    order = np.array(summary.order)
    return {
        pair_of(item, other): math.inf
        for item in summary.order
        if (below := order[summary.open[item, order]].tolist())
        for other in (below[0], below[-1])
    }

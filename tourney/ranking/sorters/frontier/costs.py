"""From guessed gaps to the order to aim for, and the price of each claim in that order."""

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.evidence.betting import edge
from tourney.ranking.goal import Goal
from tourney.ranking.sorters.frontier.gaps import PairSums
from tourney.ranking.sorters.frontier.plan import Prices
from tourney.ranking.summary import Summary


def price_claims(
    summary: Summary, goal: Goal, sums: PairSums, gap: Floats, noise: float
) -> tuple[list[int], Prices]:
    """The order that looks cheapest to certify, and its prices, if the gaps in logits are `gap`."""
    k = len(gap)
    drift, threshold = np.tanh(gap / 2), goal.likely_threshold(k)
    # In a cycle some pair is certified against the order, and games cannot mend that.
    decided = summary.stronger | summary.direct.T
    stronger = sums.rounds_needed(drift, noise, 0.0, threshold) * ~decided
    within = stronger
    if goal.margin:
        within = sums.rounds_needed(drift, noise, edge(goal.margin), threshold) * ~summary.within
        within = np.minimum(within, stronger)

    # Neighbours change places when the other way round is cheaper. That lets a pair's own results
    # overrule the ratings, and it ends, because no pair can be cheaper both ways.
    prefer = (within < within.T) & ~summary.stronger.T
    order: list[int] = []
    for engine in summary.order:
        place = len(order)
        while place and prefer[engine, order[place - 1]]:
            place -= 1
        order.insert(place, engine)

    counted = np.triu(np.ones((k, k), dtype=bool), 1)
    counted[goal.places(k) :] = False
    return order, Prices(stronger[order][:, order], within[order][:, order], counted)

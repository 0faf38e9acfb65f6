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
    drift, threshold = np.tanh(gap / 2), goal.likely_threshold(len(gap))
    stronger = within = sums.rounds_needed(drift, noise, 0.0, threshold)
    if goal.margin:
        within = sums.rounds_needed(drift, noise, edge(goal.margin), threshold)
    return cheapest_order(summary, goal, stronger, within)


def cheapest_order(
    summary: Summary, goal: Goal, stronger: Floats, within: Floats
) -> tuple[list[int], Prices]:
    """From the rounds that each claim would need, if it were not certified."""
    k = len(stronger)
    # In a cycle some pair is certified against the order, and games cannot mend that.
    stronger = stronger * ~(summary.stronger | summary.direct.T)
    within = np.minimum(within * ~summary.within, stronger) if goal.margin else stronger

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

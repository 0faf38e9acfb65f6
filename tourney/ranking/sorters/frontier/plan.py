"""The cheapest set of claims that would settle enough pairs of a given order.

Everything here is indexed by place, and only the upper triangle counts. A plan rests on a partial
order, the pairs to be shown "stronger". Only its links, the pairs with nothing in between, are
paid for; transitivity gives the rest. A pair outside it is settled, if at all, by showing it
"within the margin", which is cheaper than a link but implies nothing more.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tourney.ranking import graphs
from tourney.ranking.arrays import Bools, Floats

_POLISH_STEPS = 8
_MOST_TO_POLISH = 300
"""Engines. For more, improving a plan step by step takes too long."""


@dataclass(frozen=True, eq=False)
class Prices:
    """The rounds that each claim still needs; zero for those already certified."""

    stronger: Floats
    within: Floats
    counted: Bools
    """The pairs that count toward the goal."""


@dataclass(frozen=True, eq=False)
class Plan:
    implied: Bools
    """The partial order."""
    rounds: Floats
    """What the plan spends on each pair."""
    total: float
    rate: float
    """What one more settled pair is worth, in rounds; infinite when none can be spared."""


def cheapest(prices: Prices, needed: int) -> Plan:
    """A cheap plan that settles `needed` of the counted pairs."""
    plans = (_complete(prices, *order, needed) for order in _partial_orders(prices))
    best = next(plans)
    if best.rate == math.inf and np.array_equal(prices.within, prices.stronger):
        return best  # With no pair to spare and no margin, there is no way round any link.
    for plan in plans:
        if plan.total < best.total:
            best = plan
        elif plan.total > 1.5 * best.total and plan.rate > 0:
            break
    for _ in range(_POLISH_STEPS if len(prices.counted) <= _MOST_TO_POLISH else 0):
        plan = _complete(prices, *_improve(prices, best), needed)
        if plan.total >= best.total:
            break
        best = plan
    return best


def affordable(prices: Prices, budget: float) -> int:
    """About the most counted pairs that `budget` rounds can settle."""
    most = 0
    for implied, links in _partial_orders(prices):
        left = budget - prices.stronger[links].sum()
        if left >= 0:
            extras = np.sort(prices.within[prices.counted & ~implied]).cumsum()
            settled = int((prices.counted & implied).sum() + (extras <= left).sum())
            if settled < most:
                break
            most = settled
    return most


def _partial_orders(prices: Prices) -> Iterator[tuple[Bools, Bools]]:
    """What follows from all the pairs below a price, for a falling series of prices."""
    known = np.triu(prices.stronger == 0, 1)
    ceilings = np.append(np.sort(prices.stronger[prices.counted & ~known])[::-1], 0.0)
    skipped, size = 0, -1
    growth = 1 / 3 if len(known) <= _MOST_TO_POLISH else 2
    while True:
        ceiling = ceilings[min(skipped, len(ceilings) - 1)]
        affordable = prices.counted & (prices.stronger <= ceiling)
        implied, links = graphs.closure_and_links(known | affordable)
        if np.count_nonzero(implied) != size:
            size = int(np.count_nonzero(implied))
            yield implied, links
        if ceiling == 0:
            return
        skipped += 1 + int(skipped * growth) + len(known) // 16


def _complete(prices: Prices, implied: Bools, links: Bools, needed: int) -> Plan:
    """Pay for the links, and for the cheapest pairs outside until there are enough."""
    rounds = prices.stronger * links
    outside = np.flatnonzero(prices.counted & ~implied)
    spare = np.count_nonzero(prices.counted) - needed
    short = max(0, len(outside) - spare)
    costs = prices.within.ravel()[outside]
    rate = math.inf
    if spare:
        bought = np.argsort(costs, kind="stable")[:short]
        outside, costs = outside[bought], costs[bought]
        rate = float(costs[-1]) if short else 0.0
    rounds.flat[outside] = costs
    return Plan(implied, rounds, float(rounds.sum()), rate)


def _improve(prices: Prices, plan: Plan) -> tuple[Bools, Bools]:
    """Drop links from the partial order, or add pairs to it, wherever that saves rounds."""
    implied, k = plan.implied, len(plan.implied)
    steps = implied.astype(np.float32)
    between = steps @ steps
    links = implied & (between == 0)
    outside = np.minimum(prices.within, plan.rate) * prices.counted

    # Without the link (i, j), a pair (a, j) whose only stepping stone was i becomes a link, and
    # so does (i, b) if j was its only one.
    exposed = (prices.stronger * (between == 1)).astype(np.float32)
    by_dropping = (prices.stronger - outside - steps.T @ exposed - exposed @ steps.T) * links

    # The reverse, for a pair whose addition implies no other.
    absent = np.triu(~implied, 1)
    missing = absent.astype(np.float32)
    addable = absent & (steps.T @ missing + missing @ steps.T == 0)
    paid = (prices.stronger * links).astype(np.float32)
    by_adding = (outside - prices.stronger + steps.T @ paid + paid @ steps.T) * addable

    # Moves that share no engine hardly affect each other's savings.
    saving = (by_dropping + by_adding).ravel()
    moves = np.flatnonzero(saving > 0)
    changed, touched = implied.copy(), set[int]()
    for move in moves[np.argsort(-saving[moves], kind="stable")].tolist():
        pair = divmod(move, k)
        if touched.isdisjoint(pair):
            touched.update(pair)
            changed[pair] ^= True
    return graphs.closure_and_links(changed)

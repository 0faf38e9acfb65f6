"""What is certified and what is guessed at one moment, and the plans that follow from that."""

from dataclasses import replace

import numpy as np

from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.protocol import by_transitivity
from tourney.ranking.goal import Pair, pair_of
from tourney.ranking.sorters.frontier import plan
from tourney.ranking.sorters.frontier.costs import price_claims
from tourney.ranking.sorters.frontier.gaps import Gaps, PairSums
from tourney.ranking.summary import narrowest_margin, summarise

Costs = dict[Pair, float]
"""The pairs to play, with the rounds that each is expected to need."""

_OPTIMISM = 1.0
"""Standard errors added to each gap, so that an unlucky start does not write a pair off."""


class Outlook:
    def __init__(self, certificate: Certificate) -> None:
        self.goal = goal = certificate.goal
        self.table = certificate.table
        self.sums = PairSums.of(self.table, certificate.credited())
        self.gaps = gaps = Gaps.fit(self.sums)
        claims = by_transitivity(certificate.rough_bounds(), goal.margin)
        self.summary = summarise(claims, goal, gaps.rating)
        self._certificate = certificate
        self._gap = gaps.given(gaps.rating) + _OPTIMISM * gaps.error()
        self._needed = goal.pairs_needed(certificate.k)

    def certified_margin(self) -> float:
        """Infinite if there is none."""
        return narrowest_margin(self.summary, self._certificate.bounds(), self.goal)

    def cheapest(self, margin: float | None = None, *, optimistic: bool = True) -> Costs:
        """A plan that meets the goal, or the same goal with a wider `margin`."""
        goal, summary = self.goal, self.summary
        if margin is not None and margin > goal.margin:
            goal = replace(goal, margin=margin)
            summary = replace(summary, within=self._certificate.bounds() <= margin)
        gap = self._gap if optimistic else self.gaps.given(self.gaps.rating)
        order, prices = price_claims(summary, goal, self.sums, gap, self.sums.noise())
        return _costs(order, plan.cheapest(prices, self._needed))

    def most_pairs(self, budget: float) -> Costs:
        """A plan that settles as many pairs as `budget` rounds can, and at least one more."""
        noise = self.sums.noise()
        order, prices = price_claims(self.summary, self.goal, self.sums, self._gap, noise)
        settled = int((prices.counted & (prices.within == 0)).sum())
        within_reach = max(settled + 1, plan.affordable(prices, budget))
        return _costs(order, plan.cheapest(prices, min(within_reach, self._needed)))


def _costs(order: list[int], chosen: plan.Plan) -> Costs:
    """The nearest pairs in the order come first."""
    upper, lower = np.nonzero(chosen.rounds)
    nearest = np.argsort(lower - upper, kind="stable")
    return {
        pair_of(order[i], order[j]): float(chosen.rounds[i, j])
        for i, j in zip(upper[nearest].tolist(), lower[nearest].tolist(), strict=True)
    }

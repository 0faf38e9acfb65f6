"""The rounds that `frontier` needs with no assumption: the price of its cheapest plan."""

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.betting import BETS, WEIGHTS, edge, log_factors
from tourney.ranking.evidence.protocol import by_transitivity
from tourney.ranking.forecast.model import NEVER, rounds_to_gain, stakes_left, variance
from tourney.ranking.goal import Goal, pair_count
from tourney.ranking.sorters.frontier import plan
from tourney.ranking.sorters.frontier.costs import cheapest_order
from tourney.ranking.sorters.frontier.gaps import PairSums
from tourney.ranking.summary import summarise

_HELP = 1.35
"""Log-evidence: 1 as a claim stands at its first crossing, and the rest from the other bets."""
_EARLY = 25
"""A pair can still get a stake if it needs this many times the rounds that it has played."""
_AIM = 0.5
"""The part of the stakes that reaches the right bet. Calibrated against the simulator."""
_SEARCH = 1.65
"""The rounds for an `agreement`, over those if its cheapest pairs were known. Calibrated too."""


def likely_rounds(
    certificate: Certificate, goal: Goal, gaps: list[Floats], noise: float, rng: np.random.Generator
) -> Floats:
    """A total for each field's gaps, with luck of its own."""
    k, sums = certificate.k, PairSums.of(certificate.table, certificate.credited())
    claims = by_transitivity(certificate.bounds(), goal.margin)
    lacking = {margin: _lacking(certificate, margin) for margin in (0.0, goal.margin)}
    stakes = _AIM * stakes_left(certificate) * pair_count(k)
    totals = []
    for gap in gaps:
        drift, luck = np.tanh(gap / 2), np.triu(rng.standard_normal((k, k)), 1)
        scatter, rounds = variance(noise, drift), {}
        for margin, by_bet in lacking.items():
            mean = sums.credited_gain(drift + edge(margin))
            needed = rounds_to_gain(by_bet, BETS[:, None, None], mean, scatter, luck - luck.T)
            rounds[margin] = np.maximum(needed.min(axis=0), 1)
        summary = summarise(claims, goal, gap.mean(axis=1))
        order, prices = cheapest_order(summary, goal, rounds[0.0], rounds[goal.margin])
        planned = plan.cheapest(prices, goal.pairs_needed(k)).rounds
        # Drawn gaps may form a cycle, and a run then certifies one pair against the order.
        planned = np.where(planned < NEVER, planned, prices.within.T)
        early = planned * (planned > _EARLY * sums.rounds[np.ix_(order, order)])
        saved = np.log1p(stakes * early / max(1, early.sum()))
        totals.append((planned * (1 - saved / (certificate.threshold - np.log(WEIGHTS[0])))).sum())
    return np.multiply(_SEARCH if goal.agreement < 1 else 1, totals)


def _lacking(certificate: Certificate, margin: float) -> Floats:
    """By bet and pair, the log-evidence that it must still gain to certify the margin."""
    table, factors = certificate.credited(), log_factors(margin)
    weights = np.tile(np.log(WEIGHTS), (certificate.k, certificate.k, 1))
    for side, staked in certificate.evidence.staked().items():
        weights[side] = staked.as_weights(factors, table[side].sum())
    lacking: Floats = certificate.threshold - _HELP - weights - table @ factors
    return lacking.transpose(2, 0, 1)

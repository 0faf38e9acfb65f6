"""The rounds that `frontier` needs when Elo is assumed.

A group of c engines buys a round's worth of evidence for all its pairs with c - 1 rounds. So the
cost of the open pairs is the weight of a heaviest tree that spans them, each weighed by the rounds
that it would need alone.
"""

import math

import numpy as np

from tourney.ranking import graphs
from tourney.ranking.arrays import Floats
from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.betting import edge
from tourney.ranking.evidence.elo import EloEvidence
from tourney.ranking.evidence.elo_bets import bet_on
from tourney.ranking.evidence.fit_test import NEAR
from tourney.ranking.forecast.model import rounds_to_gain, stakes_left, variance
from tourney.ranking.goal import Goal

_SCALE = 0.88
"""The rounds that runs take, over the tree's weight. Calibrated against the simulator."""
_LEARNING = 3.0
"""The log-evidence that a pair loses while its bets adapt to a gap much wider than the margin."""
_AIM = 0.7
"""The worth of the stakes, which start late, over an even share's. Both are calibrated too."""


def likely_rounds(
    certificate: Certificate, goal: Goal, gaps: list[Floats], noise: float, rng: np.random.Generator
) -> Floats:
    """A total for each field's gaps, with luck of its own."""
    k, epsilon = certificate.k, edge(goal.margin)
    lacking = _lacking(certificate, goal)
    unlearnt = np.minimum(lacking / goal.likely_threshold(k), 1) ** 2
    totals = []
    for gap in gaps:
        rating, luck = gap.mean(axis=1), rng.standard_normal(k) / math.sqrt(2)
        drift = np.tanh((rating[:, None] - rating) / 2)
        scatter, lead = variance(noise, drift), np.maximum(drift, 1e-9)
        to_gain = lacking + _LEARNING * unlearnt * lead / (lead + epsilon)
        bet = bet_on(epsilon, lead, scatter)
        rounds = rounds_to_gain(to_gain, bet, drift + epsilon, scatter, luck[:, None] - luck)
        order = np.argsort(-rating, kind="stable")
        rounds = np.triu((np.minimum(rounds, rounds.T) * _waste(rating))[np.ix_(order, order)], 1)
        rounds[goal.places(k) :] = 0
        if goal.agreement < 1:
            costs = np.sort(rounds[np.triu_indices(k, 1)])
            rounds[rounds > costs[goal.pairs_needed(k) - 1]] = 0
        totals.append(graphs.heaviest_tree(rounds + rounds.T))
    return np.multiply(_SCALE, totals)


def _lacking(certificate: Certificate, goal: Goal) -> Floats:
    """The log-evidence that each pair must still gain."""
    k, shares = certificate.k, goal.shares
    bounds = EloEvidence.infer(certificate.bounds(), goal.margin).bounds
    evidence = certificate.evidence.log_evidence(goal.margin)[:k, :k]
    evidence = np.logaddexp(evidence, math.log(_AIM * stakes_left(certificate)))
    threshold = goal.threshold(k) - math.log(shares.pooled)
    if goal.top == 1 and shares.leader:
        bounds = np.minimum(bounds, certificate.evidence.leader_bounds()[:k, :k])
        threshold = math.log((k - 1) / (goal.delta * shares.leader))
    lacking: Floats = np.maximum(threshold - evidence, 0) * (bounds > goal.margin)
    return lacking


def _waste(rating: Floats) -> Floats:
    """The near opponents that each engine of a pair plays, over those that they have in common."""
    near = (np.abs(rating[:, None] - rating) <= 1.2 * NEAR).astype(np.float64)
    opponents = (near.sum(axis=1)[:, None] + near.sum(axis=1)) / 2
    waste: Floats = (opponents + 1 - near) / (near @ near + 2 * (1 - near))
    return waste

"""The rounds that `frontier` needs when Elo is assumed.

A group of c engines buys a round's worth of evidence for all its pairs with c - 1 rounds. So the
cost of the open pairs is the weight of a heaviest tree that spans them, each weighed by the rounds
that it would need alone.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.betting import edge
from tourney.ranking.evidence.elo import EloEvidence
from tourney.ranking.forecast.direct import UNPLAYED_SPREAD
from tourney.ranking.goal import Goal
from tourney.ranking.sorters.frontier.gaps import PairSums

_SCALE = 1.0
"""The rounds that runs take, over the tree's weight. Calibrated against the simulator."""
_LEARNING = 2.5
"""The log-evidence that a pair loses while its bets adapt to a gap much wider than the margin."""
_DOUBT = 0.12
"""The relative error of that, even when the ratings are known."""


def likely_rounds(
    certificate: Certificate,
    goal: Goal,
    guess: Floats | None,
    noise: float,
    rng: np.random.Generator,
) -> Floats:
    """Some equally likely totals, at the guessed ratings or in fields that fit the results."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    k, epsilon = certificate.k, edge(goal.margin)
    within = EloEvidence.infer(certificate.bounds(), goal.margin).within
    evidence = certificate.evidence.log_evidence(goal.margin)[:k, :k]
    lacking = np.maximum(goal.threshold(k) - evidence, 0) * ~within
    if guess is None:
        fields = list(islice(_likely_fields(certificate, noise, rng), max(1, min(40, 800 // k))))
    else:
        fields = [guess]
    totals = []
    for rating in fields:
        drift = np.tanh((rating[:, None] - rating) / 2)
        gain = np.maximum(drift + epsilon, 1e-6)
        learning = _LEARNING * np.maximum(drift, 0) / gain * lacking / goal.threshold(k)
        # No bet is large enough to make full use of a nearly sure result.
        square = np.maximum(noise * (1 - drift**2) + gain**2, 0.8 * gain)
        rounds = 2 * (lacking + learning) * square / gain**2
        order = np.argsort(-rating, kind="stable")
        rounds = np.triu(np.minimum(rounds, rounds.T)[np.ix_(order, order)], 1)
        rounds[goal.places(k) :] = 0
        if goal.agreement < 1:
            costs = np.sort(rounds[np.triu_indices(k, 1)])
            rounds[rounds > costs[goal.pairs_needed(k) - 1]] = 0
        totals.append(-minimum_spanning_tree(-rounds).sum())
    luck = rng.lognormal(0.0, _DOUBT, (400 // len(fields), len(fields)))
    likely: Floats = (_SCALE * luck * totals).ravel()
    return likely


def _likely_fields(
    certificate: Certificate, noise: float, rng: np.random.Generator
) -> Iterator[Floats]:
    """Ratings drawn from what the results leave possible.

    Estimates are more spread out than the truth, which matters most in a close field. So they are
    drawn together by a prior whose spread is what their own errors do not explain.
    """
    k, rating = certificate.k, certificate.strength()
    rounds = PairSums.of(certificate.table).rounds
    weights = rounds * (1 - np.tanh((rating[:, None] - rating) / 2) ** 2) / (4 * noise)
    information = np.diag(weights.sum(axis=1)) - weights
    played, spread = rounds.sum(axis=1) > 0, UNPLAYED_SPREAD**2
    if played.any():
        error = float(np.median(1 / information.diagonal()[played]))
        spread = max(float(rating[played].var()) - error, error / 10)
    covariance = np.linalg.inv(
        information + np.diag(1 / np.where(played, spread, UNPLAYED_SPREAD**2))
    )
    mean, root = covariance @ information @ rating, np.linalg.cholesky(covariance)
    while True:
        yield mean + root @ rng.standard_normal(k)

"""What the forecasts of both kinds of evidence share: the fields, the noise and the luck."""

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.fit_test import elo_fit_test
from tourney.ranking.played import unstaked
from tourney.ranking.sorters.frontier.gaps import Gaps, PairSums

NEVER = 1e13  # rounds
_PRIOR_PRECISION = 0.01  # of a rating, in logits
_USUAL_NOISE, _PRIOR_ROUNDS, _LEAST_NOISE = 0.3, 6, 0.01


def variance(noise: float, drift: Floats) -> Floats:
    """Of x with this mean, if it is `noise` between equals. Draws fall as the gap grows."""
    lead: Floats = np.abs(drift)
    return (noise + lead / 2) * (1 - lead)


def measured_noise(certificate: Certificate) -> float:
    """The `noise` that explains the scatter of each pair's rounds about their own mean."""
    sums, rating = PairSums.of(certificate.table), certificate.strength()
    rounds, drift = np.maximum(sums.rounds, 1), np.tanh((rating[:, None] - rating) / 2)
    scatter = sums.squares - sums.lead**2 / rounds - (rounds - 1) * variance(0, drift)
    room = ((rounds - 1) * (1 - np.abs(drift))).sum() + _PRIOR_ROUNDS
    return max(_LEAST_NOISE, float((scatter.sum() + _PRIOR_ROUNDS * _USUAL_NOISE) / room))


def likely_fields(
    certificate: Certificate, noise: float, draws: int, rng: np.random.Generator
) -> list[Floats]:
    """Each pair's gap. The fields follow the Elo model, unless the results are far from it."""
    sums, rating = PairSums.of(certificate.table), certificate.strength()
    fit = elo_fit_test(certificate.table, rating)
    # Pairs stop when their scores are high, which alone may fail the test narrowly.
    if fit and fit.failed and fit.statistic > 2 * fit.degrees:
        return Gaps.fit(sums).fields(draws, rng)
    drift = np.tanh((rating[:, None] - rating) / 2)
    weights = sums.rounds * (1 - drift**2) ** 2 / (4 * variance(noise, drift) + 1e-12)
    covariance = np.linalg.inv(np.diag(weights.sum(axis=1) + _PRIOR_PRECISION) - weights)
    none = np.zeros_like(weights)
    return Gaps(rating, covariance, trust=none, own=none, residual=none).fields(draws, rng)


def rounds_to_gain(
    lacking: Floats, bet: Floats, mean: Floats, variance: Floats, luck: Floats
) -> Floats:
    """Until a bet on payoffs of this mean and variance has gained the log-evidence that it lacks.

    Their sum ends `luck` standard deviations above its mean, so this is a quadratic in √rounds.
    """
    swing = bet * np.sqrt(variance) / (1 + bet * np.maximum(mean, 0))
    growth, push = np.log1p(bet * mean) - swing**2 / 2, swing * luck
    lacking = np.maximum(lacking, 0)
    discriminant = push**2 + 4 * growth * lacking
    pace = (push + np.sqrt(np.abs(discriminant))) * (discriminant >= 0)
    return np.minimum((2 * lacking / np.maximum(pace, 1e-12)) ** 2, NEVER)


def stakes_left(certificate: Certificate) -> float:
    """The weight that each pair would gain, if they were divided evenly."""
    shares = certificate.goal.shares
    return max(1e-9, unstaked(certificate.choices) * shares.stakes / shares.pairs)

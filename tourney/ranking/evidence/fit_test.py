"""Tests whether the pairs' scores fit the Elo model. It can deny that, never confirm it."""

from dataclasses import dataclass

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.evidence.betting import OUTCOMES
from tourney.ranking.goal import Pair
from tourney.ranking.ratings import LOGIT_PER_ELO

NEAR = 75 * LOGIT_PER_ELO
"""The model is assumed only of engines that seem to be this close."""
_TESTED = 2 * NEAR
"""The widest gap of a pair whose rounds may be in a couple."""
_LEVEL = 0.0001
"""The test is repeated as the games come in, and a false alarm costs many games."""
_MIN_ROUNDS = 10
_ROUNDS_ALONE = 50
"""With fewer, the tail of one pair's score is too far from normal."""
_PRIOR_ROUNDS = 30
"""How many of a pair's own rounds weigh as much as the field's, in estimating its variance."""


@dataclass(frozen=True)
class FitTest:
    statistic: float
    degrees: int
    p_value: float
    """Of χ² or of the worst pair alone, whichever is less, allowing for both being tried."""
    worst_pair: Pair
    """The pair that is furthest from the model. Its first scores more than the ratings predict."""
    score: float
    """Of that first engine against the other, from 0 to 1."""
    expected: float
    """The score that the ratings predict."""

    @property
    def failed(self) -> bool:
        return self.p_value < _LEVEL


def elo_fit_test(table: Floats, strength: Floats) -> FitTest | None:
    """Test the five counts against ratings in logits. None until the pairs played form a loop."""
    rounds, mean = table.sum(axis=2), np.tanh((strength[:, None] - strength) / 2)
    own = table @ OUTCOMES / np.maximum(rounds, 1)
    is_tested = (np.abs(mean) <= np.tanh(_TESTED / 2)) & (rounds >= _MIN_ROUNDS)
    first, second = np.nonzero(np.triu(is_tested))
    if len(first) < 3:
        return None
    from scipy.special import chdtrc  # slow to import, and most runs never need it

    n, mean, own = rounds[first, second], mean[first, second], own[first, second]
    scatter, slope = table[first, second] @ OUTCOMES**2 - n * own**2, 1 - mean**2
    noise = (scatter.sum() + 1) / ((n - 1) * slope).sum()
    variance = (scatter + _PRIOR_ROUNDS * noise * slope) / (n - 1 + _PRIOR_ROUNDS) / n

    # One step of weighted least squares fits the ratings to these pairs alone.
    k, weight = len(table), slope**2 / variance
    laplacian = np.zeros((k, k))
    laplacian[first, second] = laplacian[second, first] = -weight
    np.fill_diagonal(laplacian, -laplacian.sum(axis=1))
    pull = weight * (own - mean) / slope
    net = np.bincount(first, pull, k) - np.bincount(second, pull, k)
    inverse = np.linalg.pinv(laplacian, 1e-10, hermitian=True)
    shift = inverse @ net
    leverage = weight * (
        inverse[first, first] + inverse[second, second] - 2 * inverse[first, second]
    )
    degrees = len(first) - round(leverage.sum())
    if degrees < 1:
        return None
    residual = (own - mean - slope * (shift[first] - shift[second])) / np.sqrt(variance)
    alone = residual**2 / np.maximum(1 - leverage, 1e-6) * (n >= _ROUNDS_ALONE)
    statistic, worst = float(residual @ residual), int((alone + 1e-6 * residual**2).argmax())
    p_value = chdtrc(degrees, statistic)
    if degrees > 1:
        p_value = min(1, 2 * p_value, 2 * len(first) * chdtrc(1, alone[worst]))
    side = 1 if own[worst] > mean[worst] else -1
    pair = (int(first[worst]), int(second[worst]))
    return FitTest(
        statistic,
        degrees,
        float(p_value),
        pair if side > 0 else (pair[1], pair[0]),
        float(1 + side * own[worst]) / 2,
        float(1 + side * mean[worst]) / 2,
    )

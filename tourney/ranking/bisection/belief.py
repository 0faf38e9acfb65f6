"""Where the drop probably is. This chooses games and gives estimates, and certifies nothing.

One commit may have dropped, by an unknown amount. Besides that, every commit drifts by a normal
amount of unknown size, and all may share a slope. So a second drop or a gain is taken for large
drift, and a slow decline for a slope. A pair's lead is taken as normal too, so nothing is sampled.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tourney.ranking.arrays import Floats, Ints
from tourney.ranking.bisection.commits import Commits
from tourney.ranking.evidence.betting import OUTCOMES
from tourney.ranking.goal import Pair
from tourney.ranking.ratings import LOGIT_PER_ELO

_NO_DROP = 0.05
_DROPS = 4 * 1.8 ** np.arange(9)  # Elo
_DROP_VARIANCES = (0.3 * _DROPS) ** 2
_DROP_CHANCES = np.array([1, 3, 8, 10, 8, 5, 3, 1, 1]) / 40
# A commit's drift and the whole slope, as standard deviations in Elo, and the chance of both.
_DRIFTS, _SLOPES, _CHANCES = np.array(
    [(0.2, 0, 0.5), (1, 0, 0.35), (4, 0, 0.08), (20, 0, 0.02), (0.5, 40, 0.05)]
).T

_ELO_PER_X = 2 / LOGIT_PER_ELO
_USUAL_VARIANCE, _LEAST_VARIANCE = 0.25, 0.01  # of a round's x
_PRIOR_ROUNDS = 6  # that a pair's variance borrows from the other pairs
_NOISE = 1.4  # a pair whose variance is within this factor of the usual one has that
# What is known without a game stands for so many tied rounds.
_SAME_PROGRAM, _SAME_SEARCHES = 10_000, 48
_TIE = np.eye(5)[2]


class _Leads(NamedTuple):
    """Of the older commit of each pair, in Elo."""

    pairs: Ints
    means: Floats
    variances: Floats
    round_variance: float  # of one round, in a pair that has not played


def _leads(commits: Commits, counts: Mapping[Pair, Floats]) -> _Leads:
    played = np.array([*counts.values()]).reshape(-1, 5)
    usual = _variance(_scatter(played).sum(), played.sum(), _USUAL_VARIANCE)
    ties = dict.fromkeys(commits.same_searches, _SAME_SEARCHES)
    ties |= dict.fromkeys(commits.same_program, _SAME_PROGRAM)
    known = {**counts} | {pair: counts.get(pair, 0) + n * _TIE for pair, n in ties.items()}
    known = {pair: each for pair, each in known.items() if each.any()}
    table = np.array([*known.values()]).reshape(-1, 5)
    rounds = table.sum(axis=1)
    x = table @ OUTCOMES / (rounds + 0.5)  # which keeps a sweep finite
    # Commits that play the same games tie every round, and so are soon known to be level.
    own = _variance(_scatter(table), rounds, usual)
    variances = np.clip(usual, own / _NOISE, own * _NOISE) / rounds / (1 - x**2) ** 2
    return _Leads(
        np.array([*known], dtype=np.int64).reshape(-1, 2),
        _ELO_PER_X * np.arctanh(x),
        _ELO_PER_X**2 * variances,
        _ELO_PER_X**2 * float(usual),
    )


def _scatter(table: Floats) -> Floats:
    scatter: Floats = table @ OUTCOMES**2 - (table @ OUTCOMES) ** 2 / table.sum(axis=1).clip(1)
    return scatter


def _variance(scatter: Floats, rounds: Floats, prior: Floats | float) -> Floats:
    return np.maximum(_LEAST_VARIANCE, (scatter + _PRIOR_ROUNDS * prior) / (rounds + _PRIOR_ROUNDS))


class Belief:
    """From the five counts of each pair that has played, for its older commit.

    Its arrays are by the commit that dropped. GOOD cannot have, so 0 stands for no drop.
    """

    def __init__(self, commits: Commits, counts: Mapping[Pair, Floats]) -> None:
        self._numbers = np.arange(commits.count)
        self._pairs, leads, variances, self.round_variance = _leads(commits, counts)
        older, newer = self._pairs.T
        spans = (older[:, None] < self._numbers) & (self._numbers <= newer[:, None])
        covariance = self._shared_drift(self._pairs) + np.diag(variances)
        precision = np.linalg.inv(covariance)
        # From here on, the first axis is the kind of drift.
        self._weighted_leads, self._weighted_spans = precision @ leads, precision @ spans
        fit = self._weighted_leads @ leads + np.linalg.slogdet(covariance)[1]
        signal = (self._weighted_leads @ spans)[..., None]
        information = (self._weighted_spans * spans).sum(axis=1)[..., None]

        # The last axis is the size of the drop.
        shrink = 1 + _DROP_VARIANCES * information
        gain = 2 * _DROPS * signal + _DROP_VARIANCES * signal**2 - _DROPS**2 * information
        log_odds = (gain / shrink - np.log(shrink) - fit[:, None, None]) / 2
        prior = np.where(self._numbers, (1 - _NO_DROP) / (commits.count - 1), _NO_DROP)
        odds = np.exp(np.maximum(log_odds - log_odds.max(), -200))
        odds *= _CHANCES[:, None, None] * prior[:, None] * _DROP_CHANCES
        total = odds.sum(axis=(0, 2))
        sizes = (_DROPS + _DROP_VARIANCES * signal) / shrink
        self.chances: Floats = total / total.sum()
        self._drift_chances = odds.sum(axis=2) / total
        self._weighted_drops = (odds * sizes).sum(axis=2) / total * (self._numbers > 0)

    def losses(self, points: Ints) -> Floats:
        """The Elo that each of these commits has lost since GOOD, by the commit that dropped."""
        shared = self._shared_drift(np.stack([np.zeros_like(points), points], axis=1))
        drift = np.einsum("kmp,kp->km", shared, self._weighted_leads)
        unexplained = (self._numbers <= points[:, None]) - shared @ self._weighted_spans
        dropped = np.einsum("kc,kmc->cm", self._weighted_drops, unexplained)
        losses: Floats = self._drift_chances.T @ drift + dropped
        return losses

    def of_links(self, links: Ints) -> Floats:
        """The chance that the drop is in each. They must be all the links, in order."""
        return np.add.reduceat(self.chances, links[:, 0] + 1)

    def _shared_drift(self, pairs: Ints) -> Floats:
        """The covariance of the drift across these pairs with that across the pairs that played."""
        (older, newer), (starts, ends) = pairs.T, self._pairs.T
        overlap = (np.minimum.outer(newer, ends) - np.maximum.outer(older, starts)).clip(0)
        parts = np.outer(newer - older, ends - starts) / (len(self._numbers) - 1) ** 2
        shared: Floats = np.multiply.outer(_DRIFTS**2, overlap)
        return shared + np.multiply.outer(_SLOPES**2, parts)

"""Where the drop probably is. This chooses games and gives estimates, and certifies nothing.

One commit may have dropped, by an unknown amount. Besides that, every commit drifts by a normal
amount of unknown size, and all may share a slope. So a second drop or a gain is taken for large
drift, and a slow decline for a slope. A pair's lead is taken as normal too, so nothing is sampled.
"""

import numpy as np

from tourney.ranking.arrays import Floats, Ints
from tourney.ranking.bisection.leads import Leads

_NO_DROP = 0.05
_DROPS = 4 * 1.8 ** np.arange(9)  # Elo
_DROP_VARIANCES = (0.3 * _DROPS) ** 2
_DROP_CHANCES = np.array([1, 3, 8, 10, 8, 5, 3, 1, 1]) / 40
# A commit's drift and the whole slope, as standard deviations in Elo, and the chance of both.
_DRIFTS, _SLOPES, _CHANCES = np.array(
    [(0.2, 0, 0.5), (1, 0, 0.35), (4, 0, 0.08), (20, 0, 0.02), (0.5, 40, 0.05)]
).T


class Belief:
    """Its arrays are by the commit that dropped. GOOD cannot have, so 0 stands for no drop."""

    def __init__(self, known: Leads) -> None:
        self._pairs, spans, leads, variances, self.round_variance = known
        self._numbers = np.arange(spans.shape[1])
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
        prior = np.where(self._numbers, (1 - _NO_DROP) / self._numbers[-1], _NO_DROP)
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
        parts = np.outer(newer - older, ends - starts) / self._numbers[-1] ** 2
        shared: Floats = np.multiply.outer(_DRIFTS**2, overlap)
        shared += np.multiply.outer(_SLOPES**2, parts)
        return shared

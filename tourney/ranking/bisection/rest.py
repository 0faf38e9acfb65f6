"""An estimate of what the other commits have lost, once a drop has been found."""

import math
from typing import NamedTuple

import numpy as np

from tourney.ranking.bisection.leads import Leads
from tourney.ranking.goal import Pair
from tourney.ranking.ratings import Z95

_PRIOR_DROPS = 4  # the rest's standard deviation before any game, in units of the drop
_CLEAR_LOG_ODDS = 2.0
_CLEAR_DEVIATIONS = 1.65


class Rest(NamedTuple):
    """In Elo."""

    loss: float
    deviation: float
    drop: float  # the one that was found

    @classmethod
    def of(cls, leads: Leads, link: Pair) -> "Rest":
        """The link must have played, and must not be the whole history."""
        place = leads.pairs.tolist().index(list(link))
        drop, others = max(1.0, float(leads.means[place])), ~leads.spans[place]
        others[0] = False
        prior = (_PRIOR_DROPS * drop) ** 2 / np.where(others, others.sum(), link[1] - link[0])
        covariance = (leads.spans * prior) @ leads.spans.T + np.diag(leads.variances)
        shared = leads.spans @ (prior * others)
        weights = np.linalg.solve(covariance, shared)
        variance = prior @ others - weights @ shared
        return cls(float(weights @ leads.means), math.sqrt(max(variance, 1e-9)), drop)

    @property
    def error(self) -> float:
        """Half of the 95% interval."""
        return Z95 * self.deviation

    @property
    def is_known(self) -> bool:
        """Whether the games tell no further loss from one as large as the drop."""
        return abs(self.loss - self.drop / 2) * self.drop >= _CLEAR_LOG_ODDS * self.deviation**2

    @property
    def seems_real(self) -> bool:
        return self.loss > _CLEAR_DEVIATIONS * self.deviation

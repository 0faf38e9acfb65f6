"""The engines whose mean is zero, in a group with no fixed rating.

The mean of all would pass the doubt about a stray, which few games tie to the rest, on to every
interval. So strays are left out of the mean, unless they make hardly any difference to it.
"""

import numpy as np

from tourney.ranking.arrays import Floats, Ints
from tourney.ranking.rating_model import Covariance

_FEW_GAMES = 30
"""Between equals. A tie weaker than this makes a stray, if it is between these two ratios."""
_NEVER_STRAY, _ALWAYS_STRAY = 2.0, 5.0
"""An engine's error over the typical one."""
_HARMLESS = 0.05
"""The share by which strays may change another engine's interval and stay in the mean."""


def choose_reference(covariance: Covariance, group: Ints) -> Ints:
    if len(group) < 3:
        return group
    # The engine nearest to the mean is on the larger side of any weak link.
    centre = group[covariance.model_variances[group].argmin()]
    errors = np.sqrt(covariance.model_gap_variances(centre, group))
    typical = _typical(errors[group != centre])
    limit = np.clip(2 / np.sqrt(_FEW_GAMES), _NEVER_STRAY * typical, _ALWAYS_STRAY * typical)
    core: Ints = group[errors <= limit]
    if len(core) == len(group):
        return group
    change = np.sqrt(covariance.variances[core] / covariance.variances_against(core, core))
    return group if np.abs(change - 1).max() < _HARMLESS else core


def _typical(errors: Floats) -> float:
    """A median in which small errors weigh more, so that it holds even if most are strays."""
    ordered = np.sort(errors)
    weight = np.cumsum(1 / ordered)
    return float(ordered[np.searchsorted(weight, weight[-1] / 2)])

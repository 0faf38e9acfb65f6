"""The margins and bets of the evidence that assumes Elo.

Logged claims are checked against these numbers, so they are part of the log's format.
"""

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.evidence.couples import LEADS, WEIGHTS
from tourney.ranking.goal import MAX_MARGIN
from tourney.ranking.ratings import LOGIT_PER_ELO

_STEPS = ((0, 5, 0.5), (5, 50, 1), (50, 100, 2), (100, 200, 5), (200, 400, 10), (400, 1000, 50))
MARGINS: Floats = np.concatenate([*(np.arange(*step) for step in _STEPS), [MAX_MARGIN]])
EDGES: Floats = np.tanh(MARGINS * LOGIT_PER_ELO / 2)
MOMENTS: Floats = np.stack([LEADS, WEIGHTS, LEADS**2, LEADS * WEIGHTS, WEIGHTS**2], axis=1)
"""For each kind of observation, what it adds to the five sums that the bets follow from."""

_BOLDNESS = 1.2
"""The pairs that cross early are the lucky ones, so a bet a little above the safest pays."""
_TRUST = 0.55
"""The share of a pair's lead that the bet counts on."""
_SHRINK = 2.0
"""The lead is first reduced by its standard error, but by no more than this times the margin."""
_DOUBT = 2.0
"""The bet falls once the pair is behind by this many standard errors."""
_DUE = 16.0
"""About the (margin / standard error)² at which a tie is certified. Past it, the doubt fades."""
_MAX_BET = 0.85
_PRIOR = 2.0
"""Imaginary rounds between equals that never draw."""


def bets(moments: Floats) -> Floats:
    """For each row of a pair's sums and each margin, about the bet that gains fastest.

    That is the mean payoff over its mean square. The mean is guessed to be the margin itself, as
    for a tie, until the pair's lead stands out from its standard error.
    """
    leads, weights, squares, products, weight_squares = moments.T[..., None]
    total = weights + _PRIOR
    lead = leads / total
    variance = (squares - 2 * lead * products + lead**2 * weight_squares + _PRIOR / 2) / total
    error = np.sqrt(variance / total)
    ahead = np.maximum(lead - np.minimum(error, _SHRINK * EDGES), 0)
    overdue = np.maximum((EDGES / error) ** 2 / _DUE, 1)
    behind = np.maximum(-lead - _DOUBT * error / overdue, 0)
    return bet_on(EDGES, ahead, variance, behind)


def bet_on(
    edge: Floats | float, ahead: Floats, variance: Floats, behind: Floats | float = 0
) -> Floats:
    """For a pair that is surely so far ahead, or behind."""
    mean = np.maximum(edge + _TRUST * ahead - behind, 0)
    chosen: Floats = np.minimum(_BOLDNESS * mean / (variance + mean**2 / 2), _MAX_BET)
    return chosen

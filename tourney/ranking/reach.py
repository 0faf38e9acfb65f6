"""Tells when more games would not reach the goal, because too few of them are evidence.

This only decides when a run gives up. It certifies nothing.
"""

import numpy as np

from tourney.ranking.arrays import Bools, Floats
from tourney.ranking.evidence.counts import Sums
from tourney.ranking.results import BLANK, estimated

LEAST_GAIN = 0.2
"""A claim is out of reach with less than this share of its payoff left: 25 times the games."""
LEAST_FAULTS = 10
"""Games. Fewer say too little about those to come."""
_STANDARD_ERRORS = 3.0
_FEWEST_BLANKS, _ENOUGH_BLANKS = 10, 200


def are_blocked(sums: Sums, allowance: Floats | float) -> Bools:
    """The pairs on which the credits leave too little payoff for a claim either way.

    A claim for i against j pays i's lead, plus the allowance for each unit of weight.
    """
    # Each item's credit is below the middle of the two by this much.
    doubt = -(sums.leads + sums.leads.T) / 2
    payoff = sums.leads + allowance * sums.weights
    scatter = np.maximum(sums.squares - sums.leads**2 / np.maximum(sums.weights, 1), 0)
    hoped = payoff + _STANDARD_ERRORS * np.sqrt(scatter + 1)
    too_little = hoped < LEAST_GAIN * (hoped + doubt)
    blocked: Bools = too_little & too_little.T & (doubt >= LEAST_FAULTS / 2)
    return blocked


def is_exhausted(results: bytes) -> bool:
    """Whether a stream's latest rounds are all blank: half of it, or a great many."""
    blanks = len(results) - len(estimated(results).rstrip(bytes([BLANK])))
    return blanks >= max(_FEWEST_BLANKS, min(len(results) / 2, _ENOUGH_BLANKS))

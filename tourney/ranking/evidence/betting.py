"""The betting evidence that one engine of a pair may stand above the other.

A round's result is x in {-1, -1/2, 0, 1/2, 1}. The evidence that its mean exceeds -ε is

    E = Σ weight · Π (1 + bet · (x + ε))

over a fixed set of bets. Otherwise E is a nonnegative supermartingale, which ever reaches 1/α
with probability at most α. docs/guarantee.md has the proof.
"""

import math
from itertools import pairwise

import numpy as np

from tourney.ranking.arrays import Floats, Ints
from tourney.ranking.ratings import LOGIT_PER_ELO

OUTCOMES: Floats = np.linspace(-1.0, 1.0, 5)

_MAIN_BETS, _TAIL_BETS = 13, 13
BETS: Floats = 0.8 * 1.5 ** -np.arange(_MAIN_BETS + _TAIL_BETS, dtype=np.float64)
_TAIL = 1 / (np.arange(1, _TAIL_BETS + 1) * np.arange(2, _TAIL_BETS + 2))
WEIGHTS: Floats = np.concatenate(
    [np.full(_MAIN_BETS, 0.95 / _MAIN_BETS), 0.05 * _TAIL / _TAIL.sum()]
)

_LOG_WEIGHTS = np.log(WEIGHTS)
_ONE_HOT = np.eye(6)[:, :5]
"""By half-points. The last row is for a blank."""
_BLOCK = 8192


def edge(elo: float) -> float:
    """The mean of x for a lead of `elo`; for a margin, this is ε."""
    return math.tanh(elo * LOGIT_PER_ELO / 2)


def log_evidence(counts: Floats | Ints, margin: float = 0.0) -> Floats:
    """log E that the pair's first is stronger, or within `margin`, for each row of five counts."""
    growth = np.log1p(np.outer(OUTCOMES + edge(margin), BETS))
    return mix(np.asarray(counts, dtype=np.float64) @ growth)


def count_results(results: bytes) -> Ints:
    """The five counts of a run of half-points, among which may be blanks."""
    return np.bincount(np.frombuffer(results, np.uint8), minlength=5)[:5]


def running_counts(results: bytes) -> Floats:
    """The five counts after each of the results."""
    return _ONE_HOT.take(np.frombuffer(results, np.uint8), axis=0).cumsum(axis=0)


def trace(results: bytes, margin: float, points: int = 100) -> tuple[Ints, Floats]:
    """The log-evidence for the pair's first at about `points` prefixes, from none to all.

    Each stretch is shown by its highest point, so a chart crosses the threshold if the evidence
    ever did.
    """
    rounds, values = [0], [0.0]
    counts = np.zeros(5)
    cuts = np.unique(np.linspace(0, len(results), max(2, points - 1)).astype(int)).tolist()
    for start, end in pairwise(cuts):
        running = counts + running_counts(results[start:end])
        stretch = log_evidence(running, margin)
        counts, peak = running[-1], int(stretch.argmax())
        shown = sorted({peak, end - start - 1}) if end == len(results) else [peak]
        rounds += [start + at + 1 for at in shown]
        values += stretch[shown].tolist()
    return np.array(rounds), np.array(values)


class Crossings:
    """Finds where a stream first certifies each of a pair's four claims.

    They are: first stronger, second stronger, first within the margin, second within the margin.
    """

    def __init__(self, margin: float, threshold: float) -> None:
        epsilon = edge(margin)
        payoffs = np.stack([OUTCOMES, -OUTCOMES, epsilon + OUTCOMES, epsilon - OUTCOMES])
        self._threshold = threshold
        self._log_growth = np.log1p(payoffs[:, :, None] * BETS)
        self._sums = payoffs.T
        # log(1 + u) <= u - u²/2c while u <= c - 1, so log E <= c·S²/2V, where S and V are the sums
        # of the payoffs and of their squares. That rules most prefixes out without an exponential.
        self._floors = payoffs.T**2 * 2 * threshold / (1 + BETS[0] * (1 + epsilon))

    def find(self, counts: Floats, results: bytes, pending: list[int]) -> dict[int, int]:
        """For each pending claim that `results` certify, how many of them it takes."""
        found: dict[int, int] = {}
        for start in range(0, len(results), _BLOCK):
            running = counts + running_counts(results[start : start + _BLOCK])
            sums = running @ self._sums
            possible = sums * np.abs(sums) > running @ self._floors
            live = possible.any(axis=0).tolist()
            for claim in pending:
                if live[claim] and claim not in found:
                    rows = possible[:, claim].nonzero()[0]
                    reached = mix(running[rows] @ self._log_growth[claim]) >= self._threshold
                    if reached.any():
                        found[claim] = start + int(rows[reached.argmax()]) + 1
            counts = running[-1]
        return found


def mix(log_wealth: Floats) -> Floats:
    """log E, from the log of each bet's product along the last axis."""
    weighted = log_wealth + _LOG_WEIGHTS
    peak = weighted.max(axis=-1)
    mixed: Floats = peak + np.log(np.exp(weighted - peak[..., None]).sum(axis=-1))
    return mixed

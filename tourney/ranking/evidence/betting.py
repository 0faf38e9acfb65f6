"""The betting evidence that one engine of a pair may stand above the other.

A round's result is x in {-1, -1/2, 0, 1/2, 1}. The evidence that its mean exceeds -ε is

    E = Σ weight · Π (1 + bet · (x + ε))

over a fixed set of bets. Otherwise E is a nonnegative supermartingale, which ever reaches 1/α
with probability at most α. A stake adds a term to the sum, whose product begins at a later round.
docs/guarantee.md has the proof.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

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


def edge(elo: float) -> float:
    """The mean of x for a lead of `elo`; for a margin, this is ε."""
    return math.tanh(elo * LOGIT_PER_ELO / 2)


class Staked(NamedTuple):
    """The stakes on one engine of a pair, by bet. The arrays may have rows, for several engines."""

    log_weights: Floats
    before: Floats
    """The five counts when each started."""

    @classmethod
    def of(cls, credited: bytes, stakes: Iterable[tuple[int, int, float]]) -> "Staked":
        """From each stake's bet, start and weight. Those that start after these rounds are out."""
        staked = cls(np.full(len(BETS), -np.inf), np.zeros((len(BETS), 5)))
        for bet, start, weight in stakes:
            if start < len(credited):
                staked.log_weights[bet] = math.log(weight)
                staked.before[bet] = count_results(credited[:start])
        return staked

    def as_weights(self, log_factors: Floats, rounds: Floats) -> Floats:
        """The log of each bet's whole weight after so many rounds, as if it were from the start."""
        missed = np.einsum("...kr,...rk->...k", self.before, log_factors)
        has_started = self.before.sum(axis=-1) < rounds[..., None]
        return np.logaddexp(_LOG_WEIGHTS, np.where(has_started, self.log_weights - missed, -np.inf))


UNSTAKED = Staked.of(b"", ())


def log_factors(margin: float) -> Floats:
    """By result and bet."""
    return np.log1p(np.outer(OUTCOMES + edge(margin), BETS))


def log_evidence(counts: Floats | Ints, margin: float = 0.0, staked: Staked = UNSTAKED) -> Floats:
    """log E that the pair's first is stronger, or within `margin`, for each row of five counts."""
    rows, factors = np.asarray(counts, dtype=np.float64), log_factors(margin)
    if staked is UNSTAKED:
        return mix(rows @ factors)
    return mix(rows @ factors, staked.as_weights(factors, rows.sum(axis=-1)))


def count_results(results: bytes) -> Ints:
    """The five counts of a run of half-points, among which may be blanks."""
    return np.bincount(np.frombuffer(results, np.uint8), minlength=5)[:5]


def running_counts(results: bytes) -> Floats:
    """The five counts after each of the results."""
    return _ONE_HOT.take(np.frombuffer(results, np.uint8), axis=0).cumsum(axis=0)


def trace(
    results: bytes, margin: float, points: int = 100, staked: Staked = UNSTAKED
) -> tuple[Ints, Floats]:
    """The log-evidence for the pair's first at about `points` prefixes, from none to all.

    Each stretch is shown by its highest point, so a chart crosses the threshold if the evidence
    ever did.
    """
    rounds, values = [0], [0.0]
    counts = np.zeros(5)
    cuts = np.unique(np.linspace(0, len(results), max(2, points - 1)).astype(int)).tolist()
    for start, end in pairwise(cuts):
        running = counts + running_counts(results[start:end])
        stretch = log_evidence(running, margin, staked)
        counts, peak = running[-1], int(stretch.argmax())
        shown = sorted({peak, end - start - 1}) if end == len(results) else [peak]
        rounds += [start + at + 1 for at in shown]
        values += stretch[shown].tolist()
    return np.array(rounds), np.array(values)


class Crossing:
    """Finds where a stream first certifies that its engine is within a margin."""

    def __init__(self, margin: float, threshold: float) -> None:
        self._margin, self._threshold = margin, threshold
        self._payoffs, self._factors = OUTCOMES + edge(margin), log_factors(margin)
        # log(1 + u) <= u - u²/2c while u <= c - 1, so no bet's log-product is above c·S²/2V, where
        # S and V are the sums of the payoffs and of their squares. That rules most prefixes out.
        self._floors = self._payoffs**2 * 2 / (1 + BETS[0] * (1 + edge(margin)))

    def find(self, running: Floats, staked: Staked = UNSTAKED) -> int | None:
        """The first of these rows of five counts that does, counted from 1."""
        needed = self._threshold
        if staked is not UNSTAKED:
            needed -= float(mix(np.zeros(1), staked.as_weights(self._factors, running[-1].sum())))
        sums = running @ self._payoffs
        rows = np.flatnonzero(np.maximum(sums, 0) * sums >= running @ self._floors * needed)
        if not len(rows):
            return None
        reached = log_evidence(running[rows], self._margin, staked) >= self._threshold
        return int(rows[reached.argmax()]) + 1 if reached.any() else None


def mix(log_wealth: Floats, log_weights: Floats = _LOG_WEIGHTS) -> Floats:
    """log E, from the log of each bet's product along the last axis."""
    weighted = log_wealth + log_weights
    peak = weighted.max(axis=-1)
    mixed: Floats = peak + np.log(np.exp(weighted - peak[..., None]).sum(axis=-1))
    return mixed

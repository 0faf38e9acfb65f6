"""The generalised sequential probability ratio test on pentanomial counts.

The log-likelihood ratio compares the likeliest distribution of rounds under each hypothesis, by
Michel Van den Bergh's method, as in fastchess. It is a test, and no part of the certificate.

H1 is accepted on the first engine's credits, and H0 on the second's.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.evidence.betting import count_results, edge, running_counts
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.results import credits_of

_SCORES = np.linspace(0.0, 1.0, 5)
_EMPTY_CELL = 1e-3
"""What an outcome not yet seen counts for, as in fastchess."""
_STRIDE = 64
_BLOCK = 512 * _STRIDE


@dataclass(frozen=True)
class SprtState:
    llr: float
    decision: Literal["H0", "H1"] | None
    rounds: int


@dataclass(frozen=True)
class Sprt:
    """H0: the pair's first engine leads by `elo0`. H1: it leads by `elo1`."""

    elo0: float
    elo1: float
    alpha: float = 0.05
    beta: float = 0.05
    model: Literal["normalized", "logistic"] = "normalized"

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, counts: Sequence[int]) -> float:
        if not sum(counts):
            return 0.0
        return float(_ratios(self, np.array([counts], dtype=np.float64))[0][0])

    def shown_llr(self, results: bytes) -> float:
        """After all of these results, whether or not it has reached a bound."""
        first, second = map(count_results, credits_of(results))
        return _nearer_zero(self.llr(first.tolist()), self.llr(second[::-1].tolist()))

    def midpoint(self, deviation: float) -> float:
        """The mean of x halfway between the hypotheses, given the standard deviation of x."""
        elo = (self.elo0 + self.elo1) / 2
        if self.model == "logistic":
            return edge(elo)
        return elo * LOGIT_PER_ELO / math.sqrt(2) * deviation

    def decide(self, results: bytes) -> SprtState:
        """The state at the first crossing of a bound, or else after the last result."""
        return SprtTracker(self).add(results)


class SprtTracker:
    """A test in progress, for results that arrive a few at a time."""

    def __init__(self, sprt: Sprt) -> None:
        self.sprt = sprt
        self.state = SprtState(0.0, None, 0)
        self._least, self._most = np.zeros(5), np.zeros(5)
        """The five counts of the first engine's credits, and of what the second's leave it."""

    def add(self, results: bytes) -> SprtState:
        """Append the next results. Those after the decision are ignored."""
        while results and self.state.decision is None:
            size = min(_BLOCK, max(2 * _STRIDE, 2 * self.state.rounds))
            self._add_block(bytes(results[:size]))
            results = results[size:]
        return self.state

    def _add_block(self, results: bytes) -> None:
        first, second = map(running_counts, credits_of(results))
        least, most = self._least + first, self._most + second[:, ::-1]
        rows = self._rows_to_check(least)
        if np.array_equal(least, most):
            low = high = _ratios(self.sprt, least[rows])[0]
        else:
            rows = sorted({*rows, *self._rows_to_check(most)})
            low, high = _ratios(self.sprt, least[rows])[0], _ratios(self.sprt, most[rows])[0]
        lower, upper = self.sprt.bounds
        passed, failed = low >= upper, high <= lower
        crossed = passed != failed
        at = int(crossed.argmax()) if crossed.any() else -1
        self._least, self._most = least[rows[at]], most[rows[at]]
        rounds = self.state.rounds + rows[at] + 1
        if not crossed[at]:
            self.state = SprtState(_nearer_zero(float(low[at]), float(high[at])), None, rounds)
        elif passed[at]:
            self.state = SprtState(float(low[at]), "H1", rounds)
        else:
            self.state = SprtState(float(high[at]), "H0", rounds)

    def _rows_to_check(self, running: Floats) -> list[int]:
        """The prefixes where the ratio may be at a bound, and the last.

        Over a short stride the ratio is nearly linear in the counts. A stride is skipped if the
        tangent from its start stays clear of the bounds, and ends close to the true ratio.
        """
        n = len(running)
        if n <= 4 * _STRIDE:
            return list(range(n))
        anchors = np.append(np.arange(0, n - 1, _STRIDE), n - 1)
        llr, slopes = _ratios(self.sprt, running[anchors])
        stride = np.maximum(np.arange(n) - 1, 0) // _STRIDE
        line = llr[stride] + ((running - running[anchors[stride]]) * slopes[stride]).sum(axis=1)
        bent = np.abs(line[anchors[1:]] - llr[1:]) > 0.01
        lower, upper = self.sprt.bounds
        doubtful = bent[stride] | (line < lower + 0.05) | (line > upper - 0.05)
        doubtful[-1] = True
        return [int(row) for row in doubtful.nonzero()[0]]


def _nearer_zero(low: float, high: float) -> float:
    """The one ratio to show for the two: what both of them support."""
    return sorted((low, 0.0, high))[1]


def _ratios(sprt: Sprt, counts: Floats) -> tuple[Floats, Floats]:
    """For each row of counts, the log-likelihood ratio and what each outcome adds to it."""
    n = len(counts)
    counts = np.where(counts > 0, counts, _EMPTY_CELL)
    seen = np.tile(counts / counts.sum(axis=1, keepdims=True), (2, 1))
    if sprt.model == "logistic":
        means = np.repeat([(1 + edge(sprt.elo0)) / 2, (1 + edge(sprt.elo1)) / 2], n)
        likeliest = _tilt(seen, _SCORES - means[:, None])
    else:
        # Normalized Elo is the lead in standard deviations of a game, and a round has two.
        leads = np.repeat([sprt.elo0, sprt.elo1], n) * LOGIT_PER_ELO / math.sqrt(2)
        likeliest = _with_lead(seen, leads[:, None])
    slopes = np.log(likeliest[n:] / likeliest[:n])
    return (counts * slopes).sum(axis=1), slopes


def _with_lead(seen: Floats, lead: Floats) -> Floats:
    """The likeliest distributions whose mean is `lead` standard deviations above one half.

    The constraint is linearised at the current mean and deviation, until those stop moving.
    """
    # The widest distribution with this lead; from there the first constraint can always be met.
    deviation = 0.5 / np.sqrt(1 + lead**2)
    mean = 0.5 + lead * deviation
    likeliest = seen.copy()
    rows = np.arange(len(seen))
    for _ in range(50):
        z = (_SCORES - mean) / deviation
        fitted = _tilt(seen[rows], _SCORES - 0.5 - lead[rows] * deviation * (1 + z**2) / 2)
        moving = np.abs(fitted - likeliest[rows]).max(axis=1) > 1e-9
        likeliest[rows] = fitted
        rows, fitted = rows[moving], fitted[moving]
        if not len(rows):
            break
        mean = (fitted * _SCORES).sum(axis=1, keepdims=True)
        deviation = np.sqrt((fitted * (_SCORES - mean) ** 2).sum(axis=1, keepdims=True))
    return likeliest


def _tilt(seen: Floats, values: Floats) -> Floats:
    """The likeliest distributions under which `values` have mean zero: seen / (1 + θ·values)."""
    floor, ceiling = -1 / values.max(axis=1), -1 / values.min(axis=1)
    low, high = floor, ceiling
    theta = np.zeros(len(seen))
    for _ in range(100):
        terms = values / (1 + theta[:, None] * values)
        mean, square = (seen * terms).sum(axis=1), (seen * terms**2).sum(axis=1)
        low, high = np.where(mean > 0, theta, low), np.where(mean < 0, theta, high)
        # Newton's step on the mean times the distances to its two poles, which is far straighter.
        step = mean / (square - mean * (1 / (theta - floor) - 1 / (ceiling - theta)))
        done = np.abs(step) <= 1e-12 * (1 + np.abs(theta))
        inside = (low < theta + step) & (theta + step < high)
        theta = np.where(inside, theta + step, np.where(done, theta, (low + high) / 2))
        if done.all():
            break
    tilted: Floats = seen / (1 + theta[:, None] * values)
    return tilted

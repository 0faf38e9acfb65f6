"""Guesses at each pair's gap, and at the rounds it still needs. They steer and never certify.

A pair's gap, in logits, is the difference of two ratings plus a residual of its own. So an Elo fit
speaks for the pairs that have hardly met, and a pair's own results take over as they grow.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from tourney.ranking.arrays import Floats, Ints
from tourney.ranking.evidence.betting import OUTCOMES
from tourney.ranking.results import LEAST_GAIN

RESIDUAL, RESIDUAL_PER_GAP = 0.1, 0.15
"""The standard deviation of a pair's residual, in logits, and its growth with the gap."""
_FIELD_SPREAD = 3.0
"""The prior standard deviation of a rating, in logits."""
_SPREADS = np.geomspace(0.01, _FIELD_SPREAD, 24)
_ANY_SPREADS = np.append(np.geomspace(0.002, 0.4, 20), np.linspace(0.4, _FIELD_SPREAD, 100))
"""Equally likely spreads of a field: most are wide, and some are of builds that play alike."""
_PRIOR_ROUNDS = 8
"""How many of a pair's own rounds weigh as much as the field's, in guessing its variance."""
_MIXTURE_COST = 2.2
"""How far the log-evidence near its threshold lags that of the best single bet."""


@dataclass(frozen=True, eq=False)
class PairSums:
    """Each pair's rounds, and its sums of x and x², from the side of the row."""

    rounds: Floats
    lead: Floats
    squares: Floats
    uncredited: Floats
    """The part of the lead that is no evidence, because games were not finished or were copies."""

    @classmethod
    def of(cls, table: Floats, credited: Floats | None = None) -> PairSums:
        """From the five counts of every pair, and those of its credits."""
        lead = table @ OUTCOMES
        uncredited = np.zeros_like(lead) if credited is None else lead - credited @ OUTCOMES
        return cls(table @ np.ones(5), lead, table @ OUTCOMES**2, uncredited)

    def noise(self) -> float:
        """The field's variance of x, as a share of the most that its means allow."""
        explained = (self.lead**2 / np.maximum(self.rounds, 1)).sum()
        spread, room = self.squares.sum() - explained, self.rounds.sum() - explained
        return float((spread + _PRIOR_ROUNDS / 2) / (room + _PRIOR_ROUNDS))

    def credited_gain(self, gain: Floats) -> Floats:
        """What is left of a round's mean payoff, if as much goes uncredited as so far."""
        lost = self.uncredited / (self.rounds + _PRIOR_ROUNDS)
        return np.maximum(gain - lost, np.minimum(gain, LEAST_GAIN * gain))

    def rounds_needed(self, drift: Floats, noise: float, shift: float, threshold: float) -> Floats:
        """The further rounds until the evidence on x + `shift` is likely to reach the threshold.

        `drift` is the mean of x from now on. The evidence is about S²/2V less the mixture's
        cost, for sums S of x + shift and V of its square; that is a quadratic in √rounds.
        """
        typical = noise * (1 - drift**2) + drift**2
        square = (self.squares + _PRIOR_ROUNDS * typical) / (self.rounds + _PRIOR_ROUNDS)
        square = np.maximum(square + 2 * shift * drift + shift**2, 0)
        gain = self.credited_gain(np.maximum(drift + shift, 1e-6))
        # No bet is large enough to make full use of a nearly sure result.
        wall = 2 * (threshold + _MIXTURE_COST) * np.maximum(square, gain * 0.8)
        luck = self.lead - self.uncredited + (shift - gain) * self.rounds
        root = (np.sqrt(wall) + np.sqrt(np.maximum(wall - 4 * gain * luck, 0))) / (2 * gain)
        needed: Floats = np.maximum(root**2 - self.rounds, 1 + self.rounds / 32)
        return needed


@dataclass(frozen=True, eq=False)
class Gaps:
    rating: Floats
    covariance: Floats
    """Of the ratings."""
    trust: Floats
    """The weight, from 0 to 1, of each pair's own results in its gap."""
    own: Floats
    """Each pair's gap by its own results alone."""
    residual: Floats
    """The variance that is left in each pair's residual."""

    @classmethod
    def fit(cls, sums: PairSums, noise: float | None = None) -> Gaps:
        """Weighted least squares on the pairs' logits, allowing for the residuals."""
        rounds, noise = sums.rounds, noise or sums.noise()
        mean = sums.lead / (rounds + noise)
        own = 2 * np.arctanh(mean)
        precision = rounds * (1 - mean**2) / (4 * noise)
        residual = RESIDUAL**2 + (RESIDUAL_PER_GAP * own) ** 2
        weight = precision / (1 + precision * residual)
        covariance = np.linalg.inv(np.diag(weight.sum(axis=1) + _FIELD_SPREAD**-2) - weight)
        rating = (covariance @ (weight * own).sum(axis=1)).round(9)
        trust = weight * residual
        return cls(rating, covariance, trust, own, residual * (1 - trust))

    def given(self, rating: Floats) -> Floats:
        """Each pair's likeliest gap if these were the ratings."""
        return self.trust * self.own + (1 - self.trust) * (rating[:, None] - rating)

    def error(self) -> Floats:
        """The standard error of each gap."""
        own = self.covariance.diagonal()
        of_fit = own[:, None] + own - 2 * self.covariance
        return np.sqrt(self.residual + (1 - self.trust) ** 2 * of_fit)

    def draw(self, first: Ints, second: Ints, draws: int, rng: np.random.Generator) -> Floats:
        """Gaps of these pairs that the results leave possible, a row for each draw."""
        shared = self.covariance.mean(axis=0)
        errors = self.covariance.diagonal() - 2 * shared + shared.mean()
        spread, drawn = _shrunk(self.rating - self.rating.mean(), errors, _SPREADS, draws, rng)
        # Close engines differ in style by no more than they do in strength.
        style = np.minimum(spread / (2 * RESIDUAL), 1) ** 2
        trust = self.trust[first, second]
        doubt = style * self.residual[first, second] / (1 - trust + style * trust)
        trust = style * trust / (1 - trust + style * trust)
        gap = trust * self.own[first, second] + (1 - trust) * (drawn[:, first] - drawn[:, second])
        gaps: Floats = gap + np.sqrt(doubt) * rng.standard_normal(gap.shape)
        return gaps

    def fields(self, draws: int, rng: np.random.Generator) -> list[Floats]:
        """As `draw`, for all pairs, and with the errors that neighbours have in common."""
        errors, axes = np.linalg.eigh(self.covariance - self.covariance.mean())
        # The first axis is the field's mean, which no game measures.
        errors, axes = errors[1:], axes[:, 1:]
        ratings = _shrunk(self.rating @ axes, errors, _ANY_SPREADS, draws, rng)[1] @ axes.T
        residuals = np.triu(rng.normal(0, np.sqrt(self.residual), (draws, *self.own.shape)), 1)
        return [self.given(r) + own - own.T for r, own in zip(ratings, residuals, strict=True)]


def _shrunk(
    estimates: Floats, errors: Floats, spreads: Floats, draws: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Draws of the field's spread, and of the true values of estimates with these variances.

    Estimates are more spread out than the truth, and most of all in a close field. So each draw
    takes a spread of the field that fits them, and moves them together by it.
    """
    variances = spreads[:, None] ** 2 + errors
    fit = -(estimates**2 / variances + np.log(variances)).sum(axis=1) / 2
    chances = np.exp(fit - fit.max())
    spread = rng.choice(spreads, (draws, 1), p=chances / chances.sum())
    kept = spread**2 / (spread**2 + errors)
    luck = rng.standard_normal((draws, len(estimates)))
    return spread, kept * estimates + np.sqrt(kept * errors) * luck

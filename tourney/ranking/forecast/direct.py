"""The rounds that `frontier` needs with no assumption: the price of its cheapest plan."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.protocol import by_transitivity
from tourney.ranking.goal import Goal
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.sorters.frontier import plan
from tourney.ranking.sorters.frontier.costs import price_claims
from tourney.ranking.sorters.frontier.gaps import Gaps, PairSums
from tourney.ranking.summary import summarise

_DOUBT = 0.15
"""The relative error of a plan's price as a forecast, even when the gaps are known."""
_DRAWN_FIELDS = 0.8
"""Drawn fields are rougher than real ones, and cost more. Calibrated against the simulator."""
UNPLAYED_SPREAD = 150 * LOGIT_PER_ELO
"""The standard deviation assumed of a rating that nothing is known about."""


def likely_rounds(
    certificate: Certificate,
    goal: Goal,
    guess: Floats | None,
    noise: float,
    rng: np.random.Generator,
) -> Floats:
    """Some equally likely totals, at the guessed ratings or in fields that fit the results."""
    k, sums = certificate.k, PairSums.of(certificate.table, certificate.credited())
    claims = by_transitivity(certificate.bounds(), goal.margin)
    if guess is None:
        fields = list(islice(_likely_fields(sums, rng), max(1, min(40, 800 // k))))
    else:
        fields = [(guess, guess[:, None] - guess)]
    totals = []
    for rating, gap in fields:
        summary = summarise(claims, goal, rating)
        place = np.argsort(price_claims(summary, goal, sums, gap, noise)[0])
        # Drawn gaps may form a cycle, which no plan can price, so they are turned to fit the order.
        gap = np.abs(gap) * np.sign(place - place[:, None])
        prices = price_claims(summary, goal, sums, gap, noise)[1]
        rounds = plan.cheapest(prices, goal.pairs_needed(k)).rounds
        totals.append(
            _with_luck(rounds[rounds > 0], goal.likely_threshold(k), rng, 400 // len(fields))
        )
    return np.concatenate(totals) * (_DRAWN_FIELDS if guess is None else 1.0)


def _likely_fields(sums: PairSums, rng: np.random.Generator) -> Iterator[tuple[Floats, Floats]]:
    """Ratings and gaps, drawn from what the record leaves possible."""
    gaps = Gaps.fit(sums)
    k, known = len(gaps.rating), sums.rounds.any(axis=1)
    root = np.linalg.cholesky(gaps.covariance)
    while True:
        rating = gaps.rating + root @ rng.standard_normal(k)
        centre = rating[known].mean() if known.any() else 0.0
        rating = np.where(known, rating, centre + UNPLAYED_SPREAD * rng.standard_normal(k))
        residuals = np.triu(np.sqrt(gaps.residual * gaps.trust) * rng.standard_normal((k, k)), 1)
        yield rating, gaps.given(rating) + residuals - residuals.T


def _with_luck(costs: Floats, threshold: float, rng: np.random.Generator, draws: int) -> Floats:
    """Totals of the pairs' rounds. A drift's time to a boundary is inverse Gaussian."""
    rounds = rng.wald(costs, costs * (threshold + 2) / 2, (draws, len(costs))).sum(axis=1)
    totals: Floats = rounds * rng.lognormal(0.0, _DOUBT, draws)
    return totals

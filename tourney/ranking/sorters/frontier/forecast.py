"""How many more games `frontier` is likely to need."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.evidence.betting import LOGIT_PER_ELO, log_evidence
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.order import summarise
from tourney.ranking.sorters.frontier import plan
from tourney.ranking.sorters.frontier.costs import price_claims
from tourney.ranking.sorters.frontier.gaps import Gaps, PairSums

_ENDLESS = 1e10
"""A plan of this many rounds is waiting on a tie."""
_DOUBT = 0.15
"""The relative error of a plan's price as a forecast, even when the gaps are known."""
_DRAWN_FIELDS = 0.8
"""Drawn fields are rougher than real ones, and dearer. Calibrated against the simulator."""
_UNPLAYED_SPREAD = 150 * LOGIT_PER_ELO
"""The standard deviation assumed of a rating that nothing is known about."""


@dataclass(frozen=True)
class Forecast:
    """Further games: the median, and a range that holds about four runs in five."""

    games: float
    low: float
    high: float


def forecast(
    k: int,
    goal: Goal,
    counts: Mapping[Pair, Sequence[int]],
    *,
    elo: Sequence[float] | None = None,
    draw_rate: float | None = None,
) -> Forecast:
    """Price the cheapest plan in several fields that fit the `counts`, or at the guessed `elo`.

    `draw_rate` is the share of games drawn between equals. It defaults to what the counts show.
    """
    table = np.zeros((k, k, 5))
    for (i, j), five in counts.items():
        table[i, j], table[j, i] = five, five[::-1]
    sums = PairSums.of(table)
    noise = sums.noise() if draw_rate is None else (1 - draw_rate) / 2

    threshold, played = goal.threshold(k), sums.rounds > 0
    direct, within = np.zeros((2, k, k), dtype=bool)
    direct[played] = log_evidence(table[played]) >= threshold
    within[played] = log_evidence(table[played], goal.margin) >= threshold
    summary = summarise(direct, within, goal, np.zeros(k))
    if summary.met or not summary.open.any():
        return Forecast(0.0, 0.0, 0.0)

    # A fixed seed keeps the forecast from jumping about while the counts stand still.
    rng = np.random.default_rng(0)
    if elo is None:
        fields = list(islice(_likely_fields(sums, rng), max(5, min(40, 800 // k))))
    else:
        rating = np.array(elo, dtype=np.float64) * LOGIT_PER_ELO
        fields = [(rating, rating[:, None] - rating)]
    totals = []
    for rating, gap in fields:
        summary = summarise(direct, within, goal, rating)
        place = np.argsort(price_claims(summary, goal, sums, gap, noise)[0])
        # Drawn gaps may form a cycle, which no plan can price, so they are turned to fit the order.
        gap = np.abs(gap) * np.sign(place - place[:, None])
        prices = price_claims(summary, goal, sums, gap, noise)[1]
        rounds = plan.cheapest(prices, goal.pairs_needed(k)).rounds
        totals.append(_with_luck(rounds[rounds > 0], threshold, rng, 400 // len(fields)))
    scale = _DRAWN_FIELDS if elo is None else 1.0
    low, middle, high = (
        2 * scale * total if total < _ENDLESS else math.inf
        for total in np.quantile(totals, [0.1, 0.5, 0.9]).tolist()
    )
    return Forecast(middle, low, high)


def _likely_fields(sums: PairSums, rng: np.random.Generator) -> Iterator[tuple[Floats, Floats]]:
    """Ratings and gaps, drawn from what the record leaves possible."""
    gaps = Gaps.fit(sums)
    k, known = len(gaps.rating), sums.rounds.any(axis=1)
    root = np.linalg.cholesky(gaps.covariance)
    while True:
        rating = gaps.rating + root @ rng.standard_normal(k)
        centre = rating[known].mean() if known.any() else 0.0
        rating = np.where(known, rating, centre + _UNPLAYED_SPREAD * rng.standard_normal(k))
        residuals = np.triu(np.sqrt(gaps.residual * gaps.trust) * rng.standard_normal((k, k)), 1)
        yield rating, gaps.given(rating) + residuals - residuals.T


def _with_luck(costs: Floats, threshold: float, rng: np.random.Generator, draws: int) -> Floats:
    """Totals of the pairs' rounds. A drift's time to a boundary is inverse Gaussian."""
    rounds = rng.wald(costs, costs * (threshold + 2) / 2, (draws, len(costs))).sum(axis=1)
    totals: Floats = rounds * rng.lognormal(0.0, _DOUBT, draws)
    return totals

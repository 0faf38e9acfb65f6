"""How many more games `frontier` is likely to need."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tourney.ranking import plan
from tourney.ranking.arrays import Floats
from tourney.ranking.evidence import LOGIT_PER_ELO, log_evidence
from tourney.ranking.gaps import Gaps, Record
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.outlook import price_claims
from tourney.ranking.summary import summarise

_ENDLESS = 1e10
"""A plan of this many rounds is waiting on a tie."""
_OVERHEAD = 1.1
"""What `frontier` plays, for each round that a plan made with the true gaps would."""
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
    """Price the cheapest plan in several fields that fit the `counts`, or the guessed `elo`.

    `draw_rate` is the share of games drawn between equals. It defaults to what the counts show.
    """
    table = np.zeros((k, k, 5))
    for (i, j), five in counts.items():
        table[i, j], table[j, i] = five, five[::-1]
    record = Record.of(table)
    gaps = Gaps.fit(record)
    noise = record.noise() if draw_rate is None else (1 - draw_rate) / 2

    played = record.rounds > 0
    direct, within = np.zeros((2, k, k), dtype=bool)
    direct[played] = log_evidence(table[played]) >= goal.threshold(k)
    within[played] = log_evidence(table[played], goal.margin) >= goal.threshold(k)
    summary = summarise(direct, within, goal, gaps.rating)
    if summary.met:
        return Forecast(0.0, 0.0, 0.0)
    if summary.cycles:
        return Forecast(math.inf, 0.0, math.inf)

    # A fixed seed keeps the forecast from jumping about while the counts stand still.
    rng = np.random.default_rng(0)
    totals = []
    for _ in range(max(5, min(41, 600 // k))):
        rating, gap = _imagine(gaps, played.any(axis=1), elo, rng)
        summary = summarise(direct, within, goal, rating)
        prices = price_claims(summary, goal, record, gap, noise)[1]
        rounds = plan.cheapest(prices, goal.pairs_needed(k)).rounds
        totals.append(_with_luck(rounds, record.rounds.max(), goal.threshold(k), rng))
    low, middle, high = (
        2 * _OVERHEAD * rounds if rounds < _ENDLESS else math.inf
        for rounds in np.quantile(totals, [0.1, 0.5, 0.9]).tolist()
    )
    return Forecast(middle, low, high)


def _imagine(gaps, known, elo, rng) -> tuple[Floats, Floats]:  # type: ignore[no-untyped-def]
    k = len(gaps.rating)
    if elo is not None:
        rating = np.array(elo, dtype=np.float64) * LOGIT_PER_ELO
        return rating, rating[:, None] - rating
    rating = gaps.rating + np.linalg.cholesky(gaps.covariance) @ rng.standard_normal(k)
    centre = rating[known].mean() if known.any() else 0.0
    rating = np.where(known, rating, centre + _UNPLAYED_SPREAD * rng.standard_normal(k))
    quirks = np.triu(np.sqrt(gaps.quirk) * rng.standard_normal((k, k)), 1)
    return rating, gaps.given(rating) + quirks - quirks.T


def _with_luck(rounds: Floats, most: float, threshold: float, rng: np.random.Generator) -> float:
    costs = rounds[rounds > 0]
    return float(rng.wald(costs, costs * (threshold + 2) / 2).sum())

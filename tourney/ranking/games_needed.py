"""The games still needed for a goal, and for some easier ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tourney.ranking.assumptions import KINDS
from tourney.ranking.certificate import Certificate
from tourney.ranking.forecast.model import likely_fields, measured_noise
from tourney.ranking.goal import MAX_MARGIN, Goal
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.sorters.frontier.gaps import PairSums
from tourney.ranking.sorters.placing import Placing
from tourney.ranking.sorters.precision import Precision
from tourney.ranking.summary import summarise

_ENDLESS = 1e10
"""A plan of this many rounds is waiting on a tie."""
_ROUNDS_TO_JUDGE = 2.5
"""For each engine, before the results say anything about the cost."""
_MOST_FIELDS, _MOST_ENGINES = 64, 800
"""To draw for one forecast. The second counts the engines of all its fields."""
_DOUBT, _PRECISION_DOUBT = 0.17, 0.1
"""The relative error of a field's rounds, even when its gaps and its luck are known."""


@dataclass(frozen=True)
class Forecast:
    """Further games: the median, and a range that holds about four runs in five."""

    games: float
    low: float
    high: float


def can_forecast(certificate: Certificate) -> bool:
    """Whether there are enough results to do without guessed ratings."""
    return bool(certificate.table.sum() / 2 >= _ROUNDS_TO_JUDGE * certificate.k)


def forecast(
    certificate: Certificate,
    goal: Goal | None = None,
    *,
    anchor: int | None = None,
    placing: Placing | None = None,
    elo: Sequence[float] | None = None,
    draw_rate: float | None = None,
) -> Forecast:
    """For `frontier` to reach the certificate's goal, or another with the same δ.

    `elo` gives guessed ratings, and `draw_rate` the share of games drawn between equals. Both
    default to what the results show. `anchor` is the engine that `precision` is measured from,
    unless it is asked on a rating list, by `placing`.
    """
    goal = goal or certificate.goal
    noise = None if draw_rate is None else (1 - draw_rate) / 2
    guess = None if elo is None else np.array(elo, dtype=np.float64) * LOGIT_PER_ELO
    if goal.precision is not None and placing:
        if goal.precision != placing.target:
            placing = replace(placing, target=goal.precision)
        if placing.is_met(certificate):
            return Forecast(0.0, 0.0, 0.0)
        return _about(placing.rounds_needed(certificate, guess, noise))
    if goal.precision is not None:
        precision = Precision(goal.precision, anchor)
        if precision.finished(certificate):
            return Forecast(0.0, 0.0, 0.0)
        strength = certificate.strength() if guess is None else guess
        noise = noise or PairSums.of(certificate.table).noise()
        return _about(precision.rounds_needed(certificate, strength, noise))

    kind = KINDS[goal.assume]
    claims = kind.evidence.infer(certificate.bounds(), goal.margin)
    summary = summarise(claims, goal, certificate.strength())
    if summary.met or not summary.open.any():
        return Forecast(0.0, 0.0, 0.0)
    noise = noise or measured_noise(certificate)
    # A fixed seed keeps the forecast from jumping about while the results stand still.
    rng, draws = np.random.default_rng(0), max(1, min(_MOST_FIELDS, _MOST_ENGINES // certificate.k))
    if guess is None:
        gaps = likely_fields(certificate, noise, draws, rng)
    else:
        gaps = draws * [guess[:, None] - guess]
    rounds = kind.likely_rounds(certificate, goal, gaps, noise, rng)
    totals = rounds * rng.lognormal(0.0, _DOUBT, (_MOST_ENGINES // draws, draws))
    low, middle, high = (
        2 * max(1.0, total) if total < _ENDLESS else math.inf
        for total in np.quantile(totals, [0.1, 0.5, 0.9]).tolist()
    )
    return Forecast(middle, low, high)


def _about(rounds: float) -> Forecast:
    games = 2 * max(1.0, rounds)
    return Forecast(games, games * (1 - _PRECISION_DOUBT), games * (1 + _PRECISION_DOUBT))


def easier_goals(goal: Goal, k: int) -> dict[str, Goal]:
    """Goals that may take fewer games, by the one setting in which each differs."""
    if goal.precision is not None:
        return {"precision": replace(goal, precision=2 * goal.precision)}
    easier = {"margin": replace(goal, margin=min(MAX_MARGIN, max(10, 2 * goal.margin)))}
    if goal.agreement == 1 and k > 2 and goal.places(k) > 1:
        easier["top"] = replace(goal, top=3 if goal.places(k) > 6 else 1)
    if not goal.pools and k > 2:
        easier["assume"] = replace(goal, assume="elo")
    return easier

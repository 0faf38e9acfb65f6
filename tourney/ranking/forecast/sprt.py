"""How an SPRT is likely to end, and when. Its LLR is taken to be a Brownian motion with drift."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tourney.ranking.evidence.betting import edge
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.sprt import Sprt


@dataclass(frozen=True)
class SprtForecast:
    elo: float  # the candidate's true lead, in logistic Elo
    pass_chance: float
    games: float  # the mean number still to play


def game_deviation(pentanomial: Sequence[float]) -> float:
    """The standard deviation of a game's score, judged by whole rounds."""
    rounds = sum(pentanomial)
    mean = sum(n * result / 4 for result, n in enumerate(pentanomial)) / rounds
    squares = sum(n * (result / 4 - mean) ** 2 for result, n in enumerate(pentanomial))
    return max(0.05, math.sqrt(2 * squares / rounds))


def logistic_hypotheses(test: Sprt, deviation: float) -> tuple[float, float]:
    """`elo0` and `elo1` in logistic Elo."""
    if test.model == "logistic":
        return test.elo0, test.elo1
    lower, upper = (
        2 * math.atanh(elo * LOGIT_PER_ELO * deviation) / LOGIT_PER_ELO
        for elo in (test.elo0, test.elo1)
    )
    return lower, upper


def forecast_sprt(test: Sprt, llr: float, deviation: float, elo: float) -> SprtForecast:
    """For an undecided test that stands at `llr`, if the candidate's true lead is `elo`."""
    true, h0, h1 = (
        edge(lead) / 2 / deviation for lead in (elo, *logistic_hypotheses(test, deviation))
    )
    drift = math.log((1 + (true - h0) ** 2) / (1 + (true - h1) ** 2)) / 2
    variance = (h1 - h0) ** 2
    lower, upper = test.bounds
    down, up = llr - lower, upper - llr
    pull = 2 * abs(drift) / variance
    if pull < 1e-6:
        return SprtForecast(elo, down / (down + up), down * up / variance)
    # The chance of ending at the bound that the drift points to. This form cannot overflow.
    with_drift = math.expm1(-pull * (down if drift > 0 else up)) / math.expm1(-pull * (down + up))
    passes = with_drift if drift > 0 else 1 - with_drift
    return SprtForecast(elo, passes, (passes * up - (1 - passes) * down) / drift)

"""How many more games an SPRT is likely to take, for several true strengths of its candidate."""

from collections.abc import Sequence
from dataclasses import dataclass

from tourney.log.state import LogState
from tourney.ranking.forecast.sprt import (
    SprtForecast,
    forecast_sprt,
    game_deviation,
    logistic_hypotheses,
)
from tourney.ranking.goal import ForfeitRule
from tourney.ranking.sprt import Sprt, SprtState
from tourney.simulation.random_results import round_odds

_ENOUGH_ROUNDS = 20  # to judge the candidate, and the spread of the results, by the log


@dataclass(frozen=True)
class SprtEstimate:
    test: Sprt
    state: SprtState
    forecasts: dict[str, SprtForecast]  # by what each supposes; none once the test has decided
    guessed_draw_rate: float | None  # None if the spread of the results comes from the log
    games_per_hour: float | None
    slots: int


def estimate_sprt(
    test: Sprt,
    forfeits: ForfeitRule,
    log: LogState,
    names: Sequence[str],
    elo: Sequence[float] | None,
    typical_draw_rate: float,
    seconds_a_game: float | None,
    slots: int,
) -> SprtEstimate:
    candidate, baseline = names
    state = test.decide(log.results(candidate, baseline, forfeits))
    score = log.match_score(candidate, baseline)
    known = score.rounds >= _ENOUGH_ROUNDS
    guess = round_odds(0.5, typical_draw_rate).tolist()
    deviation = game_deviation(score.pentanomial if known else guess)
    h0, h1 = logistic_hypotheses(test, deviation)
    leads = {"as under H0": h0, "halfway": (h0 + h1) / 2, "as under H1": h1}
    if elo is not None:
        leads["as guessed"] = elo[0] - elo[1]
    if known and score.elo is not None:
        leads["as measured so far"] = score.elo
    forecasts = {
        label: forecast_sprt(test, state.llr, deviation, lead)
        for label, lead in leads.items()
        if not state.decision
    }
    rate = 3600 * slots / seconds_a_game if seconds_a_game else None
    return SprtEstimate(test, state, forecasts, None if known else typical_draw_rate, rate, slots)

import numpy as np
import pytest

from tourney.ranking.forecast.sprt import forecast_sprt, game_deviation, logistic_hypotheses
from tourney.ranking.sprt import Sprt
from tourney.simulation.random_results import round_odds

DEVIATION = game_deviation(round_odds(0.5, 0.4).tolist())


def test_the_textbook_figures():
    test = Sprt(0, 2)
    h0, h1 = logistic_hypotheses(test, DEVIATION)
    at_h0, halfway, at_h1 = (forecast_sprt(test, 0, DEVIATION, e) for e in (h0, (h0 + h1) / 2, h1))
    assert [at_h0.pass_chance, at_h1.pass_chance] == pytest.approx([0.05, 0.95], abs=1e-3)
    assert halfway.games == pytest.approx(np.log(19) ** 2 * (800 / np.log(10) / 2) ** 2, rel=1e-3)


def test_a_huge_lead_either_way_does_not_overflow():
    ahead, behind = (forecast_sprt(Sprt(0, 0.01), 1, DEVIATION, elo) for elo in (900, -900))
    assert (ahead.pass_chance, behind.pass_chance) == (1, 0)
    assert 0 < ahead.games < behind.games


@pytest.mark.slow
@pytest.mark.parametrize(("model", "elo"), [("normalized", 12), ("logistic", -40)])
def test_the_forecast_fits_simulated_tests(model, elo):
    test, random = Sprt(0, 30, model=model), np.random.default_rng(1)
    odds = round_odds(1 / (1 + 10 ** (-elo / 400)), 0.4)
    results = random.choice(5, (80, 6000), p=odds).astype(np.uint8)
    ends = [test.decide(row.tobytes()) for row in results]
    forecast = forecast_sprt(test, 0, DEVIATION, elo)
    assert np.mean([2 * end.rounds for end in ends]) == pytest.approx(forecast.games, rel=0.2)
    passed = np.mean([end.decision == "H1" for end in ends])
    assert passed == pytest.approx(forecast.pass_chance, abs=0.15)

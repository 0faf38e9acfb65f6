import math

import pytest

from tourney.ranking.assumptions import certify
from tourney.ranking.conclusion import Conclusion
from tourney.ranking.games_needed import Forecast, easier_goals, forecast
from tourney.ranking.goal import Goal
from tourney.ranking.methods import Method, check
from tourney.ranking.settings import Question
from tourney.simulation.matrix import from_elo
from tourney.simulation.simulator import simulate

FRONTIER = Method("frontier")


@pytest.mark.parametrize(
    "goal", [Goal(margin=10), Goal(margin=10, assume="elo"), Goal(precision=15)], ids=str
)
def test_a_forecast_from_true_ratings_is_near_the_simulated_games(goal):
    elo = [0, 60, 150, 200, 330]
    guess = forecast(certify(5, goal), elo=elo, draw_rate=0.4)
    result = simulate(from_elo(elo), FRONTIER, goal, runs=8, seed=1, draw_rate=0.4, processes=1)
    assert guess.low < result.mean_games < guess.high < 3 * guess.low


@pytest.mark.parametrize("goal", [Goal(), Goal(assume="elo"), Goal(precision=7)], ids=str)
def test_a_forecast_falls_as_evidence_grows(goal):
    results = bytes([0, 1, 1, 1, 3, 3, 3, 3, 3, 4] + 7 * [2] + [3])
    games = [forecast(certify(2, goal, {(0, 1): n * results})).games for n in (6, 14, 70)]
    assert games[0] > games[1] > games[2] == 0


@pytest.mark.parametrize("assume", ["no-cycles", "elo"])
def test_a_tie_takes_for_ever_without_a_margin(assume):
    exact, within = (certify(3, Goal(margin=margin, assume=assume)) for margin in (0, 10))
    assert forecast(exact, elo=[0, 0, 90]) == Forecast(math.inf, math.inf, math.inf)
    assert 0 < forecast(within, elo=[0, 0, 90]).high < math.inf
    assert 0 < forecast(within).games < math.inf


def test_each_easier_goal_is_valid_and_saves_games_in_a_close_field():
    certificate = certify(12, Goal(margin=10))
    easier = easier_goals(certificate.goal, 12)
    assert list(easier) == ["margin", "top", "assume"]
    as_set = forecast(certificate, elo=range(0, 36, 3)).games
    for goal in easier.values():
        check(FRONTIER, 12, goal)
        assert forecast(certificate, goal, elo=range(0, 36, 3)).games < 0.8 * as_set


def test_games_needed_is_exact_for_a_schedule_and_unknown_before_any_game():
    def needed(method):
        return Conclusion(Question("abc", method, Goal()), {(0, 1): b"\2\2"}).games_needed

    assert needed(Method("round-robin", rounds=5)) == 26
    assert needed(FRONTIER) is None

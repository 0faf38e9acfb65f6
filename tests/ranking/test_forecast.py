import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree

from tourney.ranking import graphs
from tourney.ranking.assumptions import certify, start_sorter
from tourney.ranking.conclusion import Conclusion
from tourney.ranking.forecast.model import likely_fields, measured_noise
from tourney.ranking.games_needed import Forecast, easier_goals, forecast
from tourney.ranking.goal import Goal
from tourney.ranking.methods import Method, check
from tourney.ranking.played import Played, Stake
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.settings import Question
from tourney.ranking.shares import first_shares
from tourney.simulation.matrix import from_elo
from tourney.simulation.random_results import RandomResults
from tourney.simulation.simulator import play, simulate

FRONTIER = Method("frontier")


def shared(goal, k):
    return replace(goal, shares=first_shares(FRONTIER, goal, k))


def all_play_all(mu, rounds, draw_rate=0.6):
    source = RandomResults(mu, draw_rate, 1)
    return {pair: source.results(pair, 0, rounds) for pair in combinations(range(len(mu)), 2)}


def drawn_gaps(mu, rounds):
    """In Elo, by field and pair."""
    certificate = certify(len(mu), Goal(), all_play_all(mu, rounds))
    fields = likely_fields(certificate, measured_noise(certificate), 50, np.random.default_rng(0))
    return np.array(fields) / LOGIT_PER_ELO


@pytest.mark.parametrize(
    "goal", [Goal(margin=10), Goal(margin=10, assume="elo"), Goal(precision=15)], ids=str
)
def test_a_forecast_from_true_ratings_is_near_the_simulated_games(goal):
    elo = [0, 60, 150, 200, 330]
    guess = forecast(certify(5, shared(goal, 5)), elo=elo, draw_rate=0.4)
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


@pytest.mark.parametrize("assume", ["no-cycles", "elo"])
def test_a_forecast_on_the_way_holds_for_equal_engines(assume):
    matrix, goal, streams = from_elo(6 * [0]), shared(Goal(margin=30, assume=assume), 6), {}
    driver = start_sorter(Question(matrix.names, FRONTIER, goal), Played(streams))
    source = RandomResults(matrix.mu, 0.6, 1)
    play(driver, streams, source, 500)
    expected = forecast(driver.certificate)
    play(driver, streams, source, None)
    assert 2 / 3 < 2 * (sum(driver.read.values()) - 500) / expected.games < 1.5
    assert expected.low < expected.games < expected.high < 4 * expected.low


def test_fields_of_equals_are_drawn_closer_than_their_estimates():
    mu = from_elo(16 * [0]).mu
    estimates = certify(16, Goal(), all_play_all(mu, 20)).strength() / LOGIT_PER_ELO
    assert np.median(drawn_gaps(mu, 20).mean(axis=2).std(axis=1)) < estimates.std() / 2


def test_fields_keep_a_pairs_own_gap_where_elo_does_not_fit():
    mu = np.array([[0.5, 0.7, 0.55], [0.3, 0.5, 0.7], [0.45, 0.3, 0.5]])
    assert drawn_gaps(mu, 2000)[:, 0, 2].mean() == pytest.approx(35, abs=15)


@pytest.mark.parametrize("step", [0, 20])
def test_the_noise_between_equals_is_measured_from_few_rounds_of_any_pairs(step):
    streams = all_play_all(from_elo(step * np.arange(30)).mu, 3)
    assert measured_noise(certify(30, Goal(), streams)) == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize("assume", ["no-cycles", "elo"])
def test_only_stakes_that_are_left_lower_a_forecast(assume):
    goal, elo = shared(Goal(margin=10, assume=assume), 6), range(0, 60, 10)
    spent = certify(6, goal, None, [Stake((0, 5), 0, 0, 1.0)])
    assert forecast(certify(6, goal), elo=elo).games < 0.95 * forecast(spent, elo=elo).games


def test_first_place_is_cheaper_only_on_a_log_that_has_the_leaders_share():
    whole, first = (shared(Goal(margin=10, top=top, assume="elo"), 12) for top in (None, 1))
    narrowed = forecast(certify(12, whole), replace(whole, top=1), elo=12 * [0])
    assert forecast(certify(12, first), elo=12 * [0]).games < 0.85 * narrowed.games


def test_a_pooled_run_for_an_agreement_ends_without_settling_a_tie():
    matrix = from_elo([0, 0, 60, 110, 170, 170, 230, 300, 340, 400])
    goal = Goal(agreement=0.8, assume="elo")
    result = simulate(
        matrix, FRONTIER, goal, runs=1, seed=1, draw_rate=0.4, max_games=20_000, processes=1
    )
    assert result.finished_runs == 1


def test_the_heaviest_tree_is_scipys():
    rng = np.random.default_rng(1)
    for k in (2, 3, 9):
        upper = np.triu(rng.random((k, k)) * (rng.random((k, k)) < 0.6), 1)
        expected = -minimum_spanning_tree(-upper).sum()
        assert graphs.heaviest_tree(upper + upper.T) == pytest.approx(expected)

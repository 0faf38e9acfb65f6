"""The sorter that places engines on a rating list, on made-up results."""

from collections import Counter

import numpy as np
import pytest

from benchmarks.sorters.placing import Case, old_games, place
from tourney.ranking.assumptions import certify, start_sorter
from tourney.ranking.conclusion import Conclusion
from tourney.ranking.games_needed import forecast
from tourney.ranking.goal import Goal, State
from tourney.ranking.methods import Method
from tourney.ranking.played import Played, cut
from tourney.ranking.rating_list import RatingList
from tourney.ranking.results import Result
from tourney.ranking.settings import Question
from tourney.ranking.sorters.placing import Cause, Placing
from tourney.simulation.matrix import from_elo
from tourney.simulation.random_results import RandomResults
from tourney.simulation.simulator import play


def even(*pairs, games=200):
    """A history in which these pairs have scored alike."""
    return {pair: (games // 4, 0, games // 4) for i, j in pairs for pair in ((i, j), (j, i))}


def question_of(
    k, precision, games=None, fixed=None, new=(0,), size=None, sorter="frontier", **goal
):
    rating_list = RatingList(k, size or k, games or {}, {}, fixed or {}, newcomers=new)
    placing = Placing(precision, rating_list, new)
    goal = Goal(precision=precision, **goal)
    return Question(list(map(str, range(k))), Method(sorter), goal, placing=placing)


def ended(question, elo, seed=0):
    """The conclusion, and each pair's rounds."""
    streams = {}
    driver = start_sorter(question, Played(streams))
    play(driver, streams, RandomResults(from_elo(elo).mu, 0.0, seed), 50_000)
    assert driver.order is not None
    read = cut(streams, driver.read, question.k)
    return Conclusion(question, read, driver.choices, True), +Counter(driver.read)


def fitted(conclusion):
    rating_list = conclusion.question.placing.rating_list
    return rating_list.estimates_after(conclusion.certificate.counts())


@pytest.mark.parametrize("number", range(3))
def test_a_newcomer_on_a_list_of_thirty_takes_few_games_and_plays_them(number):
    run = place(Case((100, 500)), number)
    assert run.is_met
    assert 1150 < run.games < 1500
    assert run.share > 0.95
    assert run.opponents >= 5


@pytest.mark.parametrize("keys", [{}, {"assume": "elo"}, {"sorter": "round-robin"}], ids=str)
def test_every_driver_stops_when_the_whole_list_gives_the_precision(keys):
    question = question_of(3, 50, even((1, 2), (2, 3), (1, 3)), size=4, **keys)
    conclusion, _ = ended(question, [30, 0, 0])
    assert conclusion.state is State.PRECISE
    assert 47 < fitted(conclusion).error[0] <= 50


def test_the_newcomer_does_not_move_the_scale():
    conclusion, _ = ended(question_of(3, 60, even((1, 2), (2, 3)), size=4), [300, 0, 0])
    fit = fitted(conclusion)
    assert sum(fit.elo[1:]) == pytest.approx(0, abs=1e-6)
    assert abs(fit.elo[0] - 300) < 90


def test_doubt_that_the_opponents_share_is_not_averaged_away():
    among = even((1, 2), (2, 3), (1, 3), games=4000)
    question = question_of(4, 20, among | even((1, 4), games=100), {4: 2000}, size=5)
    conclusion, rounds = ended(question, [0] * 4)
    found = question.placing.out_of_reach(conclusion.certificate)
    assert (conclusion.state, found.cause, rounds.total()) == (
        State.UNREACHABLE,
        Cause.VAGUE_LIST,
        0,
    )
    assert found.floor == pytest.approx(68, abs=1)  # of those hundred games
    easier = question_of(4, found.within_reach, among | even((1, 4), games=100), {4: 2000}, size=5)
    assert ended(easier, [0] * 4)[0].state is State.PRECISE


def test_one_exact_opponent_does_not_take_all_the_games():
    fixed = {1: 0, 2: 50, 3: -60, 4: 90, 5: 900}
    _, rounds = ended(question_of(6, 25, fixed=fixed), [0, *fixed.values()])
    assert max(rounds.values()) < 0.3 * rounds.total()
    assert rounds[0, 5] < 0.02 * rounds.total()


def test_a_well_rated_opponent_is_preferred():
    games = even((1, 3), games=8000) | even((2, 3), games=40)
    _, rounds = ended(question_of(3, 30, games, {3: 0}, size=4), [0, 0, 0])
    assert rounds[0, 1] > 5 * rounds[0, 2]
    assert rounds[1, 2] < 0.02 * rounds.total()


def test_old_engines_play_each_other_where_that_is_cheapest():
    conclusion, rounds = ended(question_of(3, 100, fixed={2: 0}), [1000, 500, 0], seed=1)
    assert conclusion.state is State.PRECISE
    assert rounds[1, 2] > 0.25 * rounds.total() > rounds[0, 2]


def test_with_no_list_the_scale_is_the_mean_of_the_others():
    conclusion, rounds = ended(question_of(4, 40), [0, 50, 0, -50])
    assert sum(fitted(conclusion).elo[1:]) == pytest.approx(0, abs=1e-6)
    assert min(rounds[0, j] for j in (1, 2, 3)) > 0.28 * rounds.total()


def test_each_of_several_newcomers_gets_the_precision():
    question = question_of(4, 50, fixed={2: 0, 3: 400}, new=(0, 1))
    conclusion, _ = ended(question, [20, 380, 0, 400])
    assert all(45 < error <= 50 for error in fitted(conclusion).error[:2])


def test_a_newcomer_that_the_history_rates_well_enough_plays_no_game():
    conclusion, rounds = ended(question_of(2, 30, even((0, 1), games=1000), {1: 0}), [0, 0])
    assert (conclusion.state, rounds.total()) == (State.PRECISE, 0)


def test_a_newcomer_that_is_in_the_history_is_not_in_the_mean():
    question = question_of(2, 40, even((0, 1)) | even((1, 2), games=400), size=3)
    assert question.placing.rating_list.reference == (1, 2)
    assert ended(question, [0, 0])[1].total() > 30  # its 200 games give ±48


def test_opponents_that_never_met_the_rest_of_the_list_place_nobody():
    question = question_of(2, 80, even((1, 2), (3, 4), (4, 5)), size=6)
    conclusion, _ = ended(question, [0, 0])
    assert conclusion.state is State.UNREACHABLE
    assert question.placing.out_of_reach(conclusion.certificate).cause is Cause.UNLINKED


@pytest.mark.parametrize("gap", [2000, -2000])
@pytest.mark.parametrize("precision", [20, 900])
def test_a_newcomer_far_from_every_opponent_ends_the_run(gap, precision):
    question = question_of(3, precision, fixed={1: 0, 2: 20})
    conclusion, rounds = ended(question, [gap, 0, 20])
    assert question.placing.out_of_reach(conclusion.certificate).cause is Cause.TOO_FAR
    assert conclusion.state is State.UNREACHABLE
    assert rounds.total() < 300


def test_unfinished_games_count_against_the_precision():
    question = question_of(2, 50, fixed={1: 0})
    plain = bytes([0, 2, 2, 4] * 30)
    forfeited = bytes([Result(2, 0, 2).byte] * 10)
    assert Conclusion(question, {(0, 1): plain}).state is State.PRECISE
    assert Conclusion(question, {(0, 1): plain + forfeited}).state is State.UNRELIABLE


def test_lasting_forfeits_end_a_run_that_the_list_leaves_little_room():
    question = question_of(2, 20, even((1, 2), games=2400), {2: 0}, size=3)  # which leaves ±14
    rounds = bytes([0, 2, 2, 4] * 7 + [Result(2, 1, 2).byte, Result(2, 0, 2).byte]) * 100
    conclusion = Conclusion(question, {(0, 1): rounds})
    assert question.placing.finished(conclusion.certificate)
    assert conclusion.state is State.UNRELIABLE


def test_the_forecast_is_near_what_a_run_takes():
    case = Case((0, 0))
    elo = np.array([300, *case.players[1::2], *case.players[::2]])
    question = question_of(16, 20, old_games(case, elo, np.random.default_rng(0)), size=31)
    _, rounds = ended(question, elo[:16].tolist())
    expected = forecast(certify(16, question.goal), placing=question.placing, draw_rate=0.0)
    assert expected.low < 2 * rounds.total() < expected.high


def test_the_forecast_takes_the_draws_of_near_opponents_and_the_pairing_of_rounds():
    far = {(1, 3): (900, 0, 100), (3, 1): (100, 0, 900)}
    games = {(1, 2): (200, 600, 200), (2, 1): (200, 600, 200)} | far
    assert RatingList(3, 4, games, {}, {}).draw_rate == pytest.approx(0.6, abs=0.01)
    rounds = {(1, 2): (0, 200, 600, 200, 0)}
    assert RatingList(3, 4, games, rounds, {}).draw_rate == pytest.approx(0.8, abs=0.01)


def test_the_others_go_on_while_an_opponent_cannot_play():
    driver = start_sorter(question_of(3, 20, fixed={1: 0, 2: 0}), Played({}))
    assert (0, 2) in {request.pair for request in driver.advance(unavailable=[1])}
    assert (1, 2) not in {request.pair for request in driver.advance(unavailable=[0])}

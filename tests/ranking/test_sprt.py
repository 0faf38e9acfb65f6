import math

import pytest

from benchmarks.sorters.calibration import logistic_elo
from tourney.ranking.evidence.betting import count_results
from tourney.ranking.results import Result
from tourney.ranking.sprt import Sprt, SprtState, SprtTracker
from tourney.simulation.matrix import from_elo
from tourney.simulation.random_results import RandomResults


def rounds(elo, count, seed=1):
    return RandomResults(from_elo([elo, 0]).mu, 0.5, seed).results((0, 1), 0, count)


@pytest.mark.parametrize(
    ("test", "counts", "llr"),
    [
        (Sprt(0, 10), (6, 246, 1670, 441, 19), 13.70023),
        (Sprt(0, 5), (25, 20, 54, 27, 16), -0.21365),
        (Sprt(-1.75, 0.25), (223, 28, 335, 29, 141), -0.92003),
        (Sprt(0, 200), (9, 8, 8, 6, 3), -17.23509),
        (Sprt(0, 2, model="logistic"), (4, 0, 13, 0, 3), -0.01738),
        (Sprt(0, 2, model="logistic"), (368, 2765, 5668, 2007, 205), -20.51385),
        (Sprt(0, 10, model="logistic"), (309, 7136, 42600, 9323, 485), 143.77803),
    ],
)
def test_the_ratio_is_what_fastchess_1_8_computes_from_the_same_counts(test, counts, llr):
    assert test.llr(counts) == pytest.approx(llr, abs=1e-3)


def test_bounds():
    assert Sprt(0, 5, 0.05, 0.1).bounds == pytest.approx((math.log(0.1 / 0.95), math.log(18)))


@pytest.mark.parametrize(
    ("alpha", "beta", "result", "decision", "bound"),
    [
        (0.01, 0.2, 4, "H1", 0.8 / 0.01),
        (0.01, 0.2, 0, "H0", 0.2 / 0.99),
        (0.2, 0.01, 4, "H1", 0.99 / 0.2),
        (0.2, 0.01, 0, "H0", 0.01 / 0.8),
    ],
)
@pytest.mark.parametrize("elo1", [20, 0.2])
def test_each_decision_comes_at_walds_own_bound(elo1, alpha, beta, result, decision, bound):
    """When every round is won, or every one lost, the test is that of a coin."""
    expected_score = 1 / (1 + 10 ** (-elo1 / 400))
    ratio = 2 * (expected_score if result else 1 - expected_score)
    needed = math.ceil(math.log(bound) / math.log(ratio))
    state = Sprt(0, elo1, alpha, beta, "logistic").decide(bytes([result]) * 10_000)
    assert (state.decision, state.rounds) == (decision, needed)


@pytest.mark.parametrize(
    ("wins", "losses", "in_doubt", "won", "lost"),
    [(80, 20, 0, 80, 20), (80, 10, 10, 80, 20), (10, 80, 10, 20, 80), (45, 35, 20, 0, 0)],
)
def test_the_ratio_that_is_shown_holds_however_the_rounds_in_doubt_had_ended(
    wins, losses, in_doubt, won, lost
):
    test, win_chance = Sprt(0, 5, model="logistic"), 1 / (1 + 10 ** (-5 / 400))
    results = bytes([4] * wins + [0] * losses + [Result(4, 0, 0).byte] * in_doubt)
    of_a_coin = won * math.log(2 * win_chance) + lost * math.log(2 * (1 - win_chance))
    assert test.shown_llr(results) == pytest.approx(of_a_coin, abs=1e-4)
    assert test.decide(results).llr == pytest.approx(of_a_coin, abs=1e-4)


@pytest.mark.parametrize("model", ["normalized", "logistic"])
def test_the_midpoint_of_opposite_hypotheses_is_a_tie(model):
    assert Sprt(-3, 3, model=model).midpoint(0.4) == 0


def test_no_games_decide_nothing():
    assert Sprt(0, 5).decide(b"") == SprtState(0, None, 0)
    assert Sprt(0, 5).llr([0] * 5) == 0


@pytest.mark.parametrize("model", ["normalized", "logistic"])
@pytest.mark.parametrize("seed", range(3))
def test_the_decision_is_at_the_first_crossing_however_the_results_are_cut(model, seed):
    test, results = Sprt(0, 12, model=model), rounds(6 * seed - 2, 6000, seed)
    slowly = SprtTracker(test)
    for start in range(0, len(results), 100):  # too few at a time for any to be skipped
        first = slowly.add(results[start : start + 100])
    before = test.llr(count_results(results[: first.rounds - 1]))
    assert abs(before) < math.log(19) <= abs(first.llr)
    tracker = SprtTracker(test)
    for start in range(0, len(results), 333):
        tracker.add(results[start : start + 333])
    for state in (test.decide(results), tracker.state):
        assert (state.rounds, state.decision) == (first.rounds, "H1" if first.llr > 0 else "H0")
        assert state.llr == pytest.approx(first.llr)


def test_an_undecided_test_reports_the_end():
    test, results = Sprt(0, 0.2), rounds(0, 100_000)
    assert test.decide(results) == SprtState(
        pytest.approx(test.llr(count_results(results))), None, 100_000
    )


@pytest.mark.parametrize("model", ["normalized", "logistic"])
@pytest.mark.parametrize("result", range(5))
def test_a_one_sided_match_is_decided(model, result):
    state = Sprt(0, 50, model=model).decide(bytes([result]) * 128)
    assert state.decision == ("H1" if result > 2 else "H0")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "elo1", "runs"),
    [("logistic", 50, 150), ("logistic", 200, 150), ("normalized", 200, 50)],
)
def test_error_rates_with_wide_bounds(model, elo1, runs):
    test = Sprt(0, elo1, 0.1, 0.1, model)
    wrong = sum(
        test.decide(rounds(logistic_elo(test, elo, 0.5), 8000 // elo1 * 4, seed)).decision
        == mistake
        for elo, mistake in ((0, "H1"), (elo1, "H0"))
        for seed in range(runs)
    )
    assert 0 < wrong / (2 * runs) <= 0.12

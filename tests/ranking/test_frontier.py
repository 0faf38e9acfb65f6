from itertools import combinations

import numpy as np
import pytest

from benchmarks.sorters.fields import stored
from tests.ranking.support import Table, exactly
from tourney.ranking.goal import Goal
from tourney.ranking.methods import Method
from tourney.ranking.sorters.frontier import plan
from tourney.simulation.matrix import from_elo
from tourney.simulation.simulator import play, simulate

FRONTIER = Method("frontier")
both_certifying_sorters = pytest.mark.parametrize("method", [FRONTIER, Method("round-robin")])


def prices(elo, margin, top=None):
    gap = np.abs(np.array(elo)[:, None] - np.array(elo)) + 1e-3
    counted = np.triu(np.ones(gap.shape, dtype=bool), 1)
    counted[top or len(elo) :] = False
    return plan.Prices(1 / gap**2, 1 / (gap + margin) ** 2, counted)


def planned(chosen):
    return set(map(tuple, np.argwhere(chosen.rounds).tolist()))


@pytest.mark.parametrize("margin", [0, 10])
def test_the_plan_for_clear_gaps_is_the_neighbours(margin):
    assert planned(plan.cheapest(prices([300, 200, 100, 0], margin), 6)) == {(0, 1), (1, 2), (2, 3)}


def test_the_plan_goes_round_a_tie():
    detour = {(0, 1), (0, 2), (1, 3), (2, 3)}
    assert planned(plan.cheapest(prices([600, 300, 300, 0], 2), 6)) == detour | {(1, 2)}
    assert planned(plan.cheapest(prices([600, 300, 300, 0], 0), 5)) == detour


def test_the_plan_for_the_top_leaves_the_rest_unsorted():
    assert planned(plan.cheapest(prices([200, 100, 99, 98], 0, top=1), 3)) == {
        (0, 1),
        (0, 2),
        (0, 3),
    }


def test_identical_engines_end_within_the_margin():
    summary = Table(from_elo([0, 0, 0]).mu, FRONTIER, Goal(margin=30)).play().summary()
    assert summary.met
    assert not summary.stronger.any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "goal", "runs", "most"),
    [
        ("noisy20", Goal(), 4, 0.6 * 7680),
        ("shogi", Goal(margin=10), 5, 2.4e4),
        ("sushi", Goal(agreement=0.8), 5, 2.5e4),
        ("ladder30", Goal(agreement=0.8), 1, 6.5e4),
    ],
)
def test_it_needs_few_games(name, goal, runs, most):
    result = simulate(stored(name), FRONTIER, goal, runs=runs, seed=1, processes=1)
    assert result.mean_games <= most
    assert result.wrong_runs == 0


def test_under_a_budget_it_settles_far_more_than_the_goals_own_plan_would():
    matrix = from_elo([15 * n for n in range(16)])
    budgeted = simulate(
        matrix, FRONTIER, Goal(), runs=1, seed=1, draw_rate=0.3, max_games=16_000, processes=1
    )
    heedless = Table(matrix.mu, FRONTIER, Goal())
    while heedless.rounds() < 8000:
        heedless.play(exactly, turns=1)
    assert budgeted.mean_games == 16_000
    assert budgeted.mean_settled > 0.55 > 0.35 > heedless.summary().settled_pairs / 120


@both_certifying_sorters
def test_a_newcomer_costs_only_its_own_games(method):
    elo = [0, 80, 160, 240, 400, 480, 320]
    old = Table(from_elo(elo[:-1]).mu, method, Goal(field=7)).play()
    start = {pair: len(stream) for pair, stream in old.streams.items()}
    new = Table(from_elo(elo).mu, method, Goal(), streams=old.streams, head_start=start).play()
    assert new.sorter_driver.order == (5, 4, 6, 3, 2, 1, 0)
    assert all(new.sorter_driver.read[pair] == rounds for pair, rounds in start.items())


@both_certifying_sorters
def test_a_cycle_ends_the_run_with_all_else_settled(method):
    mu = np.full((5, 5), 0.5)
    for i, j in combinations(range(5), 2):
        mu[i, j] = 0.1 if (i, j) == (1, 3) else 0.9
    played = Table(mu, Method("round-robin", rounds=30), Goal()).play()
    streams = {pair: played.streams[pair][:30] for pair in [(1, 2), (2, 3), (1, 3)]}
    table = Table(mu, method, Goal(), streams=streams, head_start=dict.fromkeys(streams, 30)).play()
    summary = table.summary()
    assert table.sorter_driver.order is not None
    assert (summary.cycles, summary.met, summary.settled_pairs) == (((1, 2, 3),), False, 9)


def test_a_spent_budget_is_left_to_the_caller():
    table = Table(from_elo([0, 200, 400]).mu, FRONTIER, Goal(), rounds_left=lambda n: 10 - n)
    assert table.play().summary().met


def night(elo, games, told=True, seed=1, **goal):
    """The games of each engine and the summary, when a run is stopped after so many games."""
    budget = games / 2 if told else np.inf
    table = Table(
        from_elo(elo).mu, FRONTIER, Goal(**goal), seed=seed, rounds_left=lambda n: budget - n
    )
    play(table.sorter_driver, table.streams, table.results_source, games // 2)
    certificate = table.sorter_driver.certificate
    return 2 * certificate.table.sum(axis=(1, 2)), certificate.summary()


OPTION_VALUES = [0, -20, -50, -100, -200, -350, -600, -1000]
both_assumptions = pytest.mark.parametrize("assume", ["no-cycles", "elo"])


@both_assumptions
@pytest.mark.parametrize("told", [True, False])
def test_games_go_where_the_first_place_is_in_doubt(assume, told):
    played, _ = night(OPTION_VALUES, 304, told, margin=10, top=1, assume=assume)
    assert played[-2:].sum() < 304 / 4 < played[:2].sum() / 2


@both_assumptions
def test_an_engine_that_loses_every_game_is_ruled_out_of_first_place(assume):
    played, summary = night(OPTION_VALUES, 1200, margin=10, top=1, assume=assume)
    assert played[-1] <= 80
    assert min(summary.rank_best[-2:]) > 1


@both_assumptions
def test_a_short_budget_is_shared_fairly(assume):
    played, summary = night([-30 * n for n in range(20)], 200, margin=10, assume=assume)
    assert played.max() <= 2 * played.mean()
    assert np.sort(played)[1] >= played.mean() / 2
    assert not summary.unplaced


@pytest.mark.slow
@pytest.mark.parametrize(("assume", "most"), [("no-cycles", 100), ("elo", 28)])
def test_a_night_that_ends_unannounced_has_a_narrow_margin(assume, most):
    elo = [14, 9, 7, 4, 3, 1, 0, -2, -4, -7, -10, -15]
    # These games are drawn half as often as those of the benchmark, so it takes more of them.
    _, summary = night(elo, 26_000, told=False, margin=10, assume=assume)
    assert summary.certified_margin <= most

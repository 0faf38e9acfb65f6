"""What ratings are measured from: fixed ratings, or a mean that strays do not move."""

from itertools import combinations, permutations

import numpy as np
import pytest

from tourney.ranking import rating_model
from tourney.ranking.estimates import Estimates
from tourney.ranking.ratings import LOGIT_PER_ELO, UNKNOWN_ERROR, Z95, fit

DRAW = (0, 1, 0)
STRAYS = {
    "a draw": lambda k: {(k, 0): DRAW},
    "a win": lambda k: {(k, 0): (1, 0, 0)},
    "a loss": lambda k: {(k, 0): (0, 0, 1)},
    "a few games": lambda k: {(k, 0): (3, 0, 1), (1, k): (1, 1, 1)},
    "a majority of strays": lambda k: {(k + n, n % k): DRAW for n in range(2 * k)},
    "a chain": lambda k: {(k, 0): DRAW, (k + 1, k): (1, 0, 1), (k + 2, k + 1): (1, 0, 0)},
}


def round_robin(k):
    return {(i, j): (40 + 2 * (j - i), 30, 40) for i, j in combinations(range(k), 2)}


def assert_unmoved(k, more):
    games = round_robin(k) | more
    alone, found = Estimates(k, round_robin(k)), Estimates(np.max(list(games)) + 1, games)
    assert found.error[:k] == pytest.approx(alone.error, rel=0.06)
    return alone, found


@pytest.mark.parametrize("k", [2, 3, 6, 20])
@pytest.mark.parametrize("kind", STRAYS)
def test_strays_leave_the_others_intervals_alone(k, kind):
    assert_unmoved(k, STRAYS[kind](k))


@pytest.mark.parametrize("k", [4, 6, 20])
def test_so_does_a_small_group_with_many_games_and_one_link(k):
    busy = {(k + i, k + j): (3000, 0, 2000) for i, j in combinations(range(3), 2)}
    alone, found = assert_unmoved(k, busy | {(k, 0): DRAW})
    assert found.strays == {k, k + 1, k + 2}
    assert found.elo[:k] == pytest.approx(alone.elo, abs=0.1)
    far, near = found.gap_errors([(0, k), (k, k + 1)])
    assert min(far, found.error[k]) > 250 > 10 > near


@pytest.mark.parametrize(
    "games",
    [
        {(n, n + 1): (60, 0, 40) for n in range(11)},
        {(0, 1): (300, 0, 280), (1, 2): (45, 0, 15)},
        {(0, n): (10, 10, 10) for n in range(1, 8)},
        {(0, 1): DRAW, (1, 2): DRAW, (2, 3): (1, 0, 1)},
    ],
)
def test_uneven_pairings_without_a_stray_keep_the_plain_mean(games):
    ratings = fit(np.max(list(games)) + 1, games)
    assert (ratings.strays, sum(ratings.elo)) == (set(), pytest.approx(0, abs=1e-6))


@pytest.mark.parametrize("fixed", [None, {0: 2800, 3: 2700}])
def test_the_covariance_gives_the_intervals_and_the_gaps(fixed):
    ratings = fit(5, round_robin(4) | {(4, 0): DRAW}, fixed=fixed, advantage=True)
    covariance = ratings.covariance([4, 1, 2]) * (Z95 / LOGIT_PER_ELO) ** 2
    assert np.sqrt(covariance.diagonal()) == pytest.approx([ratings.error[i] for i in (4, 1, 2)])
    gap = np.array([0, 1, -1])
    assert ratings.gap_errors([(1, 2)]) == pytest.approx([np.sqrt(gap @ covariance @ gap)])


def test_fixed_ratings_put_engines_that_never_met_on_one_scale():
    games = {(0, 1): (76, 0, 24), (2, 3): (50, 0, 50), (4, 5): (5, 0, 5)}
    found = Estimates(6, games, fixed={0: 3000, 2: 1500})
    assert found.elo[:4] == pytest.approx([3000, 2800, 1500, 1500], abs=2)
    assert found.groups == ((0, 1, 2, 3), (4, 5))
    assert (found.error[0], found.error[2], found.error[4]) == (0, 0, UNKNOWN_ERROR)
    assert found.gap_errors([(0, 2), (3, 4)]) == [0, None]


def test_an_engine_between_two_fixed_ones_has_a_rating_and_no_bound():
    found = Estimates(3, {(0, 1): (9, 0, 0), (1, 2): (9, 0, 0)}, fixed={0: 3000, 2: 2000})
    assert (found.elo[1], found.bounds) == (pytest.approx(2500), {})


def test_fixed_ratings_that_defy_the_games_still_give_a_fit():
    ratings = fit(4, round_robin(4), fixed={0: -10_000, 1: 10_000, 2: 10_000})
    assert ratings.elo[3] == pytest.approx(9_800, abs=200)
    assert np.isfinite(ratings.error).all()


def test_intervals_against_fixed_ratings_cover_the_truth():
    rng, truth = np.random.default_rng(1), np.array([2900, 2800, 2750, 2600])
    covered = []
    for _ in range(200):
        games = {}
        for i, j in combinations(range(4), 2):
            wins = rng.binomial(80, 1 / (1 + 10 ** ((truth[j] - truth[i]) / 400)))
            games[i, j] = (wins, 0, 80 - wins)
        ratings = fit(4, games, fixed={0: 2900, 3: 2600})
        covered.append((np.abs(ratings.elo - truth) <= ratings.error)[1:3])
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


def test_gaps_are_the_same_in_any_order_and_any_size_of_block(monkeypatch):
    monkeypatch.setattr(rating_model, "_ROWS_AT_ONCE", 2)
    games = {pair: (n + 9 * pair[0], d, m) for pair, (n, d, m) in round_robin(7).items()}
    ratings, pairs = fit(7, games), list(permutations(range(7), 2))
    covariance = ratings.covariance(range(7)) * (Z95 / LOGIT_PER_ELO) ** 2
    variances = [covariance[i, i] + covariance[j, j] - 2 * covariance[i, j] for i, j in pairs]
    assert ratings.gap_errors(pairs) == pytest.approx(np.sqrt(variances))


def test_around_fixed_ratings_every_other_engine_scores_what_it_should():
    games = round_robin(5)
    elo = fit(5, games, fixed={0: 2800, 4: 2850}).elo
    surplus = np.zeros(5)
    for (i, j), (wins, draws, losses) in games.items():
        extra = wins + draws / 2 - (wins + draws + losses) / (1 + 10 ** ((elo[j] - elo[i]) / 400))
        surplus[[i, j]] += extra, -extra
    assert surplus[1:4] == pytest.approx([0, 0, 0], abs=0.02)

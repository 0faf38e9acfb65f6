import math
from itertools import permutations

import numpy as np
import pytest

from tourney.ranking import rating_model
from tourney.ranking.ratings import UNKNOWN_ERROR, fit


def expected_games(elo, games, advantage=0.0):
    def row(i, j):
        wins = round(games / (1 + 10 ** ((elo[j] - elo[i] - advantage) / 400)))
        return wins, 0, games - wins

    return {pair: row(*pair) for pair in permutations(range(len(elo)), 2)}


def test_it_recovers_the_ratings_and_the_advantage():
    ratings = fit(4, expected_games([300, 50, -100, -250], 5000, 35), advantage=True)
    assert ratings.elo == pytest.approx([300, 50, -100, -250], abs=0.5)
    assert ratings.advantage == pytest.approx(35, abs=0.5)
    assert ratings.groups == ((0, 1, 2, 3),)
    assert fit(2, {(0, 1): (3, 1, 2)}).advantage is None


def test_it_agrees_with_ordo_1_2_6():
    """The figures are from `ordo -a 0 -W -z 200.24`, which is on the usual logistic scale."""
    games = {
        (0, 1): (61, 88, 31), (1, 0): (40, 90, 50),
        (0, 2): (70, 40, 10), (2, 0): (15, 45, 60),
        (1, 2): (90, 80, 30), (2, 1): (45, 85, 70),
        (1, 3): (30, 8, 2), (3, 1): (4, 10, 26),
        (2, 3): (55, 30, 15), (3, 2): (22, 31, 47),
    }  # fmt: skip
    ratings = fit(4, games, advantage=True)
    assert ratings.elo == pytest.approx([116.2, 65.2, -26.5, -154.9], abs=0.5)
    assert ratings.advantage == pytest.approx(27.3, abs=0.5)


def test_the_prior_does_not_shrink_a_long_ladder():
    ratings = fit(30, {(n, n + 1): (152, 0, 48) for n in range(29)})
    assert -np.diff(ratings.elo) == pytest.approx([200.2] * 29, abs=1)


def test_an_anchor_is_exact_and_others_are_measured_from_it():
    free, pinned = (fit(2, {(0, 1): (500, 0, 500)}, fixed=a) for a in (None, {1: 2800}))
    assert pinned.elo == pytest.approx((2800, 2800))
    assert pinned.error == pytest.approx((1.96 * 2 / math.sqrt(1000) * 400 / math.log(10), 0), 0.01)
    assert free.error == pytest.approx([pinned.error[0] / 2] * 2)


def test_draws_narrow_the_intervals():
    decisive, drawn = fit(2, {(0, 1): (500, 0, 500)}), fit(2, {(0, 1): (125, 750, 125)})
    assert drawn.error[0] == pytest.approx(decisive.error[0] / 2, rel=0.01)


def test_rounds_that_the_opening_decides_narrow_them_too():
    games = {(0, 1): (450, 0, 50), (1, 0): (450, 0, 50)}
    paired = fit(2, games, rounds={(0, 1): (50, 0, 400, 0, 50)})
    assert paired.error[0] == pytest.approx(fit(2, games).error[0] * math.sqrt(0.4), rel=0.01)


def test_the_intervals_cover_the_truth():
    rng, truth = np.random.default_rng(1), np.array([100, 20, -120])
    covered = []
    for _ in range(200):
        games = {}
        for i, j in permutations(range(3), 2):
            score = 1 / (1 + 10 ** ((truth[j] - truth[i]) / 400))
            games[i, j] = tuple(rng.multinomial(60, [score - 0.15, 0.3, 0.85 - score]))
        ratings = fit(3, games)
        covered.append(np.abs(ratings.elo - truth) <= ratings.error)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize(
    "games",
    [
        {},
        {(0, 1): (0, 0, 0)},
        {(0, 1): (1, 0, 0)},
        {(0, 1): (0, 50, 0), (1, 2): (0, 1, 0)},
        {(0, 1): (10**6, 0, 0), (1, 2): (10**6, 0, 0), (2, 0): (0, 0, 3)},
        {(0, 1): (500, 0, 0), (1, 0): (500, 0, 0)},
    ],
)
@pytest.mark.parametrize("advantage", [False, True])
def test_everything_is_finite(games, advantage):
    ratings = fit(3, games, advantage=advantage)
    assert np.isfinite([*ratings.elo, *ratings.error, ratings.advantage or 0]).all()
    assert min(ratings.error) > 0
    for i, j in permutations(range(3), 2):
        assert ratings.los(i, j) + ratings.los(j, i) == pytest.approx(1)


def test_a_disconnected_field_says_so():
    ratings = fit(6, {(4, 1): (30, 0, 10), (5, 0): (9, 0, 1), (2, 0): (5, 0, 5)})
    assert ratings.groups == ((0, 2, 5), (1, 4), (3,))
    assert ratings.los(4, 1) > 0.99
    assert ratings.los(4, 0) == 0.5
    assert ratings.error[3] == UNKNOWN_ERROR


def test_games_outside_rounds_keep_their_own_scatter():
    games = {(0, 1): (450, 0, 50), (1, 0): (450, 0, 50)}
    one_round = fit(2, games, rounds={(0, 1): (0, 0, 1, 0, 0)})
    assert one_round.error == pytest.approx(fit(2, games).error, rel=0.01)


@pytest.mark.parametrize("anchor", [None, {7: 2800}, {7: 2800, 3: 2500, 30: 2000}])
def test_the_sparse_fit_of_a_large_field_equals_the_dense_one(monkeypatch, anchor):
    rng = np.random.default_rng(1)
    pairs = [*rng.integers(0, 25, (90, 2)).tolist(), *((n, n + 1) for n in range(26, 38))]
    games = {tuple(pair): tuple(rng.integers(0, 9, 3)) for pair in pairs}
    dense = fit(40, games, fixed=anchor, advantage=True)
    expected = (*dense.elo, *dense.error, dense.advantage, dense.los(3, 9), dense.los(30, 27))
    monkeypatch.setattr(rating_model, "_LARGEST_DENSE", 0)
    monkeypatch.setattr(rating_model, "_ROWS_AT_ONCE", 16)
    sparse = fit(40, games, fixed=anchor, advantage=True)
    found = (*sparse.elo, *sparse.error, sparse.advantage, sparse.los(3, 9), sparse.los(30, 27))
    assert found == pytest.approx(expected, abs=1e-4)

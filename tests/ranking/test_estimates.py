"""One-sided bounds, where one side won every game of a link."""

import numpy as np
import pytest

from tourney.ranking import estimates, rating_model
from tourney.ranking.estimates import Bound, Estimates, least_lead
from tourney.ranking.match_score import match_score
from tourney.ranking.ratings import UNKNOWN_ERROR, fit

CLOSE = {(0, 1): (30, 20, 25), (1, 2): (12, 5, 9), (2, 0): (3, 3, 4)}


def expected_score(lead):
    return 1 / (1 + 10 ** (-lead / 400))


def test_at_the_bound_winning_every_game_has_a_chance_of_one_in_twenty():
    found = Estimates(2, {(0, 1): (12, 0, 0), (1, 0): (0, 0, 8)})
    assert (found.elo[1], found.error) == (0, (UNKNOWN_ERROR, 0))
    assert found.bounds == {0: Bound(at_least=pytest.approx(least_lead(20)))}
    assert expected_score(least_lead(20)) ** 20 == pytest.approx(0.05)


@pytest.mark.parametrize("anchor", [None, {1: 2800}])
@pytest.mark.parametrize("more", [{(3, 0): (1, 0, 0)}, {(0, 3): (40, 0, 0), (3, 2): (0, 0, 9)}])
def test_the_other_engines_figures_are_as_if_it_had_not_played(anchor, more):
    without = fit(3, CLOSE, fixed=anchor, advantage=True)
    found = Estimates(4, CLOSE | more, fixed=anchor, advantage=True)
    assert found.elo[:3] == pytest.approx(without.elo)
    assert found.error[:3] == pytest.approx(without.error)
    assert found.los(0, 1) == pytest.approx(without.los(0, 1))
    assert list(found.bounds) == [3]


def test_a_bound_does_not_hang_on_the_prior(monkeypatch):
    games = {(0, 1): (300, 200, 250), (1, 2): (30, 0, 0), (2, 3): (25, 0, 0)}
    usual = Estimates(4, games)
    monkeypatch.setattr(rating_model, "_PRIOR_DRAWS", 0.05)
    other = Estimates(4, games)
    assert usual.elo[3] - other.elo[3] > 300
    assert usual.bounds[3].at_most == pytest.approx(other.bounds[3].at_most, abs=0.1)


def test_bounds_add_along_a_chain_and_reach_a_whole_tier():
    games = CLOSE | {(2, 3): (30, 0, 0), (3, 4): (20, 0, 0), (4, 5): (60, 0, 40)}
    found = Estimates(6, games)
    ceilings = [found.bounds[engine].at_most for engine in (3, 4, 5)]
    assert ceilings[0] == pytest.approx(found.elo[2] + found.error[2] - least_lead(30))
    assert ceilings[0] - least_lead(20) <= ceilings[1] < ceilings[0]
    assert ceilings[1] - ceilings[2] == pytest.approx(70, abs=1)
    assert list(np.argsort(found.elo)[:3]) == [5, 4, 3]


def test_an_engine_that_only_beat_one_with_no_floor_has_no_figure():
    found = Estimates(5, CLOSE | {(0, 3): (9, 0, 0), (4, 3): (9, 0, 0)})
    assert found.bounds[4] == Bound(None, None)


def test_the_anchor_sets_the_scale_even_if_it_lost_every_game():
    found = Estimates(4, CLOSE | {(2, 3): (30, 0, 0)}, fixed={3: 1000})
    assert (found.elo[3], found.error[3]) == (1000, 0)
    assert all(1200 < found.bounds[engine].at_least < found.elo[engine] for engine in range(3))


def test_each_group_has_a_scale_of_its_own():
    found = Estimates(7, CLOSE | {(3, 4): (5, 0, 5), (4, 5): (9, 0, 0)})
    assert list(found.bounds) == [5]
    assert [sum(found.elo[:3]), sum(found.elo[3:5])] == pytest.approx([0, 0], abs=1e-6)


def test_a_bound_is_seldom_wrong():
    rng, truth = np.random.default_rng(1), np.array([30, -30, -330, -630])
    wrong = []
    for _ in range(200):
        wins = rng.binomial([200, 18, 18], expected_score(-np.diff(truth)))
        games = {(n, n + 1): (wins[n], 0, total - wins[n]) for n, total in enumerate([200, 18, 18])}
        found = Estimates(4, games)
        scale = np.mean([truth[n] for n in range(4) if n not in found.bounds])
        ends = [(n, bound.at_most) for n, bound in found.bounds.items() if bound.at_most]
        wrong.append(any(truth[n] - scale > end for n, end in ends))
    assert np.mean(wrong) <= 0.05


def test_a_large_field_has_the_same_tiers(monkeypatch):
    rng = np.random.default_rng(1)
    games = {
        tuple(pair): tuple(rng.integers(0, 4, 3) // 2) for pair in rng.integers(0, 40, (60, 2))
    }
    dense = Estimates(40, games)
    monkeypatch.setattr(estimates, "_LARGEST_DENSE", 0)
    assert Estimates(40, games).bounds == dense.bounds != {}


def test_a_match_that_one_side_won_whole_has_the_same_bound():
    won, lost = match_score(bytes([4] * 10), 0), match_score(bytes([0] * 10), 0)
    assert (won.bound, lost.bound) == (Bound(least_lead(20)), Bound(None, -least_lead(20)))
    assert won.elo - won.elo_error == pytest.approx(least_lead(20))
    assert (won.leader, lost.leader, match_score(bytes([4]), 0).leader) == (0, 1, None)

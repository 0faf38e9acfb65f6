import math
from itertools import combinations, permutations

import numpy as np
import pytest

from tests.ranking.support import DRAWS, LOSSES, WINS
from tourney.ranking.assumptions import certify
from tourney.ranking.evidence.protocol import by_transitivity
from tourney.ranking.goal import Goal, pair_of
from tourney.ranking.played import cut
from tourney.ranking.summary import summarise


def summary_of(k, *, beats=(), level=(), **goal):
    certificate = certify(k, Goal(**goal))
    for i, j in beats:
        certificate.add(pair_of(i, j), (WINS if i < j else LOSSES) * 40)
    for pair in level:
        certificate.add(pair, DRAWS * 1000)
    return certificate.summary()


def test_delta_is_shared_among_all_pairs_of_the_whole_field():
    assert certify(8, Goal()).threshold == pytest.approx(math.log(28 / 0.05))
    assert certify(3, Goal(field=8)).threshold == pytest.approx(math.log(28 / 0.05))
    assert certify(8, Goal(field=3)).threshold == pytest.approx(math.log(28 / 0.05))


def test_stronger_is_transitive():
    summary = summary_of(4, beats=[(2, 0), (0, 3), (0, 1)])
    assert summary.order[:2] == (2, 0)
    assert summary.stronger[2, 3] and not summary.direct[2, 3]
    assert (summary.rank_best, summary.rank_worst) == ((2, 3, 1, 3), (2, 4, 1, 4))
    assert (summary.settled_pairs, summary.total_pairs, summary.met) == (5, 6, False)


def test_within_the_margin_is_not_transitive_and_narrows_no_rank():
    summary = summary_of(3, level=[(0, 1), (1, 2)], margin=10)
    assert summary.settled[0, 1] and summary.settled[2, 1] and not summary.settled[0, 2]
    assert (summary.rank_best, summary.rank_worst) == ((1, 1, 1), (3, 3, 3))
    assert not summary_of(3, beats=[(1, 2)], level=[(0, 1)], margin=10).met
    assert summary_of(3, level=combinations(range(3), 2), margin=10).met


@pytest.mark.parametrize(
    ("goal", "met"),
    [({"top": 2}, True), ({"top": 3}, False), ({"agreement": 0.8}, True), ({"top": 9}, False)],
)
def test_goals(goal, met):
    assert summary_of(4, beats=[(2, 0), (0, 3), (0, 1)], **goal).met == met


def test_a_share_of_pairs_is_not_rounded_up_by_floating_point():
    assert Goal(agreement=0.55).pairs_needed(40) == 429


@pytest.mark.parametrize("size", [1, 7, 20_000])
def test_a_claim_outlives_its_evidence_however_the_results_are_cut(size):
    results = (WINS + LOSSES) * 20 + WINS * 40 + LOSSES * 40
    certificate = certify(2, Goal())
    for start in range(0, len(results), size):
        certificate.add((0, 1), results[start : start + size])
    assert certificate.counts()[0, 1] == (60, 0, 0, 0, 60)
    assert certificate.summary().direct.tolist() == [[False, True], [False, False]]
    assert (certificate.progress()[0, 1], certificate.progress()[1, 0]) == (1, 0)


def test_a_crossing_deep_in_a_long_stream_is_found():
    certificate = certify(2, Goal())
    assert certificate.add_until_claim((0, 1), DRAWS * 20_000 + LOSSES * 50) == 20_009
    assert certificate.counts()[0, 1] == (9, 0, 20_000, 0, 0)


def test_progress_grows_with_the_evidence():
    certificate = certify(2, Goal())
    seen = []
    for _ in range(10):
        seen.append(certificate.progress()[0, 1])
        certificate.add((0, 1), WINS)
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (pytest.approx(0), 1)


def test_rounds_that_the_sorter_has_not_read_certify_nothing():
    streams = {(0, 1): DRAWS * 5 + WINS * 40, (1, 2): WINS * 40}
    certificate = certify(3, Goal(), cut(streams, {(0, 1): 6}, 3))
    assert certificate.counts() == {(0, 1): (0, 0, 5, 0, 1)}
    assert not certificate.summary().direct.any()


def test_a_run_ends_with_the_results_that_meet_its_goal():
    certificate = certify(2, Goal())
    assert not certificate.has_ended()
    certificate.add((0, 1), WINS * 40)
    assert certificate.has_ended()


def test_a_cycle_is_named_and_nothing_is_inferred_after_it():
    summary = summary_of(6, beats=[(5, 0), (0, 1), (1, 2), (2, 3), (3, 1), (3, 4)])
    assert summary.cycles == ((1, 2, 3),)
    assert summary.stronger[3, 1] and summary.stronger[5, 0] and not summary.stronger[5, 1]
    assert not summary.stronger[0, 2] and not summary.stronger[0, 4]
    assert all(b <= w for b, w in zip(summary.rank_best, summary.rank_worst, strict=True))
    assert not summary.met


@pytest.mark.parametrize("goal", [{"top": 1}, {"agreement": 0.8}], ids=str)
def test_after_a_cycle_no_goal_is_met_by_transitivity(goal):
    chain = [(0, 1), (1, 2), (1, 3), (1, 4), (2, 3), (3, 4)]
    assert summary_of(5, beats=chain, **goal).met
    assert not summary_of(5, beats=[*chain, (4, 2)], **goal).met
    assert not summary_of(5, beats=[*chain, (4, 2)], assume="elo", **goal).met


def test_an_item_with_no_games_is_unplaced_and_comes_last():
    summary = summary_of(4, beats=[(0, 2), (2, 3)])
    assert (summary.order, summary.unplaced) == ((0, 2, 3, 1), (1,))


def test_a_pair_must_have_its_lower_index_first():
    with pytest.raises(ValueError, match="lower index first"):
        certify(3, Goal()).add((2, 1), WINS)


def random_claims(rng, k):
    truth = rng.permutation(k)
    direct = (truth[:, None] < truth) & (rng.random((k, k)) < 0.6 / k)
    within = direct | (rng.random((k, k)) < rng.uniform(0.4, 0.9)) & ~np.eye(k, dtype=bool)
    return by_transitivity(np.where(direct, 0, np.where(within, 10, np.inf)), 10)


def test_no_order_settles_more_or_meets_a_goal_that_the_printed_one_misses():
    rng = np.random.default_rng(1)
    setup = np.array(list(permutations(range(6))))
    over = setup.argsort()[:, :, None] < setup.argsort()[:, None, :]
    tops = []
    for _ in range(150):
        claims, strength = random_claims(rng, 6), rng.random(6)
        summary = summarise(claims, Goal(margin=10, agreement=0.9), strength)
        lawful = ~(over & summary.stronger.T).any(axis=(1, 2))
        unsettled = (over & ~summary.stronger & ~summary.within).sum(axis=2)[lawful]
        assert summary.order in map(tuple, setup[lawful])
        assert summary.settled_pairs == 15 - unsettled.sum(axis=1).min()

        tops.append(summarise(claims, Goal(margin=10, top=2), strength).met)
        by_place = np.take_along_axis(unsettled, setup[lawful], axis=1)
        assert tops[-1] == (by_place[:, :2].sum(axis=1) == 0).any()
    assert 0 < sum(tops) < len(tops)


def test_a_large_tangle_of_margin_claims_still_obeys_what_is_stronger():
    rng = np.random.default_rng(2)
    summary = summarise(random_claims(rng, 40), Goal(margin=10), rng.random(40))
    assert sorted(summary.order) == list(range(40))
    assert not np.tril(summary.stronger[np.ix_(summary.order, summary.order)]).any()

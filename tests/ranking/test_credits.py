"""Claims stand on each item's credits, and so hold however the unfinished games had ended."""

import itertools

import numpy as np
import pytest

from tourney.games.rules import Excuse
from tourney.log.credits import Attempt, Leg, is_plain, round_result
from tourney.ranking.assumptions import certify
from tourney.ranking.conclusion import Conclusion
from tourney.ranking.evidence import couples
from tourney.ranking.evidence.betting import edge
from tourney.ranking.goal import Goal, Shares, pair_count
from tourney.ranking.methods import Method
from tourney.ranking.obstacles import obstacles
from tourney.ranking.played import Batch
from tourney.ranking.results import BLANK, FOREGONE, Result, estimated, mirrored
from tourney.ranking.settings import Question
from tourney.ranking.shares import FieldGrowth, first_shares
from tourney.ranking.sprt import Sprt

WON, DRAWN, LOST = Leg(2), Leg(1), Leg(0)
OUTAGE, KILLED = Attempt(0, Excuse.OUTAGE), Attempt(0, Excuse.KILLED)
BY_FORFEIT = bytes([Result(4, 0, 0).byte])
LEGS = [
    Leg(points, forfeited, foregone, copy, attempts)
    for points, forfeited, foregone, copy, attempts in itertools.product(
        range(3), *[(False, True)] * 3, [(), (OUTAGE,), (KILLED,), (Attempt(1, Excuse.OUTAGE),)]
    )
    if not (foregone and points == 1)
]


@pytest.mark.parametrize(
    ("legs", "doubt", "count"),
    [
        ((WON, DRAWN), (3, 3, 1), (3, 3, 1)),
        ((Leg(2, forfeited=True), LOST), (2, 0, 2), (2, 2, 2)),
        ((Leg(2, attempts=(OUTAGE,)), WON), (4, 2, 0), (2, 2, 2)),
        ((Leg(2, attempts=(KILLED,)), WON), (4, 2, 0), (4, 2, 0)),
        ((Leg(0, attempts=(KILLED,)), WON), (2, 2, 0), (2, 2, 2)),
        ((Leg(2, copy=True), WON), (4, 3, 0), (4, 3, 0)),
        ((Leg(2, copy=True), Leg(1, copy=True)), (3, BLANK, 1), (3, BLANK, 1)),
        ((Leg(2, foregone=True), Leg(0, foregone=True)), FOREGONE, FOREGONE),
        ((Leg(2, forfeited=True, excused=True), LOST), (2, 0, 2), (2, 0, 2)),
        ((Leg(2, foregone=True), DRAWN), (3, 3, 1), (3, 3, 1)),
        ((Leg(2, foregone=True), Leg(2, foregone=True)), (4, 4, 0), (4, 4, 0)),
        ((Leg(2, attempts=(OUTAGE, Attempt(1, Excuse.OUTAGE))), WON), (4, 2, 0), (2, 2, 0)),
    ],
)
def test_the_score_and_the_two_credits_of_a_round(legs, doubt, count):
    assert (round_result(*legs, "doubt"), round_result(*legs, "count")) == (
        Result(*doubt),
        Result(*count),
    )


@pytest.mark.parametrize(
    "leg", [Leg(2, forfeited=True), Leg(2, copy=True), Leg(2, attempts=(KILLED,))]
)
def test_either_game_can_keep_a_round_from_being_plain(leg):
    assert (is_plain(WON, WON), is_plain(leg, WON), is_plain(WON, leg)) == (True, False, False)


def test_a_round_is_the_same_from_the_other_side():
    assert mirrored(bytes([0, 1, 2, Result(3, 1, 0).byte])) == bytes(
        [4, 3, 2, Result(1, 0, 1).byte]
    )


def test_estimates_leave_out_a_round_that_is_blank_for_either_engine():
    results = Result(3, BLANK, 1), Result(1, 1, BLANK), Result(3, 1, 1)
    assert list(estimated(bytes(result.byte for result in results))) == [BLANK, BLANK, 3]


def payoff(credit, margin):
    return 0 if credit == BLANK else credit / 2 - 1 + edge(margin)


def test_no_credit_pays_more_than_any_way_of_finishing_the_round():
    for legs in itertools.product(LEGS, repeat=2):
        result = round_result(*legs, "doubt")
        endings = [range(3) if leg.failed else [leg.half_points] for leg in legs]
        for score in map(sum, itertools.product(*endings)):
            for margin in (0, 10, 1000):
                assert payoff(result.first_credit, margin) <= payoff(score, margin)
                assert payoff(result.second_credit, margin) <= payoff(4 - score, margin)


def couple_payoff(a, b):
    rounds = {(0, 1): (bytes([a.byte]), 1), (1, 2): (bytes([b.byte]), 1)}
    cells, counts = couples.observations(rounds, 3)
    payoffs = counts @ (couples.LEADS + edge(40) * couples.WEIGHTS)
    return payoffs[list(cells).index(2)], payoffs[list(cells).index(6)]


def test_no_couple_pays_more_for_either_engine_than_with_the_scores():
    results = {round_result(*legs, "doubt") for legs in itertools.product(LEGS, repeat=2)}
    for a, b in itertools.product(results, repeat=2):
        plain = [Result(each.score, each.score, 4 - each.score) for each in (a, b)]
        assert np.all(np.array(couple_payoff(a, b)) <= np.array(couple_payoff(*plain)) + 1e-12)


QUESTION = Question("ab", Method("frontier"), Goal(margin=10))


def certificate(results, assume="no-cycles", batched=False):
    starts = range(0, len(results), 4) if batched else ()
    batches = [Batch({(0, 1): (start, 4)}, n) for n, start in enumerate(starts)]
    return certify(2, Goal(margin=10, assume=assume), {(0, 1): results}, batches)


KINDS = pytest.mark.parametrize("kind", [("no-cycles",), ("elo",), ("elo", True)], ids=str)


@KINDS
@pytest.mark.parametrize("flip", [bytes, mirrored])
@pytest.mark.parametrize("result", [Result(4, 0, 0), FOREGONE, Result(4, BLANK, 0)])
def test_rounds_without_credit_certify_nothing(result, flip, kind):
    results = flip(bytes([result.byte]) * 2000)
    found = certificate(results, *kind)
    assert found.summary().certified_margin is None
    assert obstacles(QUESTION, found, {(0, 1): results}) == [(0, 1)]
    assert Sprt(-5, 0).decide(results).decision is None


@KINDS
def test_each_engines_bound_is_that_of_its_own_credits(kind):
    choices = [Result(4, 2, 0), Result(0, 0, 2), *(Result(n, n, 4 - n) for n in range(5))]
    drawn = [choices[n] for n in np.random.default_rng(1).integers(7, size=400)]
    bounds = certificate(bytes(result.byte for result in drawn), *kind).bounds()
    first = certificate(bytes(result.first_credit for result in drawn), *kind).bounds()
    second = certificate(bytes(4 - result.second_credit for result in drawn), *kind).bounds()
    assert (bounds[0, 1], bounds[1, 0]) == (first[0, 1], second[1, 0])
    assert 50 < bounds[0, 1] < 300


@KINDS
def test_one_fault_is_made_up_for_by_a_few_rounds(kind):
    wins = bytes([4])
    assert certificate(wins * 16, *kind).summary().met
    assert certificate(BY_FORFEIT + wins * 23, *kind).summary().order == (0, 1)
    assert certificate(BY_FORFEIT + wins * 23, *kind).summary().met


@pytest.mark.parametrize("flip", [bytes, mirrored])
@pytest.mark.parametrize("size", [1, 3, 100])
def test_forfeits_are_not_forgotten_when_plain_rounds_follow(flip, size):
    """Twenty wins to eight losses is no proof, and twenty to none is."""
    results = flip(BY_FORFEIT * 8 + bytes([4]) * 20)
    found = certify(2, Goal(delta=0.01))
    for start in range(0, len(results), size):
        found.add((0, 1), results[start : start + size])
    winner, loser = (0, 1) if flip is bytes else (1, 0)
    assert not found.summary().direct.any()
    assert found.credited()[winner, loser].tolist() == [8, 0, 0, 0, 20]
    assert found.credited()[loser, winner].tolist() == [28, 0, 0, 0, 0]


def test_rare_faults_between_equals_are_no_obstacle():
    results = bytearray(np.random.default_rng(2).binomial(4, 0.5, 3000).astype(np.uint8))
    results[::100] = bytes([Result(3, 1, 1).byte]) * 30
    assert obstacles(QUESTION, certificate(bytes(results)), {(0, 1): results}) == []


def test_an_sprt_passes_on_the_candidates_credits_and_fails_on_the_baselines():
    test, wins = Sprt(0, 20), bytes([4, 3, 2]) * 400
    clean = test.decide(wins)
    passed = test.decide(BY_FORFEIT * 3 + wins)
    assert passed == test.decide(bytes(3) + wins)
    assert (passed.decision, passed.rounds > clean.rounds + 3) == ("H1", True)
    failed = test.decide(BY_FORFEIT * 3 + mirrored(wins))
    assert failed == test.decide(bytes([4] * 3) + mirrored(wins))
    assert failed.decision == "H0"


def test_a_test_gives_up_when_the_unfinished_games_could_decide_it_either_way():
    question = Question("ab", Method("sprt", sprt=Sprt(0, 5)), Goal())
    # A lead of 2.5 normalized Elo, which is halfway, and one fault in 2,000 games.
    rounds = bytes([1, 3, 2, 2] * 246 + [3, 2] * 7 + [2] + [Result(3, 1, 1).byte])
    states = [Conclusion(question, {(0, 1): rounds * n}).state for n in (20, 200)]
    assert states == ["budget", "unreliable"]


def test_a_partial_goal_gives_up_on_a_blank_pair_that_takes_most_of_the_rounds():
    question = Question("abcd", Method("frontier"), Goal(margin=10, agreement=0.8))
    streams = {(2, 3): bytes([2] * 100), (0, 1): bytes([FOREGONE.byte] * 50)}
    assert Conclusion(question, streams).obstacles == []
    streams[0, 1] *= 3
    assert Conclusion(question, streams).obstacles == [(0, 1)]


def test_rounds_that_the_opening_decided_stay_in_the_estimates_and_copies_do_not():
    results = bytes([4, FOREGONE.byte, Result(3, BLANK, 1).byte])
    assert certificate(results).counts() == {(0, 1): (0, 0, 1, 0, 1)}
    precise = Question("ab", Method("frontier"), Goal(precision=50))
    assert Conclusion(precise, {(0, 1): bytes([FOREGONE.byte] * 500)}).state == "unreliable"


def next_shares(growth, size, follow=False):
    first = first_shares(Method("round-robin"), Goal(), size, expects_more=follow)
    return growth.shares_for(size, first, is_first_field=False)


def test_a_field_that_shrinks_and_grows_again_is_tested_no_more_loosely():
    growth = FieldGrowth()
    growth.begin_field(10, Shares())
    for size in range(2, 11):
        growth.count_engines(size)
        growth.begin_field(size, next_shares(growth, size))
    assert growth.error(0.05) == 0.05


def grown(sizes, follow):
    growth, error = FieldGrowth(), 0.0
    for before, size in itertools.pairwise([0, *sizes]):
        shares = next_shares(growth, size, follow)
        growth.begin_field(size, shares)
        growth.count_engines(size)
        each_pair = np.exp(-Goal(shares=shares).threshold(size))
        error += (pair_count(size) - pair_count(before)) * each_pair
    return error, growth.error(0.05)


@pytest.mark.parametrize("sizes", [range(2, 11), range(2, 1001), [12, 13], [3, 40, 41], [5]])
def test_the_stated_error_covers_every_pair_that_was_ever_tested(sizes):
    error, stated = grown(sizes, follow=True)
    assert error <= stated == 0.05
    error, stated = grown(sizes, follow=False)
    assert error - 1e-12 <= stated < min(error + 0.001, 0.0841)


def test_a_field_that_does_not_grow_keeps_its_share():
    growth = FieldGrowth()
    growth.begin_field(4, next_shares(growth, 4, follow=True))
    growth.count_engines(4)
    assert next_shares(growth, 4).pairs == pytest.approx(1 / 3)


def test_a_pair_that_is_later_tested_at_a_higher_level_counts_at_that_level():
    """Ten engines began, and three of them played before the others left."""
    growth = FieldGrowth()
    growth.begin_field(10, Shares())
    growth.count_engines(3)
    growth.begin_field(3, Shares())  # three pairs at δ/3 each
    growth.begin_field(4, Shares(0.6))  # and three more at δ/10
    growth.count_engines(4)
    assert growth.error(0.05) == 0.065
    assert growth.error(0.9) == 1


def test_stakes_and_the_leaders_share_count_toward_the_stated_error_as_the_field_grows():
    growth, first = FieldGrowth(), Shares(1 / 3, stakes=0.5, leader=1 / 6)
    growth.begin_field(3, first)
    growth.count_engines(3)
    assert growth.error(0.05) == 0.05
    shares = growth.shares_for(4, Shares(), is_first_field=False)
    assert (shares.stakes, shares.leader) == (0.5, 0)
    growth.begin_field(4, shares)
    growth.count_engines(4)
    assert growth.error(0.05) == 0.056  # three more pairs, at δ / (18·(1 + ln 4/3)²) each

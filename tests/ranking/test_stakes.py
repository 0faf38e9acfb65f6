"""Stakes and the leader's share: parts of δ that are not divided evenly among the pairs."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from tests.ranking.support import DRAWS, WINS, Table, exactly
from tourney.ranking.assumptions import certify, start_sorter
from tourney.ranking.goal import Goal, Shares
from tourney.ranking.methods import Method
from tourney.ranking.played import Batch, Played, Stake, unstaked
from tourney.ranking.settings import Question
from tourney.ranking.shares import first_shares
from tourney.simulation.matrix import from_elo
from tourney.simulation.random_results import RandomResults

X = (-1, -0.5, 0, 0.5, 1)
FRONTIER = Method("frontier")
THIRDS = Shares(1 / 3, stakes=2 / 3)
BETS = [0.8 / 1.5**k for k in range(26)]
TAIL = [1 / (n * (n + 1)) for n in range(1, 14)]
WEIGHTS = [0.95 / 13] * 13 + [0.05 * each / sum(TAIL) for each in TAIL]


def by_definition(results, margin, stakes):
    """The evidence on one of three pairs, in units in which 1/δ certifies."""
    shift = 2 / (1 + 10 ** (-margin / 400)) - 1

    def wealth(bet, start):
        return math.prod(1 + BETS[bet] * (X[result] + shift) for result in results[start:])

    even = sum(weight * wealth(bet, 0) for bet, weight in enumerate(WEIGHTS)) / 9
    started = [stake for stake in stakes if stake.start < len(results)]
    return even + sum(2 / 3 * stake.amount * wealth(stake.bet, stake.start) for stake in started)


def ever(results, margin, stakes):
    prefixes = range(1, len(results) + 1)
    return any(by_definition(results[:n], margin, stakes) >= 1 / 0.2 for n in prefixes)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("late", [False, True])
def test_the_bounds_are_those_of_the_definition_whenever_the_stakes_are_given(seed, late):
    rng = np.random.default_rng(seed)
    results = rng.choice(5, 70, p=[0.1, 0.15, 0.35, 0.25, 0.15]).astype(np.uint8).tobytes()
    stakes = [Stake((0, 1), bet, int(rng.integers(40)), 0.3) for bet in (0, 2, 3)]
    certificate = certify(3, Goal(0.2, margin=25, shares=THIRDS))
    for length in (9, 33, 70):
        certificate.update({(0, 1): results[:length]}, [] if late else stakes)
        certificate.bounds()
    certificate.update({}, stakes)
    for side, seen in ((0, 1), results), ((1, 0), [4 - result for result in results]):
        assert (certificate.rough_bounds()[side] <= 25) == ever(seen, 25, stakes)
        bound = certificate.bounds()[side]
        assert ever(seen, bound, stakes) and (bound == 0 or not ever(seen, bound - 1, stakes))


def test_a_stake_gains_nothing_from_the_rounds_before_it():
    goal, streams = Goal(shares=THIRDS), {(0, 1): WINS * 7 + DRAWS * 5}
    early, late = (certify(3, goal, streams, [Stake((0, 1), 0, at, 1.0)]) for at in (0, 7))
    assert (early.bounds()[0, 1], late.bounds()[0, 1] > 0) == (0, True)


def test_a_tie_crosses_no_more_often_than_its_share_even_if_the_stake_follows_its_luck():
    """Exactly, over all sequences. The stake is made only if the first two rounds were won."""
    goal, crossed = Goal(0.6, shares=THIRDS), 0
    for results in product((0, 4), repeat=9):
        stakes = [Stake((0, 1), 0, 2, 1.0)] if results[:2] == (4, 4) else []
        crossed += certify(3, goal, {(0, 1): bytes(results)}, stakes).rough_bounds()[0, 1] == 0
    assert 0.6 / 9 < crossed / 2**9 <= 0.6 * (1 / 9 + 2 / 3 / 4)


def with_shares(goal, k):
    return replace(goal, shares=first_shares(FRONTIER, goal, k))


@pytest.mark.parametrize("assume", ["no-cycles", "elo"])
@pytest.mark.parametrize("top", [None, 1])
@pytest.mark.parametrize("follow", [False, True])
def test_the_shares_add_up_to_delta_at_most(assume, top, follow):
    shares = first_shares(FRONTIER, Goal(assume=assume, top=top), 5, expects_more=follow)
    assert shares.pairs + shares.stakes + shares.leader == pytest.approx(1 / 3 if follow else 1)
    assert shares.pairs * (1 - shares.pooled) == pytest.approx(0.05 if assume == "elo" else 0)


MU = from_elo([0, 25, 150, 300]).mu


def test_most_goes_to_the_closest_pair_and_a_resumed_sorter_stakes_the_same():
    goal = with_shares(Goal(), 4)
    whole = Table(MU, FRONTIER, goal).play(exactly)
    stakes = whole.sorter_driver.choices
    assert 0 <= unstaked(stakes) < 1
    assert sum(stake.amount for stake in stakes if stake.pair == (0, 1)) > 0.4
    half = Table(MU, FRONTIER, goal).play(turns=3)
    assert 0 < len(half.sorter_driver.choices) < len(stakes)
    resumed = Table(MU, FRONTIER, goal, streams=half.streams, choices=half.sorter_driver.choices)
    assert resumed.play().sorter_driver.choices == stakes
    assert resumed.sorter_driver.read == whole.sorter_driver.read


def test_no_stake_starts_at_a_round_that_an_earlier_sorter_may_have_seen():
    seen = {(0, 1): 90, (1, 2): 40}
    stakes = Table(MU, FRONTIER, with_shares(Goal(), 4), seen=seen).play().sorter_driver.choices
    assert any(stake.pair == (0, 1) for stake in stakes)
    assert all(stake.start >= seen.get(stake.pair, 0) for stake in stakes)


def test_by_the_clock_no_stake_starts_at_a_round_that_may_have_begun():
    question = Question("abcd", FRONTIER, with_shares(Goal(), 4), by_the_clock=True)
    streams, source = {}, RandomResults(MU, 0.3, 1)
    driver, checked = start_sorter(question, Played(streams)), 0
    while requests := driver.advance(slots=8):
        new = driver.choices[checked:]
        assert all(stake.start >= len(streams.get(stake.pair, b"")) for stake in new)
        checked += len(new)
        for request in requests:
            stream = streams.setdefault(request.pair, bytearray())
            stream += source.results(request.pair, len(stream), request.limit)
    assert checked > 10


def pooled(shares, wins, stakes=None):
    """Engine 0 beats 1 and 2 in so many rounds, of one batch. They have not played each other."""
    rounds = dict.fromkeys([(0, 1), (0, 2)], (0, wins))
    batch = Batch(rounds, distances=dict.fromkeys(rounds, 2), stakes=stakes or {})
    goal = Goal(assume="elo", shares=shares)
    return certify(3, goal, dict.fromkeys(rounds, WINS * wins), [batch]).bounds()


def test_a_pooled_stake_is_worth_the_same_as_an_even_share_of_that_size():
    staked = pooled(THIRDS, 12, {(0, 1): 1 / 3})
    assert staked[0, 1] == pooled(Shares(), 12)[0, 1] < staked[0, 2]
    assert staked[0, 2] == pooled(Shares(1 / 3), 12)[0, 2]


def test_the_leaders_share_counts_only_for_an_engine_that_has_a_bound_on_every_other():
    """Two events at δ/3 each, as when three pairs share δ."""
    shares = Shares(0.01, leader=2 / 3)
    assert pooled(shares, 12)[0, 1] == pooled(Shares(), 12)[0, 1]
    batch, goal = Batch({(0, 1): (0, 12)}), Goal(assume="elo", shares=shares)
    alone = certify(3, goal, {(0, 1): WINS * 12}, [batch]).bounds()
    assert alone[0, 1] == pooled(Shares(0.01), 12)[0, 1] > pooled(shares, 12)[0, 1]


def test_a_direct_certificate_stands_when_its_log_begins_to_pool():
    table = Table(MU, FRONTIER, with_shares(Goal(margin=10), 4)).play(exactly)
    direct, pooling = (
        certify(4, replace(table.goal, assume=assume), table.streams, table.sorter_driver.choices)
        for assume in ("no-cycles", "elo")
    )
    assert np.array_equal(np.ceil(direct.bounds()), pooling.bounds())

"""The evidence that assumes Elo, checked against the steps of its proof."""

import math
from itertools import combinations, product

import numpy as np
import pytest

from tests.ranking.support import DRAWS, LOSSES, WINS, Table, exactly
from tourney.ranking.assumptions import certify, start_sorter
from tourney.ranking.evidence import couples, elo_bets
from tourney.ranking.evidence.betting import edge
from tourney.ranking.goal import Goal
from tourney.ranking.methods import Method
from tourney.ranking.played import Batch, Played
from tourney.ranking.settings import Question
from tourney.simulation.matrix import from_elo
from tourney.simulation.random_results import round_odds

ELO = Goal(margin=40, assume="elo")
FRONTIER = Method("frontier")


def batches_of(pairs, count, rounds):
    return [Batch(dict.fromkeys(pairs, (n * rounds, rounds)), known=n) for n in range(count)]


def payoff(rounds, i, j, margin):
    cells, counts = couples.observations(rounds, 3)
    [row] = counts[cells == 3 * i + j]
    return row.sum(), row @ (couples.LEADS + edge(margin) * couples.WEIGHTS)


@pytest.mark.parametrize("opponent", [-700, 10, 300])
def test_a_couple_pays_nothing_on_average_at_the_true_gap(opponent):
    mu = from_elo([0, opponent, 35]).mu
    first, second = round_odds(mu[0, 1], 0.6), round_odds(mu[1, 2], 0.1)
    mean = 0.0
    for a, b in product(range(5), repeat=2):
        rounds = {(0, 1): (bytes([a]), 1), (1, 2): (bytes([b]), 1)}
        mean += first[a] * second[b] * payoff(rounds, 0, 2, 35)[1]
    assert mean == pytest.approx(0, abs=1e-12)


def test_a_round_is_in_at_most_one_observation_of_a_pair():
    rounds = {(0, 1): (WINS * 5, 5), (1, 2): (DRAWS * 3, 3), (0, 2): (LOSSES * 2, 2)}
    assert payoff(rounds, 0, 2, 0) == (3 + 2, 3 * 0.5 - 2)


@pytest.mark.parametrize(("i", "j"), [(0, 2), (2, 0), (0, 1), (1, 0)])
def test_a_missing_round_pays_no_more_than_any_result_would(i, j):
    for other, result in product(range(5), repeat=2):
        rest = {(1, 2): (bytes([other]), 1)}
        missing, played = ({(0, 1): (r, 1)} | rest for r in (b"", bytes([result])))
        assert payoff(missing, i, j, 300)[1] <= payoff(played, i, j, 300)[1] + 1e-12


def test_engines_that_never_met_are_compared_through_a_common_opponent():
    streams = {(0, 1): WINS * 60, (1, 2): DRAWS * 60}
    assert certify(3, ELO, streams, batches_of(streams, 20, 3)).summary().direct[0, 2]
    assert not certify(3, ELO, streams).summary().direct[0, 2], "these rounds are in no batch"


def test_a_batch_counts_only_when_it_and_all_before_it_are_complete():
    streams = {(0, 1): WINS * 60, (1, 2): DRAWS * 2}
    certificate = certify(3, ELO, streams, batches_of(streams, 20, 3))
    assert np.isinf(certificate.bounds()).all()


def test_an_engine_that_has_left_is_still_a_common_opponent():
    streams = {(0, 2): WINS * 60, (1, 2): DRAWS * 60}
    goal = Goal(assume="elo", field=3)
    assert certify(2, goal, streams, batches_of(streams, 20, 3)).summary().direct[0, 1]


def stronger_after(wins, known):
    """Two batches of wins, the second of which was planned when `known` were complete."""
    batches = [Batch({(0, 1): (0, 50)}), Batch({(0, 1): (50, wins)}, known)]
    streams = {(0, 1): WINS * (50 + wins)}
    return certify(2, Goal(delta=0.05, assume="elo"), streams, batches).summary().direct[0, 1]


def test_a_claim_comes_when_the_product_reaches_one_over_alpha():
    """The first bet on a tie is 0, and after so many wins the next is the largest."""
    assert 1.85**4 < 1 / 0.05 < 1.85**5
    assert (stronger_after(4, known=1), stronger_after(5, known=1)) == (False, True)


def test_a_bet_does_not_follow_from_a_batch_that_was_still_being_played():
    assert not stronger_after(50, known=0)


def test_a_margin_is_certified_only_once_every_wider_one_is():
    """The last batch suffices for a margin of 0, but wide ones had bet on the losses as well."""
    streams = {(0, 1): LOSSES * 20 + WINS * 70}
    spans = [(0, 20), (20, 50), (70, 20)]
    batches = [Batch({(0, 1): span}, known) for known, span in enumerate(spans)]
    certificate = certify(2, Goal(assume="elo"), streams, batches)
    assert certificate.progress()[0, 1] == 1
    assert certificate.bounds()[0, 1] > 100


def test_the_missing_rounds_of_a_stalled_batch_count_as_losses_until_they_are_played():
    batches = [
        Batch({(0, 1): (0, 50)}),
        Batch({(0, 1): (50, 10)}, known=1),
        Batch({(0, 2): (0, 0)}, known=2, stalled=(1,)),
    ]
    certificate = certify(3, Goal(assume="elo"), {(0, 1): WINS * 58}, batches)
    eight_wins_and_two_losses = 8 * math.log(1.85) + 2 * math.log(0.15)
    assert certificate.progress()[0, 1] == pytest.approx(eight_wins_and_two_losses / math.log(60))
    certificate.add((0, 1), WINS * 2)
    assert certificate.summary().direct[0, 1]


def test_missing_rounds_before_a_batch_count_as_losses():
    batches = [Batch({(0, 2): (0, 0)}), Batch({(0, 1): (30, 0)}), Batch({}, 2, stalled=(1,))]
    certificate = certify(3, Goal(assume="elo"), {(0, 1): WINS * 15}, batches)
    assert not certificate.summary().direct.any()


def test_the_claims_do_not_depend_on_when_the_results_came():
    table = Table(from_elo([0, 60, 120, 130]).mu, FRONTIER, ELO).play(exactly, turns=40)
    table.sorter_driver.advance()
    afresh = certify(4, ELO, table.streams, table.sorter_driver.choices)
    assert np.isfinite(afresh.bounds()).any()
    assert np.array_equal(afresh.bounds(), table.sorter_driver.certificate.bounds())


def test_the_certificate_goes_on_when_an_engine_with_voided_rounds_is_out_of_order():
    table = Table(from_elo([0, 100, 200, 100]).mu, FRONTIER, ELO).play(exactly, turns=6)
    for pair in [(0, 3), (1, 3), (2, 3)]:
        table.streams.get(pair, bytearray()).clear()
    played = Played(table.streams, table.sorter_driver.choices)
    driver = start_sorter(Question("abcd", FRONTIER, ELO), played)
    while wanted := [r for r in driver.advance(1, {3}) if 3 not in r.pair]:
        for pair, length in exactly(wanted):
            stream = table.streams.setdefault(pair, bytearray())
            stream += table.results_source.results(pair, len(stream), length)
    afresh = certify(4, ELO, table.streams, driver.choices).summary()
    assert all(afresh.settled[pair] for pair in combinations(range(3), 2))


def test_the_bets_are_those_that_logs_were_certified_with():
    """They are part of the log's format."""
    margins = elo_bets.MARGINS.searchsorted([0, 10, 100])
    rounds = [
        [0, 0, 0, 0, 0],
        [2, 10, 20, 18, 5],
        [90, 480, 880, 500, 90],
        [290, 1500, 2640, 1400, 250],
    ]
    chosen = elo_bets.bets(np.array(rounds) @ couples.ROUND_KINDS @ elo_bets.MOMENTS)
    assert len(elo_bets.MARGINS) == 133
    logged = [
        [0.0, 0.069001, 0.623393],
        [0.324433, 0.310849, 0.85],
        [0.015494, 0.165205, 0.85],
        [0.0, 0.125105, 0.85],
    ]
    assert chosen[:, margins] == pytest.approx(np.array(logged), abs=1e-6)

"""What keeps a false premise from giving a certificate: far opponents, misfit and cycles."""

import random
from dataclasses import replace

import numpy as np
import pytest

import tourney
from tests.ranking.support import DRAWS, LOSSES, WINS, Table, exactly
from tourney.ranking.assumptions import certify
from tourney.ranking.conclusion import Conclusion
from tourney.ranking.goal import Goal, Shares
from tourney.ranking.methods import Method
from tourney.ranking.played import Batch, Withdrawal, cut
from tourney.ranking.results import FOREGONE, Result
from tourney.ranking.settings import Question
from tourney.simulation.matrix import from_elo

FRONTIER = Method("frontier")
ELO = Goal(margin=10, assume="elo", shares=Shares(pooled=0.95))


def ring(elo):
    p = 1 / (1 + 10 ** (-elo / 400))
    return np.array([[0.5, p, 1 - p], [1 - p, 0.5, p], [p, 1 - p, 0.5]])


def concluded(table, method=FRONTIER):
    driver = table.sorter_driver
    streams = cut(table.streams, driver.read, table.k)
    return Conclusion(
        Question("abcdef"[: table.k], method, table.goal), streams, driver.choices, True
    )


@pytest.mark.parametrize(
    ("distances", "is_couple"),
    [
        ((0, 0), True),
        ((0, 1), True),
        ((1, 0), True),
        ((1, 1), False),
        ((0, 2), False),
        ((2, 0), False),
    ],
)
def test_two_rounds_are_a_couple_only_through_a_near_opponent(distances, is_couple):
    streams = {(0, 1): DRAWS * 200, (1, 2): DRAWS * 200}
    batch = Batch(
        dict.fromkeys(streams, (0, 200)), distances=dict(zip(streams, distances, strict=True))
    )
    bounds = certify(3, ELO, streams, [batch]).bounds()
    assert np.isfinite(bounds[[0, 2], [2, 0]]).tolist() == [is_couple] * 2
    assert np.isfinite(bounds[0, 1])


def test_a_gauntlet_against_a_far_engine_has_hardly_any_couples():
    table = Table(from_elo([250, 0, 10, 20]).mu, Method("gauntlet", rounds=300), ELO).play(exactly)
    batches = table.sorter_driver.choices
    near = sum(n for b in batches for p, (_, n) in b.rounds.items() if p not in b.distances)
    assert near < 10
    assert concluded(table).summary.bounds[1, 3] > 100


def test_a_misfit_withdraws_the_pooled_claims_and_the_run_goes_on():
    """A leads B and B leads C by 60 Elo, and A leads C by only 10."""
    mu = from_elo([120, 60, 0]).mu.copy()
    mu[0, 2], mu[2, 0] = 0.515, 0.485
    table = Table(mu, FRONTIER, ELO).play(exactly)
    conclusion = concluded(table)
    assert table.sorter_driver.choices.count(Withdrawal()) == 1
    assert (conclusion.is_withdrawn, conclusion.state) == (True, "certified")
    assert conclusion.summary.fit.failed
    direct = certify(3, Goal(0.05 * 0.05, margin=10), conclusion.streams)
    assert np.array_equal(conclusion.certificate.bounds(), direct.bounds())


def test_a_log_that_misfits_is_judged_on_direct_evidence_before_any_sorter_says_so():
    streams = {(0, 1): DRAWS * 400, (1, 2): DRAWS * 400, (0, 2): (WINS + DRAWS * 3) * 100}
    batch = Batch(dict.fromkeys(streams, (0, 400)))
    conclusion = Conclusion(Question("abc", FRONTIER, ELO), streams, [batch])
    assert conclusion.is_withdrawn and conclusion.certificate.goal.assume == "no-cycles"


def test_a_field_that_fits_keeps_its_pooled_claims():
    table = Table(from_elo([0, 30, 60, 90]).mu, FRONTIER, replace(ELO, margin=30)).play(exactly)
    assert (concluded(table).is_withdrawn, concluded(table).state) == (False, "certified")


@pytest.mark.slow
@pytest.mark.parametrize("sorter", ["frontier", "round-robin"])
@pytest.mark.parametrize("assume", ["no-cycles", "elo"])
def test_most_rings_end_in_a_cycle(sorter, assume):
    goal, method = Goal(margin=10, assume=assume), Method(sorter)
    tables = [Table(ring(60), method, goal, seed=seed).play(exactly) for seed in range(6)]
    assert [concluded(table, method).state for table in tables].count("cycle") >= 4


@pytest.mark.parametrize("assume", ["no-cycles", "elo"])
def test_rank_finds_a_ring(assume):
    mu, dice = ring(200), random.Random(1)
    ranking = tourney.rank(range(3), lambda a, b: dice.random() < mu[a, b], assume=assume)
    assert (ranking.state, ranking.warnings[0]["kind"]) == ("cycle", "cycle")


@pytest.mark.parametrize(
    ("closing", "state"), [(LOSSES * 3, "budget"), (WINS * 3, "certified"), (b"", "certified")]
)
def test_a_budget_that_ends_while_an_inferred_pair_looks_wrong_certifies_nothing(closing, state):
    link = (WINS + DRAWS) * 20
    streams = {(0, 1): link, (1, 2): link, (0, 2): closing}
    conclusion = Conclusion(Question("abc", FRONTIER, Goal()), streams)
    assert (conclusion.state, conclusion.suspect_pairs) == (state, [(0, 2)] * (state == "budget"))


def test_a_tie_between_the_ends_of_a_chain_does_not_keep_a_run_going():
    mu = from_elo([200, 100, 0]).mu.copy()
    mu[0, 2] = mu[2, 0] = 0.5
    table = Table(mu, FRONTIER, Goal()).play()
    assert concluded(table).state == "certified"
    assert table.rounds() < 2000


@pytest.mark.parametrize("result", [Result(0, 0, 0), FOREGONE])
def test_inferred_pairs_whose_rounds_are_no_evidence_are_not_suspect(result):
    link, closing = (WINS + DRAWS) * 20, bytes([result.byte]) * 9
    streams = {(0, 1): link, (1, 2): link, (2, 3): link, (0, 2): closing, (1, 3): closing}
    assert Conclusion(Question("abcd", FRONTIER, Goal()), streams).state == "certified"


def test_suspect_pairs_are_given_up_together():
    link = (WINS + DRAWS) * 20

    def suspects(rounds):
        tie = (WINS + LOSSES) * rounds + LOSSES
        streams = {(0, 1): link, (1, 2): link, (2, 3): link, (0, 2): tie, (1, 3): tie}
        return Conclusion(Question("abcd", FRONTIER, Goal()), streams).suspect_pairs

    assert (suspects(50), suspects(100)) == ([(0, 2), (1, 3)], [])

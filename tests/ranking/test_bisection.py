"""The statistics of a bisection, on made-up results."""

import math

import numpy as np
import pytest

from tourney.ranking.bisection.commits import Commits
from tourney.ranking.bisection.search import Cleared, Convicted, OutOfReach, Search
from tourney.ranking.evidence.betting import count_results, log_evidence
from tourney.ranking.results import BLANK, FOREGONE, Result
from tourney.simulation.bisection import MadeUpHistory, bisect

WIN, TIE, LOSS = b"\4", b"\2", b"\0"  # for the older commit
LEVEL = bytes([1, 2, 3, 2, 0, 2, 4, 2])
FORFEITED = bytes([Result(3, 1, 1).byte])  # a draw, and a game that the newer commit did not finish


def search_of(count, margin=10, **known):
    return Search(Commits(count, set(range(count)), **known), 0.05, margin)


def history(count, changes, **keys):
    steps = np.zeros(count)
    steps[list(changes)] = list(changes.values())
    return MadeUpHistory(steps.cumsum(), **keys)


@pytest.mark.parametrize("count", [2, 31, 1000])
def test_a_commit_is_convicted_in_the_round_that_takes_its_evidence_to_n_over_delta(count):
    search, stream = search_of(count), b""
    while log_evidence(count_results(stream)) < math.log(count / 0.05):
        assert search.verdict() is None
        result = (b"\3", TIE, WIN, b"\1")[len(stream) % 4]
        stream += result
        search.add((0, 1), result)
    assert search.verdict() == Convicted((0, 1))


def test_a_conviction_stands_whatever_follows_and_however_the_rounds_arrive():
    search = search_of(5)
    search.add((2, 3), WIN * 20 + LOSS * 40)
    assert search.verdict() == Convicted((2, 3))
    assert search.progress((2, 3)) == 1


def test_games_against_other_commits_convict_nobody():
    search = search_of(5)
    for pair in (0, 4), (1, 3), (0, 3), (2, 4):
        search.add(pair, WIN * 200)
    search.add((0, 2), LEVEL * 100)
    search.add((3, 4), LEVEL * 100)
    assert search.belief().chances[3] > 0.9
    assert search.verdict() is None
    assert search.plan(1).keys() == {(2, 3)}


def test_they_convict_a_range_once_the_commits_between_are_stepped_over():
    search = search_of(5)
    search.add((1, 4), WIN * 20)
    search.commits = Commits(5, stepped_over={2})
    assert search.verdict() is None
    search.commits = Commits(5, stepped_over={2, 3})
    assert search.verdict() == Convicted((1, 4))


def test_forfeits_convict_nobody_and_end_the_search():
    search = search_of(5)
    search.add((1, 2), FORFEITED * 8)
    assert search.verdict() is None
    search.add((1, 2), FORFEITED * 100)
    assert search.verdict() == OutOfReach((1, 2))
    assert not search.plan(1)


def test_a_rare_forfeit_only_delays_a_conviction():
    search = search_of(5)
    while not search.verdict():
        search.add((1, 2), LEVEL * 2 + b"\3" * 3 + FORFEITED)
    assert search.verdict() == Convicted((1, 2))


@pytest.mark.parametrize("blank", [FOREGONE, Result(4, BLANK, 0)], ids=["decided", "copy"])
def test_blank_rounds_neither_convict_nor_clear(blank):
    search = search_of(2)
    search.add((0, 1), bytes([blank.byte]) * 2000)
    assert search.verdict() == OutOfReach((0, 1))


def test_bad_is_cleared_only_within_the_margin():
    wide, narrow = search_of(5, margin=30), search_of(5, margin=0)
    for search in wide, narrow:
        search.add((0, 4), LEVEL * 200)
    assert (wide.verdict(), narrow.verdict()) == (Cleared(), None)


def test_commits_that_seem_to_be_one_program_are_passed_by():
    assert search_of(3, same_program={(0, 1)}).plan(1).keys() <= {(1, 2), (0, 2)}


@pytest.mark.parametrize(("drop", "verdict"), [(WIN, Convicted((1, 2))), (TIE, Cleared())])
def test_only_games_decide_between_commits_that_seem_to_be_one_program(drop, verdict):
    search = search_of(4, same_program={(0, 1), (1, 2), (2, 3), (0, 3)})
    while not search.verdict():
        assert search.rounds < 1000
        for (older, newer), rounds in search.plan(1).items():
            search.add((older, newer), (drop if older < 2 <= newer else TIE) * rounds)
    assert search.verdict() == verdict


def test_commits_that_tie_every_round_are_soon_dismissed():
    tied, noisy = search_of(5), search_of(5)
    for search, results in (tied, TIE * 64), (noisy, LEVEL * 8):
        search.add((2, 4), LEVEL * 8)
        search.add((0, 2), results)
    assert tied.belief().chances[1:3].sum() < noisy.belief().chances[1:3].sum() / 2


def test_equal_searches_only_make_a_commit_less_likely():
    search = search_of(3, same_searches={(0, 1)})
    assert search.belief().chances[1] < search.belief().chances[2] / 3
    search.add((0, 1), WIN * 20)
    assert search.verdict() == Convicted((0, 1))


def test_many_slots_play_several_pairs():
    search = Search(Commits(101, {0, 100}), 0.05, 10)
    assert len(search.plan(1)) == 1
    assert len(search.plan(250)) > 3
    assert search.plan(250).total() == 250


@pytest.mark.parametrize(
    ("count", "changes"),
    [(2, {1: -90}), (31, {1: -90}), (31, {30: -90}), (31, {9: -120, 20: 60}), (1001, {377: -150})],
)
def test_the_drop_is_found_in_few_games_and_builds(count, changes):
    search, culprit = bisect(history(count, changes), seed=1), min(changes, key=changes.get)
    assert search.verdict() == Convicted((culprit - 1, culprit))
    assert search.rounds < 800
    assert len(search.commits.built) <= 3 * math.log2(count)


def test_a_drop_among_commits_that_do_not_build_gives_their_range():
    search = bisect(history(31, {12: -90}, broken={3, 11, 12, 13, 25}), seed=1)
    assert search.verdict() == Convicted((10, 14))


def test_a_second_drop_shows_in_the_rest():
    def partial(changes):
        searches = [bisect(history(16, changes), seed) for seed in range(10)]
        return sum(each.rest(each.verdict().link).seems_real for each in searches)

    assert partial({4: -100, 12: -100}) >= 6
    assert partial({4: -100}) <= 2


def test_a_slow_decline_is_not_taken_for_one_drop():
    search = search_of(41)
    for older in range(0, 40, 10):
        search.add((older, older + 10), (LEVEL * 4 + b"\3" * 2) * 400)
    assert search.belief().chances[0] > 0.5


def test_a_stronger_bad_is_cleared():
    assert bisect(history(31, {9: 80}), seed=1).verdict() == Cleared()

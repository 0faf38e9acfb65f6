import asyncio
import doctest
import random
import shutil

import pytest

import tourney
from benchmarks.sorters.bench import PAPER_SORTERS
from tests.helpers import ROOT


def noisy(seed=1):
    dice = random.Random(seed)
    return lambda a, b: (a > b) == (dice.random() < 0.8)


@pytest.mark.slow
def test_the_manuals_examples(tmp_path, monkeypatch):
    shutil.copy(ROOT / "engines.toml", tmp_path)
    monkeypatch.chdir(tmp_path)
    results = doctest.testfile(str(ROOT / "docs" / "python.md"), module_relative=False)
    assert results.failed == 0 < results.attempted


@pytest.mark.parametrize("sorter", ["frontier", "round-robin", *PAPER_SORTERS])
def test_any_sorter_ranks_items_that_cannot_be_hashed(sorter):
    result = tourney.rank([[2], [4], [1], [3]], noisy(), sorter=sorter)
    assert (result.order, result.certified) == ([[4], [3], [2], [1]], True)


def test_an_async_comparison_runs_so_many_at_once():
    compare, running, peak = noisy(), [], []

    async def slow(a, b):
        running.append(1)
        peak.append(len(running))
        await asyncio.sleep(0)
        running.pop()
        return compare(a, b)

    assert tourney.rank([1, 2], slow, concurrency=5).order == [2, 1]
    assert max(peak) == 5


def test_a_bias_toward_the_first_argument_favours_no_item():
    result = tourney.rank("abc", lambda a, b: 1, margin=0, max_games=3000)
    assert (result.state, result.games, result.settled_pairs) == ("budget", 3000, 0)


def test_rock_paper_scissors_is_a_cycle():
    result = tourney.rank(range(3), lambda a, b: (a - b) % 3 == 1, sorter="round-robin")
    assert (result.state, result.certified) == ("cycle", False)


def test_the_callers_exception_comes_through():
    with pytest.raises(ZeroDivisionError):
        tourney.rank([0, 1], lambda a, b: 1 / (a * b))


@pytest.mark.parametrize(
    ("items", "compare", "settings", "expected"),
    [
        ([1], noisy(), {}, "at least two"),
        ([1, 2], lambda a, b: -1, {}, "compare returned -1"),
        ([1, 2], noisy(), {"detla": 0.1}, "did you mean 'delta'"),
        ([1, 2], noisy(), {"sorter": "pac", "top": 1}, "top does not apply"),
    ],
)
def test_bad_input(items, compare, settings, expected):
    with pytest.raises(tourney.TourneyError, match=expected):
        tourney.rank(items, compare, **settings)


@pytest.mark.parametrize("seed", range(1, 6))
def test_a_caller_with_the_same_seed_shares_no_numbers_with_us(seed):
    dice = random.Random(seed)
    result = tourney.rank([0, 1], lambda a, b: dice.random() < 0.5 + 0.1 * (a - b), seed=seed)
    assert result.order == [1, 0]


def test_answers_count_in_the_order_asked_and_a_slow_one_holds_no_other_up():
    calls = []

    async def compare(a, b):
        calls.append(1)
        if len(calls) == 1:
            while len(calls) < 30:
                await asyncio.sleep(0)
        return a > b

    assert tourney.rank([0, 1], compare, concurrency=4).order == [1, 0]
    assert 30 <= len(calls) < 50


def test_an_sprt_is_in_logistic_elo():
    settings = {"sorter": "sprt", "elo0": 0, "elo1": 50}
    assert tourney.rank([2, 1], noisy(), **settings).decision == "H1"
    with pytest.raises(tourney.TourneyError, match="logistic"):
        tourney.rank([2, 1], noisy(), model="normalized", **settings)

"""Error rates where errors are likeliest. A large δ makes a few runs enough to see a breach."""

import math

import numpy as np
import pytest

from benchmarks.sorters.bench import PAPER_SORTERS
from benchmarks.sorters.fields import stored
from tests.ranking.support import Table
from tourney.log.streams import Stream
from tourney.ranking.goal import Goal
from tourney.ranking.methods import Method
from tourney.ranking.sorters.comparisons import Comparisons
from tourney.ranking.sorters.streams import StreamReader
from tourney.simulation.matrix import from_elo
from tourney.simulation.random_results import RandomResults
from tourney.simulation.simulator import simulate

pytestmark = pytest.mark.slow


def wrong_share(matrix, method, goal, runs, **options) -> float:
    return (
        simulate(matrix, method, goal, runs=runs, seed=1, processes=1, **options).wrong_runs / runs
    )


def test_tiny_gaps_among_many_pairs():
    field = from_elo([0.01 * n for n in range(6)])
    share = wrong_share(field, Method("round-robin", rounds=3000), Goal(delta=0.2), 150)
    assert 0.02 < share <= 0.2


@pytest.mark.parametrize(
    ("method", "goal"),
    [
        (Method("frontier"), {}),
        (Method("frontier"), {"top": 1}),
        (Method("frontier"), {"agreement": 0.6}),
        (Method("round-robin"), {}),
        (Method("gauntlet", rounds=400), {}),
    ],
)
def test_tiny_gaps(method, goal):
    field = from_elo([0, 0.01, 0.02])
    assert wrong_share(field, method, Goal(0.3, **goal), 30, max_games=1500) <= 0.3


@pytest.mark.parametrize("name", ["frontier", "round-robin"])
def test_a_gap_just_over_the_margin(name):
    assert wrong_share(from_elo([101, 0]), Method(name), Goal(delta=0.2, margin=100), 100) <= 0.2


def test_a_gap_just_over_the_margin_watched_for_long():
    method = Method("round-robin", rounds=2000)
    share = wrong_share(from_elo([10.1, 0]), method, Goal(0.2, margin=10), 300, draw_rate=0.5)
    assert 0.04 < share <= 0.2


@pytest.mark.parametrize("method", [*map(Method, PAPER_SORTERS), Method("pac", oracle="fpru")])
def test_the_papers_sorters_on_a_tiny_gap(method):
    runs = 30 if method.name == "plpac-ampr" else 100
    assert wrong_share(from_elo([0.1, 0]), method, Goal(0.1), runs, max_games=2000) <= 0.1


def test_iqs_does_not_count_a_pair_once_for_every_phase():
    """Only 17 of the 45 pairs can be proved in any sane number of games, so it must not finish."""
    field, goal = stored("two-strong-eight-close"), Goal(agreement=0.8)
    result = simulate(field, Method("iqs"), goal, runs=5, seed=1, max_games=400_000, processes=1)
    assert (result.finished_runs, result.wrong_runs) == (0, 0)


def misled_share(name: str, reorder: bool, runs: int) -> float:
    """How often the weaker item comes out first, when its wins end long before other games."""
    misled = 0
    for seed in range(runs):
        stream = Stream()
        table = Table(
            from_elo([0.1, 0]).mu, Method(name), Goal(0.2), streams={(0, 1): stream.results}
        )
        games = np.random.default_rng(seed).choice(3, 600, p=[0.3499, 0.3, 0.3501])
        finish = np.arange(600) / 64 + np.where(games == 0, 0.1, 3)
        for place, game in enumerate(np.argsort(finish).tolist()):
            stream.add(*divmod(game if reorder else place, 2), int(games[game]), 0)
            if place % 50 == 0 and not table.sorter_driver.advance():
                break
        misled += table.sorter_driver.order == (1, 0)
    return misled / runs


@pytest.mark.parametrize("name", ["frontier", "round-robin", *PAPER_SORTERS])
def test_decisive_games_finishing_first(name):
    assert misled_share(name, reorder=True, runs=20) <= 0.2


def test_reading_them_as_they_finish_would_mislead():
    assert misled_share("frontier", reorder=False, runs=10) > 0.8


def test_the_coin_keeps_the_sign_of_the_expected_score():
    """The first wins most decisive rounds, by a little, and yet is the weaker."""
    odds = [0.25, 0, 0.35, 0.4, 0]
    stream = bytearray(np.random.default_rng(1).choice(5, 50_000, p=odds).astype(np.uint8))

    def sample(i, j, names=("a", "b"), seed=1):
        with pytest.raises(StopIteration) as finished:
            Comparisons(StreamReader({(0, 1): stream}), names, seed).sample(i, j, 20_000).send(None)
        return finished.value.value

    assert sample(0, 1).mean() == pytest.approx(0.2 / 0.45, abs=3 * 0.5 / math.sqrt(20_000))
    assert (sample(1, 0) != sample(0, 1)).all()
    assert (sample(0, 1, seed=2) != sample(0, 1)).any()
    assert (sample(0, 1, names=("a", "c")) != sample(0, 1)).any()


def test_the_model_has_the_stated_score_and_draw_rate():
    results = np.frombuffer(
        RandomResults(from_elo([0, 0]).mu, 0.6, 1).results((0, 1), 0, 50_000), np.uint8
    )
    assert np.bincount(results) / 50_000 == pytest.approx([0.04, 0.24, 0.44, 0.24, 0.04], abs=0.01)

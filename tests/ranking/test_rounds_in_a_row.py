"""What it costs, and saves, that a pair plays several rounds in a row when Elo is assumed."""

from collections import Counter

import pytest

from benchmarks.sorters.loading import WANTED, play
from tests.ranking.support import Table
from tourney.ranking.goal import Goal
from tourney.ranking.methods import Method
from tourney.ranking.sorters.planner import Together
from tourney.simulation.matrix import from_elo

ELO = Goal(margin=10, assume="elo")


@pytest.mark.parametrize(("wanted", "batches"), [(1, 1), (3, 3), (21, 8)])
def test_a_plan_is_cut_into_batches_that_hold_all_of_its_rounds(wanted, batches):
    driver = Table(from_elo([0.0] * 5).mu, Method("frontier"), ELO).sorter_driver
    requests = driver.advance(1, (), Together(wanted))
    assert {request.limit for request in requests} == {wanted}
    assert len(driver.choices) == batches
    ends = Counter()
    for batch in driver.choices:
        assert batch.known == 0
        for pair, (first, count) in batch.rounds.items():
            assert first == ends[pair]
            ends[pair] += count
    assert ends == {request.pair: wanted for request in requests}


@pytest.mark.slow
def test_a_field_that_is_soon_ranked_takes_hardly_more_games():
    field = from_elo([-100.0 * n for n in range(8)])
    before, after = (
        sum(play(field, ELO, 0.3, seed, wanted)[0] for seed in range(4)) for wanted in (1, WANTED)
    )
    assert after < 1.06 * before  # so few runs leave 2% to chance


@pytest.mark.slow
def test_a_close_field_soon_loads_little():
    loads = [play(from_elo([0.0] * 12), ELO, 0, seed, WANTED, most=650)[1] for seed in range(3)]
    assert sum(loads) / 3 < 113  # with more, `field slow` would spend under 65% in searches

"""Every sorter in a whole run, on made-up games that end in any order."""

import asyncio
import random

import pytest

import tourney
from benchmarks.sorters.bench import PAPER_SORTERS
from tests.helpers import journal_of, logged
from tests.runner.fakes import LADDER, FakePool, config_for, fake_run
from tourney.tools.verify import verify


def uneven_pool(slots):
    dice = random.Random(1)
    return FakePool(LADDER, slots, lambda slot, job: asyncio.sleep(dice.random() / 200))


@pytest.mark.parametrize("sorter", ["frontier", "round-robin", *PAPER_SORTERS])
def test_it_certifies_the_true_order_and_then_plays_no_more(tmp_path, sorter):
    config = config_for(tmp_path)
    fake_run(config, uneven_pool(3), sorter=sorter)
    result = tourney.read(config)
    assert (result.state, result.order) == ("certified", ["A", "B", "C"])
    assert verify(journal_of(config).parent).problems == ()
    fake_run(config, uneven_pool(3), sorter=sorter)
    assert tourney.read(config) == result


@pytest.mark.parametrize("sorter", ["frontier", "pac", "iqs"])
def test_what_it_reads_does_not_depend_on_the_slots(tmp_path, sorter):
    ends = []
    for slots in (1, 5):
        config = config_for(tmp_path, name=f"{slots}.toml")
        fake_run(config, uneven_pool(slots), sorter=sorter)
        ends.append(logged(config, "end")[-1])
    assert ends[0]["read"] == ends[1]["read"]
    assert ends[0]["games"] == 2 * sum(rounds for *_, rounds in ends[0]["read"])

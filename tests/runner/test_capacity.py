"""On a clock, a run plays no more games at once than the cores can carry."""

from dataclasses import replace

import pytest

import tourney
from tests.helpers import UNDER_WINE, logged, mock, unchecked_field, wait_for, write_config
from tests.runner.test_follow import in_background, quickly  # noqa: F401
from tourney import system
from tourney.config.loading import load
from tourney.runner import capacity

CLOCK = {"byoyomi": 0.2, "time_margin": 5}
THINKS = ("--think", "0.8*byoyomi", "--resign-at", 2)
ONE_ROUND = {"sorter": "round-robin", "rounds": 1}
measures_cpu = pytest.mark.skipif(UNDER_WINE, reason="Wine gives no other process's CPU time")


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(system, "core_count", lambda: 2)


def measured(folder, cpus, limits=CLOCK, **keys):
    engines = [mock(str(number), **keys) for number in range(len(cpus))]
    config = load(write_config(folder, engines, limits=limits))
    field = unchecked_field(config)
    pairs = zip(field.engines, cpus, strict=True)
    ready = tuple(replace(e, check=replace(e.check, cpus=each)) for e, each in pairs)
    return replace(field, engines=ready)


@pytest.mark.parametrize(
    ("cpus", "keys", "slots"),
    [
        ([1, 0], {}, 2),
        ([0.8, 1.2], {}, 2),
        ([4, 1], {}, 1),
        ([1, 1], {"ponder": True}, 1),
        ([0.25, 0.1], {}, 8),
        ([0, 0], {}, 48),
        ([0.1, None], {}, 20),
        ([None, None], {}, 2),
        ([None, None], {"limits": {"depth": 1}}, 48),
    ],
    ids=str,
)
def test_the_busiest_engine_decides(tmp_path, cpus, keys, slots):
    field = measured(tmp_path, cpus, **keys)
    assert capacity.carried(field, 48) == slots
    assert len(list(capacity.lowering(field, 48))) == (slots < 48)


def concurrencies(config):
    return [session["concurrency"] for session in logged(config, "session")]


@measures_cpu
@pytest.mark.slow
def test_a_run_of_busy_engines_is_lowered_and_says_so(tmp_path, caplog):
    engines = [mock("a", *THINKS, "--busy"), mock("b", *THINKS)]
    config = write_config(tmp_path, engines, limits=CLOCK, concurrency=48, ranking=ONE_ROUND)
    tourney.run(config)
    assert concurrencies(config) == [2]
    assert "concurrency is lowered from 48 to 2" in caplog.text


@measures_cpu
@pytest.mark.slow
def test_engines_that_sleep_keep_their_slots_until_a_busy_one_joins(tmp_path, caplog):
    keys = {"limits": CLOCK, "concurrency": 6, "ranking": ONE_ROUND | {"rounds": 2}}
    sleepers = [mock(name, *THINKS, "--seed", name) for name in "ab"]
    config = write_config(tmp_path, sleepers, **keys)
    with in_background(config, follow=True) as running:
        wait_for(lambda: running.done() or len(logged(config)) == 4)
        write_config(tmp_path, [*sleepers, mock("c", *THINKS, "--busy")], **keys)
        wait_for(lambda: running.done() or len(logged(config)) == 12)
    assert concurrencies(config) == [6, 2]
    assert "concurrency is lowered from 6 to 2" in caplog.text

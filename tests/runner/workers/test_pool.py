import asyncio
import contextlib
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.helpers import Heard, fixture_of, mock_spec, setups_of
from tourney import system
from tourney.engines.conditions import Conditions
from tourney.engines.hardware import Hardware
from tourney.errors import RunError
from tourney.games.registry import start_position
from tourney.games.rules import Opening, Reason, Rules
from tourney.log.decoder import decode_game
from tourney.play.job import Job
from tourney.runner.pool import PoolUser, Slot, SlotLost
from tourney.runner.workers import pool, process
from tourney.runner.workers.pool import LocalPool, share_slots

RULES = Rules("shogi")
SETUPS = setups_of((mock_spec("a"), mock_spec("b")), Conditions(RULES, max_plies=4))
GAME = Slot(None, 0), fixture_of(Job("a", "b", 0, Opening(start_position(RULES), (), 0)), SETUPS)


@pytest.mark.parametrize(
    ("slots", "cores", "workers"), [(1, 8, 1), (2, 2, 2), (16, 16, 16), (64, 64, 24), (64, 2, 2)]
)
def test_how_many_workers(slots, cores, workers):
    assert len(share_slots(slots, cores)) == workers


def test_every_slot_has_one_worker_and_its_part_of_max_loaded():
    for slots in (*range(1, 70), 500):
        shares = share_slots(slots, 256)
        assert [slot for share in shares for slot in share] == list(range(slots))
        for most in (2 * slots, 2 * slots + 1, 3 * slots + 5):
            parts = [Hardware(most).most_loaded(own, slots) for own in shares]
            assert sum(parts) == most
            assert all(part >= 2 * len(own) for part, own in zip(parts, shares, strict=True))


def test_a_worker_imports_no_large_library():
    code = "import sys, tourney.runner.workers.worker, tourney.games.chess.game_type; "
    code += "print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "scipy", "pydantic", "rich", "click"}.intersection(loaded)


def with_pool(use):
    async def main():
        user = PoolUser(SETUPS.values, Path("no log"), Heard(said).emit)
        async with contextlib.aclosing(LocalPool(1, Hardware())) as workers, workers.used_by(user):
            await use(workers)

    said = []
    system.run(main())
    return said


def worker_process():
    (found,) = (
        child
        for child in psutil.Process().children()
        if child.status() != psutil.STATUS_ZOMBIE and "workers.worker" in " ".join(child.cmdline())
    )
    return found


@pytest.mark.slow
def test_a_frozen_worker_is_replaced(monkeypatch):
    async def use(workers):
        await workers.play(*GAME)
        worker_process().suspend()
        with monkeypatch.context() as patch, pytest.raises(SlotLost):
            patch.setattr(process, "PING_INTERVAL", 0.01)
            await workers.play(*GAME)
        assert decode_game((await workers.play(*GAME)).line).reason == Reason.MAX_PLIES

    (said,) = with_pool(use)
    assert "does not answer" in said


def test_a_worker_that_dies_every_time_stops_the_run(monkeypatch):
    async def use(workers):
        for _ in range(2):
            game = asyncio.create_task(workers.play(*GAME))
            await asyncio.sleep(0)
            worker_process().kill()
            with pytest.raises(SlotLost):
                await game
        with pytest.raises(RunError, match="died 2 times"):
            await workers.play(*GAME)

    monkeypatch.setattr(pool, "_MAX_DEATHS", 2)
    assert len(with_pool(use)) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems add threads of their own")
def test_numpy_starts_no_threads_in_a_worker_and_engines_are_not_told(monkeypatch):
    async def use(workers):
        await workers.play(*GAME)
        worker = worker_process()
        assert worker.num_threads() == 1
        assert not any("OPENBLAS_NUM_THREADS" in each.environ() for each in worker.children())

    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    with_pool(use)

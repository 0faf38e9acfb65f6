"""One suite for the local executor and the cluster's."""

import asyncio
import contextlib
import os
import shlex
import sys

import pytest

from tests.helpers import MOCK, mock, play, write_config
from tourney.cluster.access import ClusterAccess
from tourney.engines.process.system import family
from tourney.games.registry import start_position
from tourney.games.rules import Opening, Reason
from tourney.play.job import Job
from tourney.runner import preflight
from tourney.runner.executor import LocalExecutor

pytestmark = pytest.mark.slow


async def until(condition):
    async with asyncio.timeout(90):
        while not condition():
            await asyncio.sleep(0.05)


def engines():
    found = set()
    for process in family(os.getpid()):
        with contextlib.suppress(Exception):
            found |= {process.pid} if MOCK in process.cmdline() else set()
    return found


@pytest.mark.parametrize("kind", ["local", "cluster"])
def test_the_contract(tmp_path, kind):
    field = [mock("a"), mock("b"), mock("bad", "--fault", "crash"), mock("slow", "--sleep", 600)]
    path = write_config(tmp_path, field, adjudication={"max_plies": 12})
    config, inputs = preflight.gather(path, {}, print)
    opening = Opening(start_position(config.conditions.rules), (), 0)
    expected = play(*config.engines[:2], "shogi")

    async def main():
        if kind == "local":
            executor = LocalExecutor(config, inputs.fingerprints, 2, 1)
        else:
            executor = await ClusterAccess(workers=1).open(config, inputs, 2, 1, print)

        def game(slot, second):
            return executor.play(executor.slots()[slot], Job("a", second, 0, opening))

        try:
            await until(lambda: len(executor.slots()) == 2)
            for outcome in await asyncio.gather(game(0, "b"), game(1, "b")):
                assert (outcome.moves, outcome.ending) == (expected.moves, expected.ending)
            warm = engines()
            await game(0, "b")
            assert engines() == warm != set()

            outcome = await game(0, "bad")
            assert (outcome.ending.reason, outcome.forfeit.side) == (Reason.CRASH, 1)

            endless = asyncio.create_task(game(1, "slow"))
            await until(lambda: engines() - warm)
            endless.cancel()
            await until(lambda: not engines() - warm)
        finally:
            await executor.close()
        await until(lambda: not engines())

    asyncio.run(main())


def test_a_worker_that_was_left_out_gets_a_second_chance(tmp_path, cluster, monkeypatch):
    monkeypatch.setattr("tourney.cluster.executor._RETRY_INTERVAL", 0.1)
    script = tmp_path / "mine"
    script.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, MOCK])}\n")
    script.chmod(0o755)
    path = write_config(tmp_path, [mock("a"), {"name": "b", "command": str(script)}])
    config, inputs = preflight.gather(path, {}, print)
    away = script.rename(tmp_path / "away")
    cluster.worker("late")
    said = []

    async def main():
        executor = await ClusterAccess(cluster.address).open(config, inputs, None, 1, said.append)
        try:
            await until(lambda: any("late is left out" in line for line in said))
            assert not executor.slots()
            away.rename(script)
            await until(executor.slots)
        finally:
            await executor.close()

    asyncio.run(main())
    assert sum("is left out" in line for line in said) == 1

"""One suite for the local executor and the cluster's."""

import asyncio
import os
import uuid
from dataclasses import replace

import psutil
import pytest

from tests.helpers import MOCK, gather, known, mock, play, unchecked_field, write_config
from tests.tools.programs import program
from tourney import system
from tourney.cluster.access import ClusterAccess
from tourney.errors import EngineUnavailable
from tourney.games.registry import start_position
from tourney.games.rules import Opening, Reason
from tourney.log import journal
from tourney.log.live_games import read_live_games
from tourney.openings.lookahead import OpeningRecipe
from tourney.play.job import Job
from tourney.runner.executor import LocalExecutor, SlotLost

pytestmark = pytest.mark.slow


async def until(condition):
    async with asyncio.timeout(90):
        while not condition():
            await asyncio.sleep(0.05)


def processes(word):
    """Those of this test with that argument, also if their parent has died."""
    return {
        process
        for process in psutil.process_iter(["cmdline", "environ"])
        if word in (process.info["cmdline"] or ())
        and (process.info["environ"] or {}).get("TEST_MARK") == os.environ["TEST_MARK"]
    }


def engines():
    return processes(MOCK)


def workers():
    return processes("tourney.runner.workers.worker_main")


@pytest.mark.parametrize("kind", ["local", "cluster"])
def test_the_contract(tmp_path, kind, monkeypatch):
    monkeypatch.setenv("TEST_MARK", uuid.uuid4().hex)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    told, broken = tmp_path / "told", tmp_path / "broken"
    field = [
        mock("a", "--option", "Skill type spin default 1 min 0 max 9", "--record", told),
        mock("b", "--fault", "crash", "--broken-while", broken),
        mock("bad", "--fault", "crash"),
        mock("slow", "--sleep", 600),
    ]
    path = write_config(tmp_path, field, adjudication={"max_plies": 12})
    config, inputs = gather(path)
    ready = unchecked_field(config)
    fingerprint = ready.known[1].fingerprint
    config.log.mkdir(parents=True)
    opening = Opening(start_position(config.conditions.rules), (), 0)
    expected = play(*config.engines[:2], "shogi")
    machine = None if kind == "local" else "local-1"
    said = []

    async def main():
        if kind == "local":
            executor = LocalExecutor(config, ready, 2, 1, said.append)
        else:
            executor = await ClusterAccess(workers=1).open(config, inputs, ready, 2, 1, said.append)

        def game(slot, second, **more):
            return executor.play(executor.slots()[slot], Job("a", second, 0, opening, **more))

        try:
            await until(lambda: len(executor.slots()) == 2)
            for record, line, _ in await asyncio.gather(game(0, "b"), game(1, "b")):
                assert tuple(record.moves.split()) == expected.moves
                assert (record.reason, record.worker) == (expected.ending.reason, machine)
                assert line == journal.encode(record.as_json())
            warm = engines()
            recipe = OpeningRecipe(None, 4, (1, 2))
            played = await game(0, "b", options=((("Skill", "7"),), ()), recipes=(recipe,))
            assert played.openings == (recipe.make(config.conditions.rules),) != (None,)
            assert engines() == warm != set()
            assert "setoption name Skill value 7" in told.read_text()
            assert {engine.environ()["OMP_NUM_THREADS"] for engine in warm} == {"3"}

            endless = asyncio.create_task(game(1, "slow"))
            await until(lambda: [g for g in read_live_games(config.log) if g.second == "slow"])
            endless.cancel()
            await until(lambda: not engines() - warm)

            record = (await game(0, "bad")).record
            assert (record.reason, record.forfeit.engine) == (Reason.CRASH, "bad")

            broken.touch()
            assert (await game(0, "b")).record.forfeit.excuse == "outage"
            with pytest.raises(EngineUnavailable) as caught:
                await game(0, "b")
            assert (caught.value.engine, caught.value.worker) == ("b", machine)
            broken.unlink()

            late = replace(config.engines[1], name="late")
            absent = replace(late, name="absent", command=str(tmp_path / "absent"))
            executor.set_engines([*ready.known, *known(late, absent, fingerprint=fingerprint)])
            with pytest.raises(EngineUnavailable, match="no program") as caught:
                await game(1, "absent")
            assert (caught.value.engine, caught.value.worker) == ("absent", machine)
            assert tuple((await game(1, "late")).record.moves.split()) == expected.moves

            warm = engines()
            endless = asyncio.create_task(game(1, "slow"))
            await until(lambda: engines() - warm)
            for process in workers():
                process.kill()
            with pytest.raises(SlotLost):
                await endless
            assert "its unfinished games are played again" in said[-1]
            await until(lambda: not engines())
            assert not (await game(1, "b")).record.forfeit
        finally:
            await executor.close()
        await until(lambda: not engines() and not workers())
        assert not list(config.log.glob("live-*"))

    system.run(main())


@pytest.mark.parametrize("engine", ["comes back", "leaves the field"])
def test_a_worker_that_was_left_out_gets_a_second_chance(tmp_path, cluster, monkeypatch, engine):
    monkeypatch.setattr("tourney.cluster.executor._RETRY_INTERVAL", 0.1)
    script = program(tmp_path / "mine")
    path = write_config(tmp_path, [mock("a"), {"name": "b", "command": str(script)}])
    config, inputs = gather(path)
    ready = unchecked_field(config)
    away = script.rename(tmp_path / "away")
    cluster.worker("late")
    said = []

    async def main():
        executor = await ClusterAccess(cluster.address).open(
            config, inputs, ready, None, 1, said.append
        )
        try:
            await until(lambda: any("late is left out" in line for line in said))
            assert not executor.slots()
            if engine == "comes back":
                away.rename(script)
            else:
                executor.set_engines(ready.known[:1])
            await until(executor.slots)
        finally:
            await executor.close()

    system.run(main())
    assert sum("is left out" in line for line in said) == 1

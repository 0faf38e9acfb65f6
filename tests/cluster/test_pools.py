"""One suite for the local pool and the cluster's."""

import asyncio
import contextlib
import os
import sys
import uuid
from dataclasses import replace

import psutil
import pytest

from tests.helpers import (
    MARK,
    MOCK,
    Heard,
    fixture_of,
    gather,
    logged,
    mock,
    play,
    setups_of,
    unchecked_field,
    write_config,
)
from tests.runner.fakes import fake_tournament
from tests.system.windows_job import own_job
from tests.tools.programs import program
from tourney import system
from tourney.cluster.access import ClusterAccess
from tourney.engines.hardware import Hardware
from tourney.engines.identity.guard import EngineSetup
from tourney.errors import EngineUnavailable
from tourney.games.registry import start_position
from tourney.games.rules import Opening, Reason
from tourney.log.decoder import decode_game
from tourney.log.live_games import read_live_games
from tourney.openings.lookahead import OpeningRecipe
from tourney.play.job import Job
from tourney.runner.pool import PoolUser, SlotLost
from tourney.runner.run import run
from tourney.runner.workers.pool import LocalPool

pytestmark = pytest.mark.slow


async def until(condition):
    async with asyncio.timeout(90):
        while not condition():
            await asyncio.sleep(0.05)


def processes(word):
    """Those of this test with that argument, also if their parent has died."""
    found = set()
    for process in own_job().processes() if sys.platform == "win32" else psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if word in process.cmdline() and process.environ().get(MARK) == os.environ[MARK]:
                found.add(process)
    return found


def engines():
    return processes(MOCK)


def workers():
    return processes("tourney.runner.workers.worker_main")


def new_pool(kind, slots):
    if kind == "local":
        return LocalPool(slots, Hardware())
    return ClusterAccess(workers=1).new_pool(slots, 1, Hardware())


def setups_in(config):
    return {
        e.name: EngineSetup(e.known, config.conditions) for e in unchecked_field(config).engines
    }


@pytest.mark.parametrize("kind", ["local", "cluster"])
@pytest.mark.parametrize("when", ["in turn", "at once"])
def test_two_tournaments_share_a_pool_and_an_engine(tmp_path, kind, when):
    """Each has another engine called "new", and its own name for the one that they share."""
    told = tmp_path / "told"
    keys = {"ranking": {"sorter": "round-robin", "rounds": 3}, "adjudication": {"max_plies": 30}}
    shared = "--record", told, "--resign-at", 5
    weak = [mock("new", "--resign-at", 2), mock("base", *shared)]
    strong = [mock("new"), mock("main", *shared)]
    paths = [write_config(tmp_path, weak, "weak.toml", **keys)]
    paths.append(write_config(tmp_path, strong, "strong.toml", **keys))

    async def play_one(path, pool):
        async with fake_tournament(path, pool) as tournament:
            return await run(tournament, pool, Heard())

    async def main():
        async with contextlib.aclosing(new_pool(kind, 1)) as pool:
            if when == "at once":
                return await asyncio.gather(*(play_one(path, pool) for path in paths))
            return [await play_one(path, pool) for path in paths]

    assert [fault for _, fault in system.run(main())] == [None, None]
    winners = [[g["first" if g["score"] else "second"] for g in logged(path)] for path in paths]
    assert winners == [["base"] * 6, ["new"] * 6]
    processes = told.read_text().split("usi\n")  # a cluster's worker first starts one to confirm it
    assert processes[-1].count("usinewgame") == 12
    assert not list(tmp_path.glob("logs/*/live-*"))


@pytest.mark.parametrize("kind", ["local", "cluster"])
def test_the_contract(tmp_path, kind, monkeypatch):
    monkeypatch.setenv(MARK, uuid.uuid4().hex)
    assert not engines()
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    told, broken = tmp_path / "told", tmp_path / "broken"
    field = [
        mock("a", "--option", "Skill type spin default 1 min 0 max 9", "--record", told),
        mock("b", "--fault", "crash", "--broken-while", broken),
        mock("bad", "--fault", "crash"),
        mock("slow", "--sleep", 600),
    ]
    path = write_config(tmp_path, field, adjudication={"max_plies": 12})
    config, _ = gather(path)
    setups = setups_in(config)
    config.log.mkdir(parents=True)
    opening = Opening(start_position(config.conditions.rules), (), 0)
    expected = play(*config.engines[:2], "shogi")
    machine = None if kind == "local" else "local-1"
    said = []

    async def main():
        pool, user = new_pool(kind, 2), PoolUser(setups.values, config.log, Heard(said).emit)

        def game(slot, second, **more):
            job = Job("a", second, 0, opening, **more)
            return pool.play(pool.slots()[slot], fixture_of(job, setups, config.log))

        async with contextlib.aclosing(pool), pool.used_by(user):
            await until(lambda: len(pool.slots()) == 2)
            for line, *_ in await asyncio.gather(game(0, "b"), game(1, "b")):
                record = decode_game(line)
                assert tuple(record.moves.split()) == expected.moves
                assert (record.reason, record.worker) == (expected.ending.reason, machine)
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

            record = decode_game((await game(0, "bad")).line)
            assert (record.reason, record.forfeit.engine) == (Reason.CRASH, "bad")

            broken.touch()
            assert decode_game((await game(0, "b")).line).forfeit.excuse == "outage"
            with pytest.raises(EngineUnavailable) as caught:
                await game(0, "b")
            assert (caught.value.engine, caught.value.worker) == ("b", machine)
            broken.unlink()

            late = replace(config.engines[1], name="late")
            absent = replace(late, name="absent", command=str(tmp_path / "absent"))
            fingerprint = setups["b"].engine.fingerprint
            setups.update(setups_of((late, absent), config.conditions, fingerprint=fingerprint))
            with pytest.raises(EngineUnavailable, match="no program") as caught:
                await game(1, "absent")
            assert (caught.value.engine, caught.value.worker) == ("absent", machine)
            assert tuple(decode_game((await game(1, "late")).line).moves.split()) == expected.moves

            warm = engines()
            endless = asyncio.create_task(game(1, "slow"))
            await until(lambda: engines() - warm)
            for process in workers():
                process.kill()
            with pytest.raises(SlotLost):
                await endless
            assert "its unfinished games are played again" in said[-1]
            await until(lambda: not engines())
            assert not decode_game((await game(1, "b")).line).forfeit
        await until(lambda: not engines() and not workers())
        assert not list(config.log.glob("live-*"))

    system.run(main())


@pytest.mark.parametrize("engine", ["comes back", "leaves the field"])
def test_a_worker_that_was_left_out_gets_a_second_chance(tmp_path, cluster, monkeypatch, engine):
    monkeypatch.setattr("tourney.cluster.pool._RETRY_INTERVAL", 0.1)
    script = program(tmp_path / "mine")
    path = write_config(tmp_path, [mock("a"), {"name": "b", "command": str(script)}])
    config, _ = gather(path)
    setups = setups_in(config)
    away = script.rename(tmp_path / "away")
    cluster.worker("late")
    said = []

    async def main():
        pool = ClusterAccess(cluster.address).new_pool(None, 1, Hardware())
        user = PoolUser(setups.values, config.log, Heard(said).emit)
        async with contextlib.aclosing(pool), pool.used_by(user):
            await until(lambda: any("late is left out" in line for line in said))
            assert not pool.slots()
            if engine == "comes back":
                away.rename(script)
            else:
                del setups["b"]
            await until(pool.slots)

    system.run(main())
    assert sum("is left out" in line for line in said) == 1

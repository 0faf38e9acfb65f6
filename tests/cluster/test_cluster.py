import re
import shutil
import subprocess
import sys
from collections import defaultdict

import psutil
import pytest
from distributed import Client

from tests.helpers import (
    ROOT,
    journal_of,
    ladder,
    logged,
    needs,
    running,
    tourney,
    tourney_process,
    wait_for,
    write_config,
)
from tests.tools.programs import posix
from tourney.engines import locate
from tourney.engines.spec import EngineSpec

ENDLESS = {"ranking": {"sorter": "round-robin", "rounds": 10_000}}


def played_by(config, worker):
    return sum(game.get("worker") == worker for game in logged(config))


@pytest.mark.slow
def test_workers_die_freeze_and_join_and_the_log_moves_to_a_local_run(tmp_path, cluster):
    config = write_config(tmp_path, ladder("--sleep", 0.03), **ENDLESS)
    doomed, frozen = cluster.worker("doomed", threads=2), cluster.worker("frozen", 3)
    said = tmp_path / "said"
    with said.open("w") as err, running(config, "--cluster", cluster.address, stderr=err) as run:
        wait_for(lambda: played_by(config, "doomed") > 4 < played_by(config, "frozen"))
        doomed.process.kill()
        psutil.Process(frozen.process.pid).suspend()
        wait_for(lambda: not doomed.family())
        late = cluster.worker("late")
        wait_for(lambda: "worker frozen does not answer" in said.read_text())
        before, others = played_by(config, "frozen"), played_by(config, "late")
        wait_for(lambda: played_by(config, "late") > others + 4)
        psutil.Process(frozen.process.pid).resume()
        wait_for(lambda: played_by(config, "frozen") > before + 2)
        run.interrupt()
        run.finish(130)
    assert re.search("worker doomed (has left|does not answer)", said.read_text())
    wait_for(lambda: len(late.family()) == 1)

    tourney("run", config, "--max-games", len(logged(config)) + 12, expect=3)
    games = logged(config)
    assert len({game["id"] for game in games}) == len(games)
    assert not any("forfeit" in game for game in games)
    rounds = defaultdict(list)
    for game in games:
        rounds[game["id"][:-1]].append(game.get("worker"))
    assert sum(len(workers) == 1 for workers in rounds.values()) == len(games) % 2
    assert sum(len(set(workers)) > 1 for workers in rounds.values()) <= 10
    tourney("verify", config)
    assert "doomed" in (journal_of(config).parent / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_a_paused_worker_gets_no_games_and_dask_says_nothing(tmp_path, cluster):
    def pause(paused, dask_worker):
        from distributed import Status, warn

        dask_worker.status = Status.paused if paused else Status.running
        warn("from Dask")

    config = write_config(tmp_path, ladder("--sleep", 0.01), **ENDLESS)
    cluster.worker("one", flags=("--memory-limit", 0))
    said = tmp_path / "said"
    with (
        said.open("w") as err,
        running(config, "--cluster", cluster.address, stderr=err) as run,
        Client(cluster.address, set_as_default=False) as client,
    ):
        wait_for(lambda: logged(config))
        client.run(pause, True)
        # A worker that is slow to start is also waited for.
        waiting = re.compile("Dask has paused worker one.*waiting for a worker", re.DOTALL)
        wait_for(lambda: waiting.search(said.read_text()))
        before = len(logged(config))
        client.run(pause, False)
        wait_for(lambda: len(logged(config)) > before)
        run.interrupt()
        run.finish(130)
    assert "from Dask" not in said.read_text()
    assert "'exchange'" not in (tmp_path / "dask.log").read_text()


@pytest.mark.slow
def test_the_run_stops_when_the_scheduler_goes_and_resumes_on_own_workers(tmp_path, cluster):
    config = write_config(tmp_path, ladder("--sleep", 0.02), **ENDLESS)
    cluster.worker("one")
    with running(config, "--cluster", cluster.address) as run:
        wait_for(lambda: logged(config))
        cluster.scheduler.process.kill()
        assert "scheduler has gone away" in run.finish(1)[1]
    budget = len(logged(config)) + 6
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    env = {"TMPDIR": str(temporary)}
    with running(config, "--workers", 2, "--max-games", budget, env=env) as run:
        wait_for(lambda: list(temporary.glob("*/key.pem")))
        run.finish(3)
        wait_for(lambda: not run.family())
    assert not list(temporary.glob("*/key.pem"))
    assert len({game["id"] for game in logged(config)}) == budget
    assert logged(config)[-1]["worker"].startswith("local-")


@pytest.mark.slow
def test_own_workers_do_not_wait_for_an_engine_that_no_longer_starts(tmp_path):
    first, *rest = ladder("--sleep", 0.02)
    first["args"][0] = str(shutil.copy(first["args"][0], tmp_path / "mine.py"))
    engines = [first | {"restart": True}, rest[0]]
    config = write_config(tmp_path, engines, timeouts={"recovery": 1}, **ENDLESS)
    with running(config, "--workers", 1) as run:
        wait_for(lambda: logged(config))
        (tmp_path / "mine.py").write_text("")
        assert "mine.py (argument 1) has changed" in run.finish(1)[1]


@posix
@pytest.mark.slow
def test_each_worker_is_checked_before_it_plays(tmp_path, cluster):
    def machine(name, program, text=""):
        (path := tmp_path / name / program).parent.mkdir()
        path.write_text(f'#!/bin/sh\n{text}\nexec "{sys.executable}" "$@"\n')
        path.chmod(0o755)
        return {"PATH": str(path.parent)}

    first, *rest = ladder("--sleep", 0.02)
    runner, arm = machine("runner", "mine"), machine("arm", "mine", "# for another processor")
    build = EngineSpec("", str(tmp_path / "arm" / "mine"), None, args=tuple(first["args"]))
    elsewhere = [
        {"command": "moved"},
        {"command": "mine", "fingerprint": locate.fingerprint(build)},
    ]
    config = write_config(
        tmp_path, [first | {"command": "mine", "elsewhere": elsewhere}, *rest], **ENDLESS
    )
    (release := tmp_path / "release" / "tourney-0.0.1.dist-info").mkdir(parents=True)
    (release / "METADATA").write_text("Metadata-Version: 2.1\nName: tourney\nVersion: 0.0.1\n")
    cluster.worker("arm", env=arm)
    cluster.worker("moved", env=machine("moved", "moved"))
    cluster.worker("other", env=machine("other", "mine", "# another build"))
    cluster.worker("old", env=runner | {"PYTHONPATH": str(release.parent)})

    said = tmp_path / "said"
    flags = ("--cluster", cluster.address)
    with said.open("w") as err, running(config, *flags, stderr=err, env=runner) as run:
        wait_for(lambda: played_by(config, "arm") and played_by(config, "moved"))
        wait_for(lambda: said.read_text().count("is left out") == 2)
        run.process.terminate()
        run.finish(130)
    assert "worker other is left out: engine 'B': mine has another fingerprint" in said.read_text()
    assert "worker old is left out: it has tourney 0.0.1" in said.read_text()
    assert {game["worker"] for game in logged(config)} == {"arm", "moved"}


@pytest.mark.slow
@needs("openssl", "sh")
def test_the_manuals_certificates_give_mutual_tls(tmp_path, start_cluster):
    manual = (ROOT / "docs" / "cluster.md").read_text("utf-8")
    recipe = re.search(r"```sh\n(openssl.*?)```", manual, re.DOTALL)[1]
    flags = {}
    for name in ("ours", "theirs"):
        (folder := tmp_path / name).mkdir()
        subprocess.run([shutil.which("sh"), "-ec", recipe], cwd=folder, check=True)
        flags[name] = ["--tls-ca-file", tmp_path / "ours" / "ca.pem"]
        flags[name] += ["--tls-cert", folder / "node.pem", "--tls-key", folder / "node.key"]
    cluster = start_cluster(*flags["ours"], "--protocol", "tls")
    cluster.worker("one")
    run = ("run", write_config(tmp_path, ladder()), "--max-games", 2, "--cluster", cluster.address)
    assert "cannot reach" in tourney_process(*run, *flags["theirs"], expect=1).stderr
    tourney_process(*run, *flags["ours"], expect=3)
    assert played_by(run[1], "one") == 2

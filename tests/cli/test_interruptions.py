"""The command as a process: kills, signals, broken pipes and a full disk."""

import json
import os
import random
import signal
import sys
import time

import pytest

from tests.helpers import (
    journal_of,
    ladder,
    logged,
    mock,
    running,
    tourney,
    tourney_json,
    wait_for,
    write_config,
)

posix = pytest.mark.skipif(sys.platform == "win32", reason="tests/system has these for Windows")


def searching(told):
    """Whether a real game's search, and not the probe's, has begun."""
    return told.exists() and "startpos moves" in told.read_text()


def inheriting_sighup(handler):
    """Popen's keys for a run in its own session, whether or not pytest runs under nohup."""
    return {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGHUP, handler)}


@pytest.mark.slow
@pytest.mark.parametrize("sorter", ["frontier", "pac"])
def test_a_run_that_is_killed_again_and_again_ends_as_one_that_was_not(tmp_path, sorter):
    keys = {"ranking": {"sorter": sorter}}
    whole = write_config(tmp_path, ladder(), "whole.toml", **keys)
    config = write_config(tmp_path, ladder("--sleep", 0.002), **keys)
    expected, dice, seen = tourney_json("run", whole), random.Random(1), []
    for _ in range(3):
        with running(config) as run:
            enough = len(seen) + dice.randint(1, 8)
            wait_for(lambda n=enough: len(logged(config)) >= n)
            run.process.kill()
            wait_for(lambda: not run.family())
        assert logged(config)[: len(seen)] == seen
        seen = logged(config)
    assert tourney_json("status", config)["state"] == "interrupted"

    assert tourney_json("run", config)["order"] == expected["order"]
    assert logged(config, "end")[-1]["read"] == logged(whole, "end")[-1]["read"]
    played, reference = ({g["id"]: g["moves"] for g in logged(c)} for c in (config, whole))
    assert len(played) == len(logged(config))
    assert all(played[id] == reference[id] for id in played.keys() & reference.keys())
    tourney("verify", config)


@posix
@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_stops_a_long_search_and_scores_nothing(tmp_path, name):
    config = write_config(tmp_path, ladder("--sleep", 600, "--record", tmp_path / "told"))
    with running(config, "--json", **inheriting_sighup(signal.SIG_DFL)) as run:
        wait_for(lambda: searching(tmp_path / "told"))
        os.killpg(run.process.pid, getattr(signal, name))
        result = json.loads(run.finish(130)[0])
        assert not run.family()
    assert (result["state"], result["games"]) == ("interrupted", 0)


@posix
@pytest.mark.slow
def test_a_run_under_nohup_outlives_its_terminal(tmp_path):
    config = write_config(tmp_path, ladder("--sleep", 0.002))
    with running(config, "--json", **inheriting_sighup(signal.SIG_IGN)) as run:
        wait_for(lambda: logged(config))
        os.killpg(run.process.pid, signal.SIGHUP)
        assert json.loads(run.finish(0)[0])["state"] == "certified"
    assert not any("forfeit" in game for game in logged(config))


@pytest.mark.slow
def test_an_interrupt_after_the_reader_has_gone(tmp_path):
    config = write_config(tmp_path, ladder("--sleep", 600, "--record", tmp_path / "told"))
    gone, pipe = os.pipe()
    os.close(gone)
    with running(config, stdout=pipe, stderr=pipe) as run:
        os.close(pipe)
        wait_for(lambda: searching(tmp_path / "told"))
        run.interrupt()
        run.finish(130)
        assert not run.family()


@posix
@pytest.mark.slow
def test_no_engine_outlives_a_killed_runner(tmp_path):
    immortal = mock("a", "--fault", "immortal", "--sleep", 0.05, "--record", tmp_path / "told")
    wrapped = {"name": "b", "command": "sh", "args": ["-c", '"$@"; sleep 600', "-"]}
    wrapped["args"] += [immortal["command"], *immortal["args"]]
    with running(write_config(tmp_path, [immortal, wrapped])) as run:
        wait_for(lambda: searching(tmp_path / "told"))
        assert len(run.family()) > 3
        run.process.kill()
        wait_for(lambda: not run.family())


@pytest.mark.slow
def test_a_suspended_runner_costs_no_engine_its_clock(tmp_path):
    engines = ladder("--sleep", 0.02, "--record", tmp_path / "told")
    config = write_config(tmp_path, engines, limits={"byoyomi": 2})
    with running(config, "--max-games", 4) as run:
        wait_for(lambda: searching(tmp_path / "told"))
        family = run.family()
        for process in family:
            process.suspend()
        time.sleep(3)
        for process in family:
            process.resume()
        run.finish(3)
    assert [game["reason"] for game in logged(config)] == ["resignation"] * 4


@pytest.mark.slow
def test_during_a_run_a_second_is_refused_and_the_log_can_be_read(tmp_path):
    config = write_config(tmp_path, ladder("--sleep", 0.05), ranking={"delta": 1e-30})
    with running(config) as run:
        wait_for(lambda: logged(config))
        assert "already running" in tourney("run", config, "--fresh", expect=2).stderr
        assert tourney_json("status", config)["state"] == "running"
        exported = tourney("export", config, "--format", "jsonl").stdout.splitlines()
        assert json.loads(exported[0])["id"] == logged(config)[0]["id"]
        assert run.process.poll() is None


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
@pytest.mark.slow
def test_a_full_disk_stops_the_run_and_it_resumes(tmp_path):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    config = write_config(tmp_path, ladder())
    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    with running(config, preexec_fn=small_disk, env=env) as run:
        assert "cannot write" in run.finish(1)[1]
        assert not run.family()
    kept = logged(config)
    assert tourney_json("run", config)["state"] == "certified"
    assert logged(config)[: len(kept)] == kept != []


@pytest.mark.slow
def test_damage_stops_a_resume_and_is_left_as_it_is(tmp_path):
    config = write_config(tmp_path, ladder())
    tourney("run", config, "--max-games", 6, expect=3)
    lines = journal_of(config).read_bytes().splitlines(keepends=True)
    damaged = b"".join([*lines[:3], b"\0\0\0\n", *lines[4:]])
    journal_of(config).write_bytes(damaged)
    assert "line 4" in tourney("run", config, expect=2).stderr
    assert journal_of(config).read_bytes() == damaged

    journal_of(config).write_bytes(b"".join([*lines[:3], *lines[4:]]))
    tourney("run", config)
    assert json.loads(lines[3])["id"] in {game["id"] for game in logged(config)}
    tourney("verify", config)

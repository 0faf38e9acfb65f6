"""The command as a Windows user runs it. `.ci/windows` runs these under Wine."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.helpers import (
    MOCK,
    ROOT,
    TOURNEY,
    Background,
    journal_of,
    ladder,
    logged,
    mock,
    running,
    tourney,
    tourney_json,
    tourney_process,
    wait_for,
    write_config,
)
from tourney import system
from tourney.engines import locate
from tourney.engines.check.detection import programs_in

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "win32", reason="for Windows")]

ENDLESS = {"ranking": {"sorter": "round-robin", "rounds": 10**6, "margin": 0}}
# For a console's event, Windows starts a thread at CtrlRoutine in a process. Wine can send another
# process only Ctrl-C, so this starts that thread from within, once a file appears.
WITH_EVENT = """
import ctypes, pathlib, sys, threading, time
from tourney.cli import main
def send(event=int(sys.argv.pop(1)), told=pathlib.Path(sys.argv.pop(1))):
    while not told.exists():
        time.sleep(0.05)
    start = ctypes.windll.kernelbase.CtrlRoutine
    ctypes.windll.kernel32.CreateThread(None, None, start, ctypes.c_void_p(event), 0, None)
threading.Thread(target=send, daemon=True).start()
main()
"""


def searching(told):
    return told.exists() and "startpos moves" in told.read_text()


def batch_file(path, *args):
    path.write_text(f'@echo off\n"{sys.executable}" "{MOCK}" {" ".join(args)} %*\n')
    return path


def test_the_readmes_job(tmp_path):
    (folder := tmp_path / "将棋 と chess").mkdir()
    shutil.copy(ROOT / "engines.toml", folder)
    done = tourney_process("run", "engines.toml", cwd=folder)
    assert "δ" in done.stdout
    assert (folder / "logs" / "engines" / "report.html").stat().st_size
    config = folder / "engines.toml"
    assert logged(config, "session")[0]["concurrency"] == system.core_count()
    assert b"\r" not in journal_of(config).read_bytes()


def test_a_killed_run_leaves_no_engine_and_continues(tmp_path):
    wrapper = batch_file(tmp_path / "wrapper.bat", "--fault", "immortal", "--resign", "0.2")
    engines = [mock("a", "--fault", "immortal", "--resign", 0.2), {"name": "b"}]
    engines[1]["command"] = str(wrapper)
    config = write_config(tmp_path, engines, **ENDLESS)
    with running(config) as run:
        wait_for(lambda: len(logged(config)) > 5)
        assert len(run.family()) > 5
        assert tourney_json("status", config)["state"] == "running"
        assert "already running" in tourney("run", config, "--fresh", expect=2).stderr
        run.process.kill()
        wait_for(lambda: not run.family())
    kept = logged(config)
    tourney("run", config, "--max-games", len(kept) + 4, expect=3)
    assert logged(config)[:-4] == kept
    tourney("verify", config)

    tourney("run", config, "--fresh", "--max-games", 2, expect=3)
    assert len(logged(config)) == 2
    (old,) = journal_of(config).parent.glob("old-*")
    assert tourney_json("status", old)["games"] == len(kept) + 4


@pytest.mark.parametrize("event", [0, 1, 2], ids=["Ctrl-C", "Ctrl-Break", "close"])
def test_a_console_event_stops_a_long_search_and_scores_nothing(tmp_path, event):
    config = write_config(tmp_path, ladder("--sleep", 600, "--record", tmp_path / "told"))
    argv = [sys.executable, "-c", WITH_EVENT, event, tmp_path / "now", "run", config, "--json"]
    with Background(argv) as run:
        wait_for(lambda: searching(tmp_path / "told"))
        if event:
            (tmp_path / "now").touch()
        else:
            run.interrupt()
        result = json.loads(run.finish(130)[0])
        wait_for(lambda: not run.family())
    assert (result["state"], result["games"]) == ("interrupted", 0)


def test_a_command_needs_no_suffix(tmp_path):
    for name in ("my-engine.exe", "other.bat"):
        (tmp_path / name).touch()
        for command in (Path(name).stem, f"./{Path(name).stem}", f".\\{name}"):
            assert locate.find(command, tmp_path) == tmp_path / name


def test_only_programs_are_tried_as_engines(tmp_path):
    for name in ("a.EXE", "b.bat", "cuda.dll", "nn.bin", "README"):
        (tmp_path / name).touch()
    assert [path.name for path in programs_in(tmp_path)] == ["a.EXE", "b.bat"]


def test_batch_files_odd_names_and_affinity(tmp_path):
    (folder := tmp_path / "水匠 5 (new)").mkdir()
    batch_file(folder / "my engine.bat")
    command, told = f"{folder.name}/my engine", folder / "a b.txt"
    engines = [
        {
            "name": 'a/b:c*?"<>|',
            "command": command,
            "args": ["--record", str(told)],
        },
        mock("NUL", "--resign", 0.2),
        mock("水匠.", "--resign", 0.2),
    ]
    config = write_config(folder.parent, engines, concurrency=1, affinity=True, **ENDLESS)
    with running(config) as run:
        wait_for(lambda: len(logged(config)) >= 6)
        pinned = [each for each in run.family() if MOCK in each.cmdline()]
        assert {tuple(each.cpu_affinity()) for each in pinned} == {
            (system.cpus_by_preference()[0],)
        }
    assert searching(told)
    assert not any("forfeit" in game for game in logged(config))
    tourney("export", config, "--format", "kif", "-o", tmp_path / "kif")
    assert len(list((tmp_path / "kif").iterdir())) == len(logged(config))
    assert "水匠." in tourney_process("status", config).stdout


@pytest.mark.parametrize("command", [("status",), ("status", "--json"), ("export", "--format=csa")])
def test_output_to_a_reader_that_has_gone(tmp_path, command):
    config = write_config(tmp_path, ladder())
    tourney("run", config, "--max-games", 2, expect=3)
    with Background([*TOURNEY, *command, config]) as run:
        run.process.stdout.close()
        run.process.stdout = None
        assert not run.finish(0)[1]

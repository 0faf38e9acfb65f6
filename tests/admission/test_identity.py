"""A changed engine is noticed, whatever carries the change, and an unchanged one never is."""

import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import tourney
from tests.admission.support import admit_all, changes, first_time, scripted, traced
from tests.helpers import journal_of, logged, mock, needs, rewrite, with_starter, write_config
from tests.tools.programs import program
from tourney.admission.ready import Unfit
from tourney.engines.identity import own_writes, signature
from tourney.engines.identity.guard import OTHER_SEARCHES, confirm
from tourney.engines.identity.system_files import SystemFiles
from tourney.errors import StartError
from tourney.games.rules import Rules
from tourney.tools.verify import verify

pytestmark = pytest.mark.slow

NEWEST = "open(max(glob.glob('nets/*'), key=os.path.getmtime)).read()"


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(signature, "_PAUSE", 0)
    monkeypatch.setattr(signature, "WITNESSES", 3)


@pytest.fixture
def untraced(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "untraceable")


def write(path, text, age=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if age:
        os.utime(path, (path.stat().st_mtime - age,) * 2)


def at_next_start(known):
    """What a host says of it."""
    try:
        with_starter(Rules("shogi"), lambda starter: confirm(known, starter))
    except StartError as error:
        return str(error)
    return None


def assert_noticed(folder, engine, change, expected):
    ready = first_time(folder, engine)
    assert at_next_start(ready.known) is None
    change()
    assert expected in at_next_start(ready.known)
    assert expected in changes(folder, engine, ready)


@traced
@pytest.mark.parametrize(
    ("first", "keys", "file", "label"),
    [
        ("open('weights').read()", {}, "weights", "weights"),
        ("import search", {}, "search.py", "search.py"),
        ("open(os.environ['W']).read()", {"env": {"W": "a/w"}}, "a/w", "the file in env.W"),
        ("os.system('cat a/params.ini >/dev/null')", {}, "a/params.ini", "a/params.ini"),
        ("os.close(os.open('w.db', os.O_RDWR | os.O_CREAT))", {}, "w.db", "w.db"),
    ],
    ids=["default network", "module", "env", "child process", "as SQLite opens it"],
)
def test_a_file_that_it_loads(tmp_path, first, keys, file, label):
    write(tmp_path / file, "x = 1", age=10)
    engine = scripted(tmp_path, first, **keys)
    assert_noticed(
        tmp_path, engine, lambda: write(tmp_path / file, "x = 22"), f"{label} has changed"
    )


@traced
@needs("cc")
@pytest.mark.parametrize("can_trace", [True, False])
def test_a_shared_library(tmp_path, can_trace, request):
    def build(value):
        source = f"int margin(void) {{ return {value}; }}"
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libeval.so"]
        subprocess.run(command, input=source, text=True, check=True)

    if not can_trace:
        request.getfixturevalue("untraced")
    build(1)
    engine = scripted(tmp_path, "import ctypes; ctypes.CDLL('./libeval.so')")
    assert_noticed(tmp_path, engine, lambda: build(2), "libeval.so has changed")


@traced
def test_the_program_behind_a_wrapper(tmp_path):
    program(tmp_path / "real")
    write(tmp_path / "wrapper", f"#!/bin/sh\n{shlex.quote(str(tmp_path / 'real'))}\n")
    (tmp_path / "wrapper").chmod(0o755)
    engine = {"command": "./wrapper"}
    assert_noticed(
        tmp_path, engine, lambda: program(tmp_path / "real", "--at", 9), "real has changed"
    )


@traced
@pytest.mark.parametrize("newest", ["a new file", "an old file"])
def test_the_newest_network_in_a_folder(tmp_path, newest):
    write(tmp_path / "nets/a", "a", age=20)
    write(tmp_path / "nets/b", "b", age=10)
    name = "nets/c" if newest == "a new file" else "nets/a"
    engine = scripted(tmp_path, NEWEST)
    assert_noticed(tmp_path, engine, lambda: write(tmp_path / name, "a"), f"it now loads {name}")


@traced
def test_a_file_of_settings_that_appears(tmp_path):
    engine = scripted(tmp_path, "os.path.exists('lc0.config') and open('lc0.config').read()")
    assert_noticed(
        tmp_path, engine, lambda: write(tmp_path / "lc0.config", "x"), "it now loads lc0.config"
    )


@pytest.mark.parametrize(
    ("keys", "label"),
    [
        ({"env": {"W": "w.dat"}}, "the file in env.W"),
        ({"options": {"W": "w.dat"}}, "w.dat (option w)"),
    ],
    ids=["env", "option"],
)
def test_without_a_trace_a_named_file_counts(tmp_path, untraced, keys, label):
    write(tmp_path / "w.dat", "1")
    engine = scripted(tmp_path, "", "--option", "W type string", **keys)
    assert_noticed(
        tmp_path, engine, lambda: write(tmp_path / "w.dat", "22"), f"{label} has changed"
    )


def test_a_change_that_no_file_shows_is_seen_in_its_searches(tmp_path, monkeypatch):
    engine = scripted(tmp_path, "sys.argv += ['--seed', os.environ.get('INHERITED', '')]")
    ready = first_time(tmp_path, engine)
    monkeypatch.setenv("INHERITED", "other")
    assert changes(tmp_path, engine, ready) == [OTHER_SEARCHES]
    on_a_worker = replace(ready.known, stamps=None)
    assert at_next_start(on_a_worker) == f"it is another engine on this machine: {OTHER_SEARCHES}"


@traced
def test_a_network_that_it_is_given_and_does_not_find_is_refused(tmp_path):
    engine = scripted(tmp_path, "os.path.exists('typo.nnue')", "--seed", "typo.nnue")
    assert admit_all(tmp_path, [engine]) == [Unfit(("does not find typo.nnue (argument 3)",))]


@pytest.mark.parametrize(
    ("first", "keys"),
    [
        ("random.Random = lambda seed: random.SystemRandom()", {}),
        ("", {"options": {"Threads": 2}}),
    ],
    ids=["random", "threads"],
)
def test_searches_that_may_not_repeat_give_no_signature(tmp_path, first, keys):
    threads = "--option", "Threads type spin default 1 min 1 max 2"
    engine = scripted(tmp_path, first, *threads, **keys)
    ready = first_time(tmp_path, engine)
    assert (ready.logged.signature, changes(tmp_path, engine, ready)) == (None, [])


@pytest.mark.parametrize("seed", ["random.random()", "int(time.time())"])
def test_an_engine_that_seeds_each_process_anew_raises_no_alarm(tmp_path, seed):
    engine = scripted(tmp_path, f"sys.argv += ['--seed', str({seed})]")
    assert changes(tmp_path, engine, first_time(tmp_path, engine)) == []


@pytest.mark.parametrize("can_trace", [True, False])
def test_what_it_writes_is_no_change(tmp_path, can_trace, request):
    if not can_trace:
        request.getfixturevalue("untraced")
    write(tmp_path / "learnt.dat", "")
    first = (
        "known = open('learnt.dat').read(); open('learnt.dat', 'w').write(known + 'x')\n"
        "open(f'run-{os.getpid()}.txt', 'w').write('started')\n"
        "import tempfile; number, name = tempfile.mkstemp(); os.close(number)\n"
        "open(name).read(); os.remove(name)"
    )
    engine = scripted(tmp_path, first, "--record", "told", limits={"byoyomi": 5})
    ready = first_time(tmp_path, engine)
    assert changes(tmp_path, engine, ready) == []
    write(tmp_path / "notes.md", "nothing that it reads")
    assert at_next_start(ready.known) is None


SAVES_IN_LONG_GAMES = """
import io
[open(name).read() for name in ('cache', 'learnt') if os.path.exists(name)]
class Input(io.TextIOWrapper):
    def __next__(self):
        line = super().__next__()
        if len(line.partition(' moves ')[2].split()) in (41, 42):
            [open(name, 'a').write(line) for name in ('cache', 'learnt')]
        return line
sys.stdin = Input(sys.stdin.buffer)
"""


@traced
def test_what_it_writes_only_in_games_is_no_change(tmp_path, monkeypatch):
    monkeypatch.setattr(own_writes, "_SECONDS_A_GAME", 600)
    monkeypatch.setattr(own_writes, "_MOST_PLIES", 50)
    write(tmp_path / "weights", "1")
    write(tmp_path / "cache", "")
    engine = scripted(tmp_path, f"open('weights').read(){SAVES_IN_LONG_GAMES}")
    ready = first_time(tmp_path, engine)
    assert "cache" not in ready.logged.files.written
    write(tmp_path / "cache", "from a game")
    write(tmp_path / "learnt", "a new file")
    assert at_next_start(ready.known) is None
    assert changes(tmp_path, engine, ready) == []
    write(tmp_path / "weights", "22")
    assert changes(tmp_path, engine, ready) == ["weights has changed"]


def test_a_moved_folder_and_a_touched_file_are_no_change(tmp_path):
    def engine_in(folder):
        first = "import search; open(os.environ['W']).read(); open('weights').read()"
        paths = {
            "env": {"W": str(folder / "w"), "PYTHONPATH": str(folder)},
            "options": {"Net": str(folder / "n.dat")},
        }
        return scripted(folder, first, "--option", "Net type string", **paths)

    for name in ("search.py", "w", "weights", "n.dat"):
        write(tmp_path / "old" / name, f"x = {name!r}", age=10)
    ready = first_time(tmp_path / "old", engine_in(tmp_path / "old"))
    (tmp_path / "old" / "n.dat").touch()
    assert at_next_start(ready.known) is None
    shutil.move(tmp_path / "old", tmp_path / "new")
    assert changes(tmp_path / "new", engine_in(tmp_path / "new"), ready) == []


@pytest.mark.skipif(sys.platform == "win32", reason="the paths are those of Linux")
def test_the_systems_own_files_are_no_part_of_an_engine():
    engine = "/usr/games/stockfish"
    files = SystemFiles("/home/u/e", [engine, "/usr/bin/python3.12", "/bin/sh"], [engine])
    theirs = [
        *("/usr/lib/x86_64-linux-gnu/libstdc++.so.6", "/lib64/ld-linux-x86-64.so.2", "/bin/sh"),
        *("/etc/ld.so.cache", "/usr/lib/python3.12/os.py", "/usr/local/cuda-12/lib64/libcudart.so"),
        *("/usr/lib/python3/dist-packages/numpy/__init__.py", "/usr/share/locale/de/libc.mo"),
    ]
    own = [engine, "/home/u/e/libeval.so", "/usr/local/lib/libeval.so", "/etc/stockfish.conf"]
    own += ["/usr/share/games/book.bin", "/home/u/v/lib/python3.12/site-packages/mine/a.py"]
    assert [path for path in (*theirs, *own) if path in files] == theirs


@traced
@needs("stockfish")
def test_a_real_engine_is_its_program_and_its_searches(tmp_path):
    engine = {"command": "stockfish", "limits": {"tc": "10+0.1"}}
    ready = first_time(tmp_path, engine, game="chess")
    assert (list(ready.logged.files.digests), bool(ready.logged.signature)) == (
        ["its program"],
        True,
    )
    assert changes(tmp_path, engine, ready, game="chess") == []


@traced
def test_a_run_refuses_a_changed_engine_and_logs_no_secret(tmp_path):
    write(tmp_path / "pin", "314159")
    engine = scripted(tmp_path, "open(os.environ['P']).read()", "--resign-at", 2, env={"P": "pin"})
    config = write_config(tmp_path, [engine, mock("other")], concurrency=1)
    tourney.run(config, max_games=2)
    files = logged(config, "session")[0]["engines"]["e"]["files"]["always"]
    assert files["the file in env.P"].startswith("<hidden-")
    assert str(tmp_path) not in json.dumps(files)
    assert tourney.run(config, max_games=4).games == 4
    write(tmp_path / "pin", "271828")
    with pytest.raises(tourney.TourneyError, match=r"engine 'e': the file in env\.P has changed"):
        tourney.run(config, max_games=6)
    assert verify(journal_of(config).parent).problems == ()


@traced
def test_a_change_during_a_run_stops_the_engine_at_its_next_start(tmp_path):
    """Its opponent overwrites its network, as soon as a game begins."""
    write(tmp_path / "weights", "strong")
    engine = scripted(tmp_path, "open('weights').read()", "--resign-at", 2, restart=True)
    spoil = "open('weights', 'w').write('weak')"
    began = "os.path.exists('logs/t/journal.jsonl')"
    other = scripted(tmp_path, f"{began} and {spoil}", name="other")
    config = write_config(tmp_path, [engine, other], concurrency=1, timeouts={"recovery": 0.1})
    with pytest.raises(tourney.TourneyError, match="weights has changed since the run began"):
        tourney.run(config)
    assert len(logged(config)) <= 1


@traced
def test_a_file_that_a_snapshot_does_not_hold_is_watched(tmp_path):
    write(tmp_path / "search.py", "x = 1", age=10)
    engine = scripted(tmp_path, "import search", snapshot=True)
    assert_noticed(
        tmp_path, engine, lambda: write(tmp_path / "search.py", "x = 22"), "search.py has changed"
    )


@traced
def test_very_many_files_are_logged_in_little_room_and_still_count(tmp_path):
    for number in range(300):
        write(tmp_path / f"tables/{number:03}", f"{number}")
    engine = scripted(tmp_path, "[open(name).read() for name in glob.glob('tables/*')]")
    ready = first_time(tmp_path, engine)
    assert len(ready.logged.files.always) == 101
    write(tmp_path / "tables/299", "other")
    assert changes(tmp_path, engine, ready) == ["one of its many other files has changed"]


@traced
def test_an_old_log_learns_its_files_and_says_which_are_newer_than_its_games(tmp_path):
    write(tmp_path / "weights", "1")
    engine = scripted(tmp_path, "open('weights').read()", "--resign-at", 2)
    config = write_config(tmp_path, [engine, mock("other")], concurrency=1)
    tourney.run(config, max_games=2)

    def as_released(records):
        for each in records[0]["engines"].values():
            del each["files"], each["signature"], each["amounts"]

    rewrite(journal_of(config).parent, as_released)
    (tmp_path / "weights").touch()
    result = tourney.run(config, max_games=4)
    assert "'e' loads weights, written since its last game" in str(result.warnings)
    assert logged(config, "session")[-1]["engines"]["e"]["signature"]
    write(tmp_path / "weights", "2")
    with pytest.raises(tourney.TourneyError, match="weights has changed"):
        tourney.run(config, max_games=6)


@traced
def test_a_run_without_a_trace_forgets_no_file(tmp_path, monkeypatch):
    write(tmp_path / "weights", "1")
    engine = scripted(tmp_path, "open('weights').read()")
    ready = first_time(tmp_path, engine)
    with monkeypatch.context() as patch:
        patch.setattr(platform, "machine", lambda: "untraceable")
        (ready,) = admit_all(tmp_path, [engine], [ready])
    write(tmp_path / "weights", "22")
    assert changes(tmp_path, engine, ready) == ["weights has changed"]


@traced
def test_an_engine_goes_untraced_only_if_it_cannot_start_under_a_trace(tmp_path):
    fails_once = "f = open('starts', 'a'); f.write('x'); f.tell() == 2 and sys.exit(1); f.close()"
    assert first_time(tmp_path, scripted(tmp_path, fails_once)).logged.files.traced
    refuses = "f'Seccomp_filters:\\t{N}' in open('/proc/self/status').read() or sys.exit(1)"
    status = Path("/proc/self/status").read_text()
    filters = status.partition("Seccomp_filters:")[2].split()[0]
    engine = scripted(tmp_path, f"N = {filters}; {refuses}")
    assert not first_time(tmp_path, engine).logged.files.traced

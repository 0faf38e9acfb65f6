"""Mock engines, configs, and the `tourney` command as a user runs it."""

import contextlib
import ctypes
import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil
import pytest
import tomli_w

from tests.in_process import run_command
from tests.system import windows_job
from tourney import system
from tourney.admission.admit import Purpose
from tourney.admission.ready import ReadyEngine
from tourney.admission.settings import plain_identity
from tourney.config.loading import ConfigSource
from tourney.engines import locate
from tourney.engines.check.engine_check import CheckResult, check_engine
from tourney.engines.conditions import Conditions
from tourney.engines.identity.guard import EngineSetup, KnownEngine
from tourney.engines.limits import Limits
from tourney.engines.loaded import Footprint
from tourney.engines.locate import search_path
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import plain_starter
from tourney.events import Message
from tourney.games.registry import start_position
from tourney.games.rules import Opening, Rules
from tourney.log import journal
from tourney.log.logged_engine import LoggedEngine
from tourney.log.reading import read_log
from tourney.log.state import LogState
from tourney.play.host import Host, Place
from tourney.play.job import Job
from tourney.runner import preflight
from tourney.runner.field import Field, admit_field
from tourney.runner.pool import Fixture
from tourney.runner.progress import Progress

ROOT = Path(__file__).parent.parent
OLD_LOGS = ROOT / "tests" / "logs"
MOCK = str(Path(__file__).with_name("mock_engine.py"))
MARK = "TEST_MARK"  # a variable by which a test knows its own processes
UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")
TOURNEY = [sys.executable, "-m", "tourney"]
ONE_PLY = Limits(depth=1)
# A Windows console sends its events to all of its processes. This joins another's, for Ctrl-C.
SEND_CTRL_C = """
import ctypes, os, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(lambda event: 1)
kernel.SetConsoleCtrlHandler(handler, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
os._exit(0)  # before the handler is freed
"""


def needs(*programs):
    """Skips on a machine without these programs, but never in CI."""
    path = os.pathsep.join(search_path())
    missing = [name for name in programs if not shutil.which(name, path=path)]
    return pytest.mark.skipif(bool(missing) and not os.environ.get("CI"), reason=f"needs {missing}")


def mock_spec(name, *args, limits=ONE_PLY, **more):
    return EngineSpec(name, sys.executable, limits, args=(MOCK, *map(str, args)), **more)


def setups_of(specs, conditions, **facts):
    """By name, with nothing known of their files."""
    return {spec.name: EngineSetup(KnownEngine(spec, **facts), conditions) for spec in specs}


def fixture_of(job, setups, live=None):
    return Fixture.of(job, setups[job.first], setups[job.second], live and str(live))


class NamedHost:
    """A host of one slot, for jobs that name these engines."""

    def __init__(self, specs, conditions, alone=False, **facts):
        self._setups = setups_of(specs, conditions, **facts)
        self._host = Host(alone_with=() if alone else None)
        self.close = self._host.close

    async def play(self, job, cpus=()):
        fixture = fixture_of(job, self._setups)
        for setup in fixture.setups:
            self._host.add(setup)
        return await self._host.play(job, fixture.identities, Place(cpus=cpus))


class Heard:
    """A sink that keeps the messages as the user would read them, and any progress."""

    def __init__(self, said=None, show=None):
        self.said, self._show = [] if said is None else said, show

    def emit(self, event):
        if isinstance(event, Message):
            self.said.append(str(event))
        elif isinstance(event, Progress):
            self._show(event)

    def wants_progress(self, elapsed):
        return bool(self._show)


def play(first, second, game="chess", start=None, moves=(), games=1, rules=None, **conditions):
    """The outcome of a game between two specs, or a list of them."""
    rules = rules or Rules(game)
    opening = Opening(start or start_position(rules), tuple(moves), 0)

    async def main():
        host = NamedHost((first, second), Conditions(rules, **{"max_plies": 12, **conditions}))
        try:
            return [await host.play(Job(first.name, second.name, 0, opening)) for _ in range(games)]
        finally:
            await host.close()

    outcomes = system.run(main())
    return outcomes if games > 1 else outcomes[0]


def checked(spec, rules=None):
    """What the check before a run finds."""

    return with_starter(rules or Rules("chess"), lambda starter: check_engine(starter, spec))


def with_starter(rules, use):
    async def main():
        async with plain_starter(Conditions(rules)) as starter:
            return await use(starter)

    return system.run(main())


def mock(name, *args, **keys):
    """An [[engine]] table."""
    return {"name": name, "command": sys.executable, "args": [MOCK, *map(str, args)], **keys}


def ladder(*args):
    """Three shogi mocks with short games, in a clear order: A, B, C."""
    chances = {"B": 0.1, "C": 0.6, "A": 0.01}
    return [
        mock(name, "--resign", chance, "--seed", name, *args) for name, chance in chances.items()
    ]


def write_config(folder, engines, name="t.toml", **keys):
    """Mocks are versions of one engine. With `assume` set to None, a run would pool them."""
    ranking = {"assume": None if "tune" in keys else "no-cycles", **keys.get("ranking", {})}
    keys["ranking"] = {key: value for key, value in ranking.items() if value is not None}
    path = Path(folder, name)
    table = {"game": "shogi", "concurrency": 2, "limits": {"depth": 1}, **keys, "engine": engines}
    path.write_text(tomli_w.dumps(table), encoding="utf-8")
    return path


def gather(path, overrides=None, notify=lambda _: None):
    """A config and its inputs, as a run resolves them."""
    config, problems = ConfigSource(path).load(overrides)
    return config, preflight.resolve_inputs(config, problems, lambda each: notify(str(each)))


def admitted(path, overrides=None, notify=lambda _: None, purpose=Purpose.RUN, fresh=False):
    """The field of a config, as a run admits it to the config's log."""
    config, inputs = gather(path, overrides, notify)
    log = LogState() if fresh else read_log(config.log)
    terms = preflight.terms_of(config, inputs, log, purpose)
    return system.run(admit_field(terms, lambda each: notify(str(each))))


def unchecked_field(config):
    """No engine is started."""

    def ready(spec):
        fingerprint = locate.fingerprint(spec)
        facts = plain_identity(spec, fingerprint).sealed()
        check = CheckResult("", (), 1, Footprint(), None, (), ())
        logged = LoggedEngine(identity=facts, command=spec.command)
        return ReadyEngine(spec, KnownEngine(spec, fingerprint), check, logged)

    return Field(tuple(map(ready, config.engines)), config.ratings, {}, (), config.ranking.place)


def journal_of(config):
    return config.parent / "logs" / config.stem / "journal.jsonl"


def logged(config, kind="game"):
    """The journal's whole records of one kind, read without our own reader."""
    path = journal_of(config)
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return [record for record in map(json.loads, lines) if record["type"] == kind]


def rewrite(folder, edit):
    """Edits a journal's records in place, and gives them sound checksums."""
    path = folder / journal.NAME
    header, *records = map(json.loads, path.read_bytes().splitlines())
    edit(records)
    unsealed = ({k: v for k, v in record.items() if k != "crc"} for record in (header, *records))
    path.write_bytes(b"".join(map(journal.encode, unsealed)))


def gzip_in_pieces(data, size):
    """As many gzip files that were joined. A reader gets one piece at a time."""
    return b"".join(gzip.compress(data[at : at + size]) for at in range(0, len(data), size))


def tourney(*args, expect=0, cwd=".", **keys):
    """Runs the command in this process, which saves a second, unless `keys` are for a new one."""
    if keys:
        return tourney_process(*args, expect=expect, cwd=cwd, **keys)
    with contextlib.chdir(cwd):
        return _ended_with(expect, run_command(list(map(str, args))))


def tourney_process(*args, expect=0, **keys):
    argv = [*TOURNEY, *map(str, args)]
    done = subprocess.run(argv, capture_output=True, encoding="utf-8", timeout=300, **keys)
    return _ended_with(expect, done)


def _ended_with(status, done):
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def tourney_json(*args, expect=0):
    return json.loads(tourney(*args, "--json", expect=expect).stdout)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


class Background:
    """A process of ours, with a mark by which all its descendants can be found."""

    def __init__(self, argv, env=(), **keys):
        self._mark = uuid.uuid4().hex
        keys = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **keys}
        if sys.platform == "win32":
            own_console = subprocess.CREATE_NO_WINDOW
            keys["creationflags"] = own_console | windows_job.CREATE_SUSPENDED
        env = {**os.environ, **dict(env), MARK: self._mark}
        self.process = subprocess.Popen(list(map(str, argv)), env=env, encoding="utf-8", **keys)
        if sys.platform == "win32":
            self._job = windows_job.Job(self.process._handle)
            psutil.Process(self.process.pid).resume()

    def family(self):
        if sys.platform == "win32":  # Wine stops a process to read its environment, and may hang
            return self._job.processes()
        marked = psutil.process_iter(["environ"])
        return [p for p in marked if (p.info["environ"] or {}).get(MARK) == self._mark]

    def interrupt(self):
        if sys.platform == "win32":
            subprocess.run([sys.executable, "-c", SEND_CTRL_C, str(self.process.pid)], check=False)
        else:
            self.process.send_signal(signal.SIGINT)

    def finish(self, expect):
        out, err = self.process.communicate(timeout=120)
        assert "Traceback" not in (err or ""), err
        assert self.process.returncode == expect, err
        return out, err

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for _ in range(2):  # one may be starting as the others are killed
            for process in self.family():
                with contextlib.suppress(psutil.Error):
                    process.kill()
            self.process.wait()
        self.process.communicate()


def running(config, *args, **keys):
    return Background([*TOURNEY, "run", config, *args], **keys)

"""A worker process that runs out of memory is replaced, and no engine is blamed."""

import os

import pytest

from tests.helpers import ladder, logged, tourney, write_config

pytestmark = pytest.mark.slow

# Python runs this at start-up. It makes `function` fail in the first `deaths` worker processes.
SITE = """
import errno, os, pkgutil, sys

def fail(*args, **keys):
    raise {error}

if any("workers.worker" in word for word in sys.orig_argv):
    os.makedirs({started!r}, exist_ok=True)
    if len(os.listdir({started!r})) < {deaths}:
        os.mkdir(os.path.join({started!r}, str(os.getpid())))
        owner, _, name = {function!r}.rpartition(".")
        setattr(pkgutil.resolve_name(owner), name, fail)
"""


def run_failing(folder, function, error, deaths, expect):
    site = folder / "site"
    site.mkdir()
    code = SITE.format(function=function, error=error, deaths=deaths, started=str(site / "pids"))
    (site / "sitecustomize.py").write_text(code)
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    config = write_config(folder, ladder(), concurrency=1, limits={"movetime": 5})
    env = {**os.environ, "PYTHONPATH": path}
    return tourney("run", config, "--max-games", 4, env=env, expect=expect), logged(config)


@pytest.mark.parametrize(
    ("function", "error"),
    [
        ("dataclasses.dataclass", "MemoryError"),
        ("gc.freeze", "ImportError('x.so: failed to map segment from shared object')"),
        ("threading.Thread.start", 'RuntimeError("can\'t start new thread")'),
        ("tourney.engines.process.reaper.Reaper.spawn", "OSError(errno.ENOMEM, 'no memory')"),
        ("tourney.engines.process.child.Process.data_received", "MemoryError"),
        ("pickle.dumps", "MemoryError"),
    ],
)
def test_its_games_are_played_again(tmp_path, function, error):
    done, games = run_failing(tmp_path, function, error, deaths=1, expect=3)
    assert "a worker process ran out of memory" in done.stderr
    assert len(games) == 4
    assert not {game["reason"] for game in games} & {"crash", "hang", "time"}


def test_repeated_deaths_stop_the_run_with_its_standings(tmp_path):
    done, games = run_failing(tmp_path, "dataclasses.dataclass", "MemoryError", 100, expect=1)
    assert "died 10 times" in done.stderr
    assert "0 games" in done.stdout
    assert not games

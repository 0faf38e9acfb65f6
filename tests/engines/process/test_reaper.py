import contextlib
import os
import subprocess
import sys

import psutil
import pytest

from tests.helpers import Background, wait_for
from tourney.engines.process.reaper import Reaper

# The engine's child leaves its session, and its parent is gone before anyone looks for it.
ENGINE = """
import subprocess, sys
sleep = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
print(subprocess.Popen(sleep, start_new_session=True).pid, file=open(sys.argv[1], "w"), flush=True)
"""
RUNNER = """
import sys
from tourney.engines.process.reaper import Reaper
reaper = Reaper()
reaper.spawn([sys.executable, "-S", "-c", *sys.argv[1:]], ".", {}).wait()
print(flush=True)
input()
reaper.close()
"""


@pytest.mark.parametrize("killed", [False, True])
def test_a_child_in_a_session_of_its_own_ends_with_the_run(tmp_path, killed):
    with Background(
        [sys.executable, "-c", RUNNER, ENGINE, tmp_path / "pid"], stdin=subprocess.PIPE
    ) as run:
        run.process.stdout.readline()
        assert psutil.Process(int((tmp_path / "pid").read_text())) in run.family()
        if killed:
            run.process.kill()
        else:
            print(file=run.process.stdin, flush=True)
        wait_for(lambda: not run.family())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no sessions of this kind")
def test_an_engine_leaves_our_group_but_not_our_session():
    """Ctrl-C goes to a group, and `nice` works only within a session."""
    with contextlib.closing(Reaper()) as reaper, reaper.spawn(["cat"], ".", {}) as child:
        assert (os.getpgid(child.pid), os.getsid(child.pid)) == (child.pid, os.getsid(0))

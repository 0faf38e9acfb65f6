"""The caller may fork at any moment of a run."""

import os
import sys

import pytest

from tests.helpers import MOCK, Background, ladder, logged, wait_for, write_config
from tourney.log.folder import is_running

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")]

START = """
import asyncio, multiprocessing, os, sys, threading, time, warnings
import tourney
warnings.simplefilter("ignore", DeprecationWarning)  # of a fork beside threads
config, children = sys.argv[1], []

def fork_a_sleeper():
    child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[999], daemon=True)
    child.start()
    children.append(child)
"""

KEEPS_FORKING = """
def keep_forking():
    while not done.wait(0.05):
        fork_a_sleeper()
        if len(children) > 20:
            children.pop(len(children) // 2).kill()

done, thread = threading.Event(), threading.Thread(target=keep_forking)
run = tourney.run  # imports it
thread.start()
first = run(config, max_games=6)
done.set()
thread.join()
print(first.games, run(config, max_games=12).games)
"""

CHILD_EXITS = """
def progress(ranking):
    if ranking.games and not children:
        children.append(os.fork())
        if not children[0]:
            {in_child}
        os.waitpid(children[0], 0)
        children.append(ranking.games)
    elif children and ranking.games > children[1] + 4:
        stop.set()

stop = threading.Event()
try:
    print({call}.state)
except tourney.TourneyError as error:
    print(error)
"""

OUTLIVED = """
def progress(ranking):
    if ranking.games and not children:
        fork_a_sleeper()
        print("forked", flush=True)

tourney.run(config, progress=progress, delta=1e-300)
"""


def caller(config, code):
    return Background([sys.executable, "-c", START + code, config])


def test_children_that_live_on_hold_up_neither_the_run_nor_the_next(tmp_path):
    with caller(write_config(tmp_path, ladder()), KEEPS_FORKING) as process:
        assert process.finish(0)[0].split() == ["6", "12"]


@pytest.mark.parametrize(
    ("call", "in_child"),
    [
        ("tourney.run({})", "sys.exit()"),
        ("tourney.run({})", "return"),
        ("asyncio.run(tourney.run_async({}))", "os._exit(0)"),  # asyncio allows no other exit
    ],
)
def test_a_childs_exit_leaves_the_run_alone(tmp_path, call, in_child):
    config = write_config(tmp_path, ladder())
    call = call.format("config, progress=progress, cancel=stop, delta=1e-300")
    with caller(config, CHILD_EXITS.format(call=call, in_child=in_child)) as process:
        out, err = process.finish(0)
    assert out.split()[-1] == "interrupted"
    assert ("goes on in its parent" in out) == (in_child == "return")
    assert "died" not in err
    assert not any("forfeit" in game for game in logged(config))


def test_a_child_that_outlives_a_killed_caller_keeps_no_engine_and_no_lock(tmp_path):
    with caller(write_config(tmp_path, ladder()), OUTLIVED) as process:
        assert process.process.stdout.readline() == "forked\n"
        process.process.kill()
        wait_for(lambda: len(process.family()) == 1, 30)
        assert MOCK not in process.family()[0].cmdline()
        assert not is_running(tmp_path / "logs" / "t")

"""A worker with one slot reads moves without its event loop, and must see the same game."""

import os
import sys

import pytest

from tests.helpers import NamedHost
from tourney import system
from tourney.engines.conditions import Conditions
from tourney.engines.limits import Limits
from tourney.engines.spec import EngineSpec
from tourney.games.registry import start_position
from tourney.games.rules import Opening, Reason, Rules
from tourney.play.job import Job

RULES = Rules("chess")
# It shuffles its knights until the position repeats. Its argument is the code that gives a move.
ENGINE = """
import os, sys, time
def say(text): os.write(1, text.encode())
for line in sys.stdin:
    words = line.split()
    if words[0] in ("uci", "isready"):
        say("uciok\\n" if words[0] == "uci" else "readyok\\n")
    elif words[0] == "position":
        ours, plies = words[1] == "startpos", len(words[3:])
        move = ["g1f3", "g8f6", "f3g1", "f6g8"][plies % 4] if ours else "g1h1"
    elif words[0] == "go":
        say("info depth 1 score cp 7\\n")
        exec(sys.argv[1] if ours else "say(f'bestmove {move}\\\\n')")
    elif words[0] == "quit":
        break
"""
PLAIN = r"say(f'bestmove {move}\n')"


def play(first, second=PLAIN, **conditions):
    specs = [
        EngineSpec(name, sys.executable, Limits(depth=1), args=("-S", "-c", ENGINE, code))
        for name, code in (("a", first), ("b", second))
    ]

    async def main():
        host = NamedHost(specs, Conditions(RULES, **conditions), alone=True)
        try:
            return await host.play(Job("a", "b", 0, Opening(start_position(RULES), (), 0)))
        finally:
            await host.close()

    return system.run(main())


@pytest.mark.parametrize(
    "code",
    [
        PLAIN,
        r"say(f'\x1b[0m bestmove\t{move} \r\n')",
        r"for piece in ('best', f'move {move[:2]}', f'{move[2:]}\n'): say(piece); time.sleep(0.01)",
        r"say('info string bestmove a1a1\nbestmoves x\n');" + PLAIN,
        r"sys.stderr.write('noise\n' * 50_000); sys.stderr.flush();" + PLAIN,
        r"say('x' * 700_000 + '\ninfo depth 1 score cp 7\n');" + PLAIN,
        r"os.close(2) if plies == 2 else time.sleep(0.03);" + PLAIN,
    ],
    ids=["plain", "untidy", "in pieces", "false answers", "stderr", "flood", "closed stderr"],
)
def test_every_way_to_answer_gives_the_same_game(code):
    outcome = play(code)
    assert (outcome.ending.reason, len(outcome.moves)) == (Reason.REPETITION, 8)
    assert [info.score for info in outcome.move_infos] == [7] * 8


def test_a_move_given_again_on_the_opponents_time_is_thrown_away(tmp_path):
    said = f"os.path.join({str(tmp_path)!r}, str(plies // 2))"
    twice = f"{PLAIN}; time.sleep(0.01); {PLAIN}; os.mkdir({said})"
    patient = f"while not os.path.exists({said}): time.sleep(0.001)\n{PLAIN}"
    assert play(twice, patient).ending.reason is Reason.REPETITION


@pytest.mark.parametrize(
    ("code", "reason"), [("os._exit(1)", Reason.CRASH), ("time.sleep(600)", Reason.HANG)]
)
@pytest.mark.slow
def test_a_fault_is_still_noticed(code, reason):
    assert play(code, move_timeout=0.5).ending.reason is reason


@pytest.mark.skipif(sys.platform != "linux", reason="a policy of Linux's")
def test_the_scheduling_policy_is_put_back():
    before = os.sched_getscheduler(0)
    play(PLAIN)
    assert os.sched_getscheduler(0) == before

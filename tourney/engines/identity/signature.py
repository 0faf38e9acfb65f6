"""How an engine behaves: its moves, scores and nodes in a few short searches.

A signature counts only if it comes twice: in one process that reads no file of its own writing,
or else in another that begins in a later second. Another one shows a change only if many processes
give it, so chance is no change.
"""

import asyncio
import contextlib
import math
import time

from tourney.engines.check.engine_check import ready_engine
from tourney.engines.check.trial import TrialRunner
from tourney.engines.limits import Limits
from tourney.engines.locate import short_digest
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import EngineStarter
from tourney.errors import StartError
from tourney.games.registry import game_type

_NODES, _DEPTH = 1000, 4
_WAIT = 2.0  # seconds for each search
_PLACES = (0, 3, -1)  # of the trial positions
# Processes that must all give the same other signature to show a change, and the least seconds
# between their starts. An engine that picks one of two ways to play does that 1 time in 512.
WITNESSES, _PAUSE = 8, 0.4


def short_limits(spec: EngineSpec) -> Limits:
    """The kinds that the check holds it to, or else both, since an engine may know only one."""
    own = spec.limits
    if own.nodes or own.depth:
        nodes, depth = own.nodes and min(own.nodes, _NODES), own.depth and min(own.depth, _DEPTH)
        return Limits(nodes=nodes, depth=depth)
    return Limits(depth=_DEPTH, nodes=None if spec.protocol == "xboard" else _NODES)


async def take(runner: TrialRunner) -> str | None:
    """Of a new process, as `QUESTIONS:ANSWERS`. None if it does not finish the searches."""
    later = game_type(runner.starter.conditions.rules).trial_positions.later
    limits = short_limits(runner.spec)
    questions, answers = [], []
    for position in (later[place] for place in _PLACES):
        trial = await runner.search(limits, _WAIT, position=position)
        if not trial.finished and runner.is_running:  # it was loading its network
            trial = await runner.search(limits, _WAIT, position=position)
        if not trial.finished:
            return None
        questions.append((position.start, position.moves, limits.nodes, limits.depth))
        answers.append((trial.move, trial.score, trial.nodes))
    return f"{short_digest(questions, 8)}:{short_digest(answers)}"


def contradicts(recorded: str | None, now: str | None) -> bool:
    """Whether the same searches gave other answers, which may yet be chance."""
    if not recorded or not now:
        return False
    return recorded != now and recorded.partition(":")[0] == now.partition(":")[0]


async def comes_again(
    starter: EngineStarter, spec: EngineSpec, signature: str | None, taken_at: float, times: int
) -> bool:
    """Whether so many new processes all give it. `taken_at` is by the wall clock."""
    next_start = math.floor(taken_at) + 1.01
    for _ in range(times):
        await asyncio.sleep(min(1, next_start - time.time()))
        next_start = time.time() + _PAUSE
        if await _of_new_process(starter, spec) != signature:
            return False
    return True


async def _of_new_process(starter: EngineStarter, spec: EngineSpec) -> str | None:
    try:
        with contextlib.closing(TrialRunner(starter, await ready_engine(starter, spec))) as runner:
            return await take(runner)
    except StartError:
        return None

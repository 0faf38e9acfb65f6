"""Finds the form in which an engine has to be told its clock, for the clock to reach it.

An engine that misreads a clock says nothing, so this goes by how long it thinks.
"""

import contextlib
from dataclasses import replace

from tourney.engines.check.limit_check import WATCH, shortened
from tourney.engines.check.trial import TrialRunner
from tourney.engines.limits import Clock, Limits, TimeControl
from tourney.engines.process.child import EngineFault
from tourney.engines.spec import EngineSpec
from tourney.games.registry import game_type, new_referee

_WHOLE = TimeControl(3, 1)
_NEARLY_WHOLE = replace(_WHOLE, increment=0.9)
_USES_INCREMENT = 0.45  # seconds, which no engine would take from that base time alone
_TOO_SHORT = 0.02  # seconds, below which times cannot be compared
_CLEAR = 3.5
_LONG = Limits(movetime=600)
_BEFORE_TOLD, _TO_OBEY = 0.1, 0.2  # seconds
_SHORT_MOVE = 0.4  # seconds
_OPPONENT_TIMES = 200  # how much more time the opponent is given


def has_fraction(spec: EngineSpec) -> bool:
    """The XBoard protocol does not say whether a time may have one."""
    limits = spec.limits
    seconds = limits.tc.increment if limits.tc else limits.movetime or 0
    return spec.protocol == "xboard" and seconds % 1 > 0


async def needs_whole_seconds(runner: TrialRunner) -> bool:
    if not has_fraction(runner.spec):
        return False
    if runner.spec.limits.tc:
        return await _drops_fraction_of_increment(runner)
    return await _moves_when_told(runner) or await _moves_when_told(runner)


async def reads_wrong_clock(runner: TrialRunner) -> bool:
    """Whether it runs out of time, as either side, when the opponent has a far longer clock.

    For an engine that keeps its limit with equal clocks. XBoard does not name clocks by side.
    """
    own = shortened(runner.spec.limits, _SHORT_MOVE)
    if not own.tc or own.nodes or own.depth or runner.spec.protocol == "xboard":
        return False
    long = replace(own.tc, base=_OPPONENT_TIMES * (own.tc.base + own.tc.increment))

    async def is_late(other_side: bool) -> bool:
        return (await runner.search(own, 0.2, replace(own, tc=long), other_side)).late

    for other_side in (False, True):
        if await is_late(other_side) and await is_late(other_side):
            return True
    return False


async def _drops_fraction_of_increment(runner: TrialRunner) -> bool:
    """Whether it thinks over twice as long with an increment of 1 as with one of 0.9.

    A search's length varies severalfold, so positions are tried until the answer is clear.
    """
    evidence = 1.0  # the product of each position's ratio, over 2
    for position in game_type(runner.starter.conditions.rules).trial_positions.later:
        nearly = await runner.search(Limits(tc=_NEARLY_WHOLE), WATCH, position=position)
        whole = nearly
        if nearly.seconds < _USES_INCREMENT:
            whole = await runner.search(Limits(tc=_WHOLE), WATCH, position=position)
        evidence *= max(whole.seconds, _TOO_SHORT) / max(nearly.seconds, _TOO_SHORT) / 2
        if not 1 / _CLEAR < evidence < _CLEAR:
            break
    return evidence > 1


async def _moves_when_told(runner: TrialRunner) -> bool:
    """In a search so long that it cannot end by itself just then."""
    opening = game_type(runner.starter.conditions.rules).test_opening
    side = new_referee(runner.starter.conditions.rules, opening.start).turn
    engine = await runner.new_game()
    try:
        await engine.search((), side, [Clock(_LONG, increment_first=False)] * 2, _BEFORE_TOLD)
        return False
    except EngineFault:
        with contextlib.suppress(EngineFault):
            await engine.stop(_TO_OBEY)
            return True
        return False
    finally:
        runner.close()

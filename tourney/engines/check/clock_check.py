"""Compares the time that an engine uses with the time that it is given.

An engine can keep its limit and still be measured unfairly: it may leave most of its time unused.
Each finding needs several searches, since one may be chance.
"""

import math
from dataclasses import dataclass, replace
from statistics import fmean

from tourney.engines.check.limit_check import WATCH, per_move_limits
from tourney.engines.check.limit_form import has_fraction
from tourney.engines.check.trial import Trial, TrialRunner
from tourney.engines.limits import Limits, TimeControl, WholeSecondLimits
from tourney.games.registry import game_type

_LONGEST_PER_MOVE = 3  # seconds
_LITTLE = 1 / 3  # of a time for each move
_FAR_MORE = 5  # times that share
_POSITIONS = 4
_LONG_CLOCK = TimeControl(30)
_INSTANT = 0.1  # seconds
_CLEARLY_THINKS = 0.3  # seconds, more than a busy machine delays an answer
_LOOK_FOR_DELAY = "Look for an option that sets a delay, an overhead or a depth"


@dataclass(frozen=True)
class ClockFinding:
    text: str  # begins with a verb
    refuses: bool = False  # its limit does not reach it, and the text names one that does


async def clock_finding(runner: TrialRunner, first: Trial) -> ClockFinding | None:
    """`first` is the search in which it kept its limit."""
    limits = runner.spec.limits
    if not limits.timed or limits.nodes or limits.depth or not first.finished:
        return None
    if limits.per_move:
        return await _lost_fraction(runner) or await _unused_time_per_move(runner, first)
    warning = await _clock_spent_at_once(runner, first) or await _unused_clock(runner, first)
    return ClockFinding(warning) if warning else None


async def _lost_fraction(runner: TrialRunner) -> ClockFinding | None:
    """For an XBoard engine that can be told a fraction only as a time control of one move."""
    own, given = runner.spec.limits, runner.spec.limits.per_move
    if not has_fraction(runner.spec) or isinstance(own, WholeSecondLimits):
        return None
    seconds = min(given, 0.5)
    used = await _mean_time(runner, seconds)
    if used >= _LITTLE * seconds:
        return None
    whole = await _mean_time(runner, _LONGEST_PER_MOVE)
    if whole < 2 * used + _INSTANT / 2:  # it is about as quick at any limit
        return None
    works = f"movetime = {math.ceil(given)} or tc" if whole >= _LITTLE * _LONGEST_PER_MOVE else "tc"
    text = _unused((used, per_move_limits(own, seconds)))
    return ClockFinding(f"{text}. It cannot be told a fraction, so give it {works}", refuses=True)


async def _unused_time_per_move(runner: TrialRunner, first: Trial) -> ClockFinding | None:
    """An engine that is as quick at any limit loses nothing by this one, so it is not refused."""
    own, given = runner.spec.limits, runner.spec.limits.per_move
    if first.seconds >= _LITTLE * first.limits.per_move:
        return None
    seconds = min(given, _LONGEST_PER_MOVE)
    used = await _mean_time(runner, seconds)
    if used >= _LITTLE * seconds:
        return None
    text = _unused((used, per_move_limits(own, seconds)))
    if own.tc:
        return ClockFinding(f"{text}. {_LOOK_FOR_DELAY}")
    most = used
    for longer in sorted({math.ceil(seconds), math.ceil(seconds) + 2} - {seconds}):
        most = await _mean_time(runner, longer)
        if most >= _LITTLE * longer:
            works = per_move_limits(own, longer)
            if longer <= given or most / longer < _FAR_MORE * used / seconds:
                return None
            advice = f"Give it {works}, or look for an option that sets a delay or an overhead"
            return ClockFinding(f"{text}. {advice}", refuses=True)
    if most < _INSTANT and await _thinks_on_a_clock(runner):
        return ClockFinding(f"{text}. It does use a clock, so give it tc", refuses=True)
    return ClockFinding(f"{text}. {_LOOK_FOR_DELAY}")


async def _mean_time(runner: TrialRunner, seconds: float) -> float:
    """At this time for each move. The searches end once the mean cannot be little."""
    limits = per_move_limits(runner.spec.limits, seconds)
    later = game_type(runner.starter.conditions.rules).trial_positions.later
    times: list[float] = []
    for position in later[:_POSITIONS]:
        times.append((await runner.search(limits, WATCH, position=position)).seconds)
        if sum(times) >= _LITTLE * seconds * _POSITIONS:
            break
    return fmean(times)


async def _thinks_on_a_clock(runner: TrialRunner) -> bool:
    for _ in range(2):
        trial = await runner.search(Limits(tc=_LONG_CLOCK), WATCH)
        if trial.seconds < _CLEARLY_THINKS:
            return False
    return True


async def _clock_spent_at_once(runner: TrialRunner, first: Trial) -> str | None:
    control = runner.spec.limits.tc
    assert control
    if 0 < control.moves < 10 or control.base < 10 * control.increment:
        return None
    half = control.base / 2 + control.increment
    if first.seconds <= half or (await runner.search(first.limits, WATCH)).seconds <= half:
        return None
    return (
        f"spends most of its clock on one move: {first.seconds:.2f} s at tc = {control}. "
        "Look for an option that sets a minimum thinking time"
    )


async def _unused_clock(runner: TrialRunner, first: Trial) -> str | None:
    def too_quick(trial: Trial) -> bool:
        assert trial.limits.tc
        whole_game = replace(trial.limits, tc=replace(trial.limits.tc, moves=0))
        return trial.seconds < whole_game.seconds_per_move / 10

    if not too_quick(first):
        return None
    longer = replace(first.limits, tc=_LONG_CLOCK)
    second = await runner.search(longer, WATCH)
    if not too_quick(second):
        return None
    return f"{_unused((first.seconds, first.limits), (second.seconds, longer))}. {_LOOK_FOR_DELAY}"


def _unused(*searches: tuple[float, Limits]) -> str:
    used = " and ".join(f"{seconds:.2f} s at {limits}" for seconds, limits in searches)
    return f"does not use the time it is given: it thought for {used}"

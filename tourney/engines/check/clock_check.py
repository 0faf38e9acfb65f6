"""Compares the time that an engine uses with the time that it is given.

An engine can keep its limit and still be measured unfairly: it may leave most of its time unused,
or plan from the wrong clock. Each finding needs two searches, since one may be chance.
"""

from dataclasses import replace

from tourney.engines.check.limit_check import WATCH
from tourney.engines.check.trial import Trial, TrialRunner
from tourney.engines.limits import Limits, TimeControl

_MOVES_LEFT = 40  # for the share of a clock that one move may be expected to take
_LONGEST_PER_MOVE = 3.0  # seconds
_LONG_CLOCK = TimeControl(30)
_OPPONENT_TIMES = 200  # how much more time the opponent is given
_LOOK_FOR_DELAY = "Look for an option that sets a delay, an overhead or a depth"


async def clock_warning(runner: TrialRunner) -> str | None:
    """For an engine that has just passed `limit_objection`. The text begins with a verb."""
    limits, first = runner.spec.limits, runner.trials[-1]
    if not limits.timed or limits.nodes or limits.depth or not first.finished:
        return None
    if limits.tc and (warning := await _wrong_clock(runner, first)):
        return warning
    if _per_move(limits):
        return await _unused_time_per_move(runner, first)
    return await _clock_spent_at_once(runner, first) or await _unused_clock(runner, first)


def _per_move(limits: Limits) -> float:
    return limits.byoyomi or limits.movetime or 0.0


async def _unused_time_per_move(runner: TrialRunner, first: Trial) -> str | None:
    if first.seconds >= 0.7 * _per_move(first.limits):
        return None
    limits = runner.spec.limits
    longer = min(max(1.0, _per_move(limits)), _LONGEST_PER_MOVE)
    byoyomi, movetime = (time and longer for time in (limits.byoyomi, limits.movetime))
    per_move = replace(limits, tc=None, byoyomi=byoyomi, movetime=movetime)
    second = await runner.search(per_move, WATCH)
    if second.seconds >= longer / 3:
        # A fixed delay matters only if the config's own time is that short.
        if _per_move(limits) >= 1 or first.seconds >= _per_move(limits) / 3:
            return None
        second = await runner.search(first.limits, WATCH)
        if second.seconds >= _per_move(limits) / 3:
            return None
    if runner.spec.protocol == "xboard":
        return _unused(first, second, advice="Many XBoard engines do better with tc or depth")
    return _unused(first, second)


async def _wrong_clock(runner: TrialRunner, first: Trial) -> str | None:
    own = first.limits
    assert own.tc
    long = replace(own.tc, base=_OPPONENT_TIMES * (own.tc.base + own.tc.increment))
    for other_side in (False, True):
        for _ in range(2):
            trial = await runner.search(own, 0.2, replace(own, tc=long), other_side)
            if not trial.late:
                break
        else:
            return (
                f"seems to read the opponent's clock as its own: with {own.tc.base:g} s against "
                f"the opponent's {long.base:g} s it ran out of time, and with equal clocks it "
                f"thought for {first.seconds:.2f} s. It will lose games on time; give it "
                "only a time for each move, nodes or depth"
            )
    return None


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
        control = trial.limits.tc
        assert control
        return trial.seconds < (control.base / _MOVES_LEFT + control.increment) / 5

    if not too_quick(first):
        return None
    longer = replace(first.limits, tc=_LONG_CLOCK)
    second = await runner.search(longer, WATCH)
    return _unused(first, second) if too_quick(second) else None


def _unused(*trials: Trial, advice: str = _LOOK_FOR_DELAY) -> str:
    used = " and ".join(f"{trial.seconds:.2f} s at {trial.limits}" for trial in trials)
    return f"does not use the time it is given: it thought for {used}. {advice}"

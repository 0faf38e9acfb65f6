"""Shows, within seconds, whether an engine keeps its limit."""

from collections.abc import Iterator
from dataclasses import replace

from tourney.engines.check.trial import Trial, TrialRunner
from tourney.engines.limits import Limits

WATCH = 2.0  # seconds spent watching a search that may rightly be long
SHORT_SEARCH_WAIT = 4.0  # seconds allowed for a search that should be instant
_NO_MOVE = "it searches on and gives no move"
_MANY_NODES = 20_000  # far more than depth 1 needs


def shortened(limits: Limits, seconds: float = 1.0) -> Limits:
    """The same kind of clock, but one on which a move takes about `seconds` at most."""
    tc = limits.tc and replace(
        limits.tc,
        base=min(limits.tc.base, seconds if limits.byoyomi else 3 * seconds),
        increment=min(limits.tc.increment, seconds / 2),
    )
    byoyomi, movetime = (time and min(time, seconds) for time in (limits.byoyomi, limits.movetime))
    return replace(limits, tc=tc, byoyomi=byoyomi, movetime=movetime)


def per_move_limits(limits: Limits, seconds: float) -> Limits:
    """With this as their `byoyomi` or `movetime`, and no other clock."""
    byoyomi, movetime = (time and seconds for time in (limits.byoyomi, limits.movetime))
    return replace(limits, tc=None, byoyomi=byoyomi, movetime=movetime)


async def limit_objection(runner: TrialRunner) -> str | None:
    limits = shortened(runner.spec.limits)
    trial = await runner.search(limits, WATCH)
    if trial.crash or trial.late:  # once may be bad luck; twice, and every game would be lost
        trial = await runner.search(limits, WATCH)
    if trial.crash:
        return f"fails in a search at {runner.spec.limits}: {trial.crash}"
    fault = _overrun(trial) or _lateness(trial) or _shortfall(trial)
    if fault:
        return _objection(runner, trial, fault)
    if not trial.finished:
        trial = await runner.search(smallest(limits), SHORT_SEARCH_WAIT)
        if not trial.finished:
            return _objection(runner, trial, trial.crash or _NO_MOVE)
    for revealing in _revealing(limits):
        trial = await runner.search(revealing, WATCH / 2)
        fault = _overrun(trial) or _shortfall(trial)
        if fault:
            return _objection(runner, trial, fault)
    return None


async def objection_in_a_run(runner: TrialRunner) -> str | None:
    """Like `limit_objection`, but an engine that now gives no legal move fails too."""
    if not runner.spec.limits.timed:  # spares an engine with long, silent searches its warm-up
        trial = await runner.search(smallest(runner.spec.limits), SHORT_SEARCH_WAIT)
        if not (trial.finished or trial.crash or runner.is_running):
            return _objection(runner, trial, _NO_MOVE)
    objection = await limit_objection(runner)
    if objection or not any(trial.bad_answer for trial in runner.trials):
        return objection
    # With fewer nodes than its own, a working engine may have no move yet.
    limits = shortened(runner.spec.limits)
    trial = await runner.search(replace(limits, depth=limits.depth and 1), WATCH)
    return trial.bad_answer and f"answers {trial.bad_answer!r}, which is no legal move"


async def answers(runner: TrialRunner) -> bool:
    """Whether the engine gives a legal move in a very short search of the config's kind."""
    limits = smallest(shortened(runner.spec.limits, 0.01))
    return (await runner.search(limits, SHORT_SEARCH_WAIT)).move is not None


def smallest(limits: Limits) -> Limits:
    return replace(limits, nodes=limits.nodes and 10, depth=limits.depth and 1)


def _revealing(limits: Limits) -> Iterator[Limits]:
    """Limits under which a fault shows that `limits` would hide."""
    if limits.nodes and (limits.depth or limits.timed):
        yield replace(limits, nodes=min(limits.nodes, 1000), depth=limits.depth and 60)
    elif limits.nodes and limits.nodes < _MANY_NODES // 10:
        yield replace(limits, nodes=_MANY_NODES)
    if limits.depth and (limits.nodes or limits.timed):
        yield replace(limits, nodes=limits.nodes and 10**9, depth=min(limits.depth, 2))


def _overrun(trial: Trial) -> str | None:
    limits = trial.limits
    if limits.nodes and (trial.nodes or 0) > 4 * limits.nodes + _MANY_NODES:
        return f"it searched {trial.nodes:,} nodes"
    if limits.depth and (trial.depth or 0) > limits.depth + 2:
        return f"it searched to depth {trial.depth}"
    return None


def _lateness(trial: Trial) -> str | None:
    if not trial.late:
        return None
    if not trial.finished:
        return f"it gave no move in {trial.seconds:.2f} s where it had {trial.allowed:.2f} s"
    return (
        f"it took {trial.seconds:.3f} s where it had {trial.allowed:.3f} s; "
        "a larger time_margin in its limits would allow more"
    )


def _shortfall(trial: Trial) -> str | None:
    """Only a search with one limit can be said to stop short of it."""
    limits = trial.limits
    if not trial.finished or limits.timed or (limits.nodes and limits.depth):
        return None
    asked = limits.nodes or 0
    if asked >= _MANY_NODES // 10 and trial.nodes is not None and trial.nodes < asked // 20:
        return f"it stopped at {trial.nodes:,} nodes (depth {trial.depth})"
    if limits.depth and trial.depth is not None and trial.depth < limits.depth // 4:
        return f"it stopped at depth {trial.depth}"
    return None


def _objection(runner: TrialRunner, trial: Trial, fault: str) -> str:
    given = "" if trial.limits == runner.spec.limits else f"tried at {trial.limits}, "
    return f"does not keep the limit {runner.spec.limits}: {given}{fault}"

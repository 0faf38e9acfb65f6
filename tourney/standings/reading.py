"""The standings of a log folder, during a run or after it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tourney.errors import InputError
from tourney.log.folder import is_running
from tourney.log.reading import no_log, read_log
from tourney.log.state import LogState
from tourney.ranking.goal import State
from tourney.standings.builder import StandingsBuilder
from tourney.standings.conclusion import restate, with_final_state
from tourney.standings.kinds import Ranked, Tested


def read_standings(
    folder: Path, margin: float | None = None, top: int | None = None
) -> Ranked | Tested:
    """With a `margin` or `top`, for that goal instead of the run's."""
    running = is_running(folder)
    log = read_log(folder)
    if not log.session:
        raise no_log(folder)
    if margin is None and top is None:
        return replace(current_standings(log, running), folder=folder)
    return replace(_for_another_goal(log, running, margin, top), folder=folder)


def current_standings(
    log: LogState, running: bool, builder_at_hand: Callable[[], StandingsBuilder] | None = None
) -> Ranked | Tested:
    """As the latest run ended, or as the log now stands."""
    if log.end and log.end.games == log.totals.games and not running:
        return restate(log, log.end)
    builder = builder_at_hand() if builder_at_hand else StandingsBuilder(log)
    state, conclusion = State.RUNNING if running else State.INTERRUPTED, builder.conclusion()
    return builder.standings(state, conclusion).with_forecast(conclusion)


def _for_another_goal(
    log: LogState, running: bool, margin: float | None, top: int | None
) -> Ranked | Tested:
    """The guarantee covers all margins and all places at once, so they may be chosen afterwards."""
    assert log.session
    if log.session.settings.method.sprt:
        raise InputError("--margin and --top ask about a ranking, and this log is of an SPRT")
    asked: dict[str, float] = {} if margin is None else {"margin": margin}
    if top is not None:
        asked |= {"top": top}
    goal = {"precision": None, "agreement": 1.0, **asked}
    if top is None:
        goal["agreement"] = log.session.ranking.agreement
    session = log.session.with_goal(**goal)
    session = session.model_copy(update={"flags": session.flags | asked})
    builder = StandingsBuilder(log, session=session)
    standings = with_final_state(builder, finished=False)
    if standings.state is State.BUDGET and (running or not log.end):
        standings = replace(standings, state=State.RUNNING if running else State.INTERRUPTED)
    return standings.with_forecast(builder.conclusion())

"""The standings at the end of a run, and the record of their claims."""

from collections.abc import Mapping
from dataclasses import replace

from tourney.log.records import End
from tourney.log.state import LogState
from tourney.ranking.goal import Pair
from tourney.standings.builder import StandingsBuilder
from tourney.standings.flaws import Flaws, Unreliable, flaws_of
from tourney.standings.table import GOAL_MET, Standings, State, final_state


def conclude(log: LogState, read: Mapping[Pair, int] | None, interrupted: bool) -> Standings:
    """The standings as a run ends. `read` is what its sorter read, if that has finished."""
    builder = StandingsBuilder(log, read)
    return builder.with_forecast(_ended(builder, read is not None, interrupted))


def _ended(builder: StandingsBuilder, finished: bool, interrupted: bool) -> Standings:
    standings = builder.standings(State.INTERRUPTED)
    return standings if interrupted else with_final_state(builder, standings, finished)


def with_final_state(builder: StandingsBuilder, standings: Standings, finished: bool) -> Standings:
    state = _state(builder, standings, finished)
    unreliable = None
    if state in GOAL_MET and standings.absent:
        unreliable = Unreliable(Flaws())
    elif state is State.BUDGET:
        unreliable = _unreliable(builder, standings, finished)
    if unreliable:
        return replace(standings, state=State.UNRELIABLE, unreliable=unreliable)
    return replace(standings, state=state)


def _state(builder: StandingsBuilder, standings: Standings, finished: bool) -> State:
    assert standings.proof
    precise = None if builder.goal.precision is None else builder.is_precise()
    return final_state(standings.proof.summary, standings.sprt, finished, precise)


def _unreliable(
    builder: StandingsBuilder, standings: Standings, finished: bool
) -> Unreliable | None:
    """For a goal that is not met."""
    as_scored = builder.as_scored()
    if not as_scored:
        return None
    in_the_way = builder.obstacles()
    if in_the_way:
        played = builder.log.streams.keys() >= set(in_the_way)
        flaws = flaws_of(builder.log, in_the_way) if played else standings.flaws
        return Unreliable(flaws, out_of_reach=True)
    if _state(as_scored, as_scored.standings(State.BUDGET), finished) in GOAL_MET:
        return Unreliable(standings.flaws)
    return None


def end_of(standings: Standings, read: Mapping[Pair, int] | None) -> End:
    assert standings.proof
    return End(
        state=standings.state,
        games=standings.games,
        order=[row.name for row in standings.rows],
        ranks=[(row.rank_best, row.rank_worst) for row in standings.rows],
        settled_pairs=standings.proof.summary.settled_pairs,
        certified_margin=standings.certified_margin,
        decision=standings.decision,
        read=None if read is None else [(i, j, n) for (i, j), n in sorted(read.items()) if n],
    )


def restate(log: LogState, end: End) -> Standings:
    """The standings at the end of a run, computed afresh from its games by today's rules."""
    standings = conclude(log, _read(end), end.state == State.INTERRUPTED)
    if not (standings.unreliable and end.state in GOAL_MET):
        return standings
    # An earlier version took flawed games as evidence. Those played ahead may make up for them.
    standings = conclude(log, None, interrupted=False)
    unreliable = standings.unreliable and replace(standings.unreliable, withdrawn=True)
    return replace(standings, unreliable=unreliable)


def recomputed(log: LogState, end: End) -> End:
    """The claims that the run should have closed with, by the rules that it had."""
    assert log.session
    builder = StandingsBuilder(log, _read(end), as_scored=log.session.format < 3)
    return end_of(_ended(builder, end.read is not None, end.state == State.INTERRUPTED), None)


def _read(end: End) -> dict[Pair, int] | None:
    return None if end.read is None else {(i, j): rounds for i, j, rounds in end.read}

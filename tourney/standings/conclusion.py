"""The standings at the end of a run, and the record of their claims."""

from collections.abc import Mapping
from dataclasses import replace

from tourney.log.records import End
from tourney.log.state import LogState
from tourney.ranking.goal import Pair
from tourney.standings.builder import StandingsBuilder
from tourney.standings.table import Standings, State, final_state


def conclude(
    log: LogState, read: Mapping[Pair, int] | None, interrupted: bool, forecast: bool = True
) -> Standings:
    """The standings as a run ends. `read` is what its sorter read, if that has finished."""
    builder = StandingsBuilder(log, read)
    standings = builder.standings(State.INTERRUPTED)
    if not interrupted:
        standings = with_final_state(builder, standings, read is not None)
    return builder.with_forecast(standings) if forecast else standings


def with_final_state(builder: StandingsBuilder, standings: Standings, finished: bool) -> Standings:
    assert standings.proof
    precise = None if builder.goal.precision is None else builder.is_precise()
    state = final_state(standings.proof.summary, standings.sprt, finished, precise)
    return replace(standings, state=state)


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


def restate(log: LogState, end: End, forecast: bool = True) -> Standings:
    """The standings at the end of a run, computed afresh from its games."""
    read = None if end.read is None else {(i, j): rounds for i, j, rounds in end.read}
    return conclude(log, read, end.state == State.INTERRUPTED, forecast)

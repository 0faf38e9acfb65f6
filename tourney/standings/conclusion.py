"""The standings at the end of a run, and the record of their claims."""

from collections.abc import Mapping
from dataclasses import replace

from tourney.log.records import End
from tourney.log.state import LogState
from tourney.log.streams import pairing_of
from tourney.ranking.goal import GOAL_MET, Pair, State
from tourney.standings.builder import StandingsBuilder
from tourney.standings.flaws import Flaws, Unreliable, flaws_of
from tourney.standings.kinds import JudgedStandings


def conclude(log: LogState, read: Mapping[Pair, int] | None, interrupted: bool) -> JudgedStandings:
    """The standings as a run ends. `read` is what its sorter read, if that has finished."""
    builder = StandingsBuilder(log, read)
    return _ended(builder, read is not None, interrupted).with_forecast(builder.conclusion())


def _ended(builder: StandingsBuilder, finished: bool, interrupted: bool) -> JudgedStandings:
    """A run that goes on past its goal may be stopped at any time after that."""
    if interrupted and not builder.session.keep_going:
        return builder.standings(State.INTERRUPTED)
    standings = with_final_state(builder, finished)
    if interrupted and standings.state not in GOAL_MET:
        return builder.standings(State.INTERRUPTED)
    return standings


def with_final_state(builder: StandingsBuilder, finished: bool) -> JudgedStandings:
    conclusion = builder.conclusion(finished)
    standings = builder.standings(conclusion.state, conclusion)
    if standings.state in GOAL_MET and standings.absent:
        return replace(standings, state=State.UNRELIABLE, unreliable=Unreliable(Flaws()))
    if standings.state is not State.UNRELIABLE:
        return standings
    names, log = builder.names, builder.log
    in_the_way = {pairing_of(names[i], names[j]) for i, j in conclusion.obstacles}
    have_played = in_the_way and in_the_way <= log.streams.keys()
    flaws = flaws_of(log, sorted(in_the_way)) if have_played else standings.flaws
    return replace(standings, unreliable=Unreliable(flaws, out_of_reach=bool(in_the_way)))


def end_of(standings: JudgedStandings, read: Mapping[Pair, int] | None) -> End:
    summary = standings.summary
    return End(
        state=standings.state,
        games=standings.games,
        order=[standings.names[i] for i in summary.order],
        ranks=[(int(summary.rank_best[i]), int(summary.rank_worst[i])) for i in summary.order],
        settled_pairs=summary.settled_pairs,
        **standings.claims(),
        read=None if read is None else [(i, j, n) for (i, j), n in sorted(read.items()) if n],
    )


def restate(log: LogState, end: End) -> JudgedStandings:
    """The standings at the end of a run, computed afresh from its games by today's rules."""
    standings = conclude(log, _read(end), end.state == State.INTERRUPTED)
    if not (standings.unreliable and end.state in GOAL_MET):
        return standings
    # The run took flawed games as evidence. Those played ahead may make up for them.
    standings = conclude(log, None, interrupted=False)
    unreliable = standings.unreliable and replace(standings.unreliable, withdrawn=True)
    return replace(standings, unreliable=unreliable)


def recomputed(log: LogState, end: End, as_scored: bool) -> JudgedStandings:
    """The standings that the run should have closed with."""
    builder = StandingsBuilder(log, _read(end), as_scored=as_scored)
    return _ended(builder, end.read is not None, end.state == State.INTERRUPTED)


def _read(end: End) -> dict[Pair, int] | None:
    return None if end.read is None else {(i, j): rounds for i, j, rounds in end.read}

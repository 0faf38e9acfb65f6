"""Turns a log's state into the numbered streams that sorters read, and into standings."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from tourney.errors import InputError
from tourney.log.folder import is_running
from tourney.log.reading import no_log, read_log
from tourney.log.records import End, Session
from tourney.log.state import LogState
from tourney.log.totals import Pairing
from tourney.ranking.batch import Batch
from tourney.ranking.certificate import Certificate
from tourney.ranking.forecast.games import games_needed
from tourney.ranking.goal import Pair, pair_of
from tourney.ranking.sorters.precision import Precision
from tourney.standings.easier_goals import EasierGoal, cheaper_goals, games_to_goal
from tourney.standings.table import (
    GOAL_MET,
    Proof,
    Standings,
    State,
    final_state,
    forfeits_among,
    tabulate,
)


class StandingsBuilder:
    """The engines of the log's latest session, numbered in the config's order.

    Those that have left are numbered after them. They still count in the union bound, or dropping
    an engine after the fact would lower the bar.
    """

    def __init__(
        self, log: LogState, only: Mapping[Pair, int] | None = None, session: Session | None = None
    ) -> None:
        """With `only`, the certificate stands on just so many rounds of each stream.

        `session` is the latest one with another goal.
        """
        session = session or log.session
        assert session
        self.log, self.session = log, session
        self.names = tuple(session.engines)
        self.all_names = (*self.names, *sorted(log.players.difference(self.names)))
        self.method = session.settings.method
        self.goal = replace(session.settings.goal, field=len(self.all_names))
        anchor = session.ratings.anchor
        self.anchor = None if anchor is None else self.names.index(anchor)
        self.streams: dict[Pair, bytearray] = {}
        # Under the Elo model, an engine that has left is still a common opponent.
        self._counted = self.all_names if self.goal.assume == "elo" else self.names
        self._index = {name: i for i, name in enumerate(self._counted)}
        self._batches: list[Batch] = []
        self._certificate = Certificate(len(self.names), self.goal)
        self.refresh(log.streams)
        if only is not None:
            for pair in self._ranked_pairs():
                del self.streams[pair][only.get(pair, 0) :]

    def pair(self, names: Pairing) -> Pair | None:
        one, other = self._index.get(names[0]), self._index.get(names[1])
        return None if one is None or other is None else pair_of(one, other)

    def refresh(self, pairings: Iterable[Pairing]) -> None:
        """Takes in what the log has gained on these pairings."""
        for pair in filter(None, map(self.pair, pairings)):
            stream = self.streams.setdefault(pair, bytearray())
            stream += self.log.results(self._counted[pair[0]], self._counted[pair[1]], len(stream))

    def head_start(self) -> dict[Pair, int]:
        rounds = ((self.pair(names), count) for names, count in self.log.head_start.items())
        return {pair: n for pair, n in rounds if n and pair and pair[1] < len(self.names)}

    def begun(self) -> dict[Pair, int]:
        streams = self.log.streams.items()
        return {pair: stream.begun for names, stream in streams if (pair := self.pair(names))}

    def batches(self) -> list[Batch]:
        if self.goal.assume == "elo":
            new = self.log.batches[len(self._batches) :]
            self._batches += [logged.batch(self._index) for logged in new]
        return self._batches

    def certificate(self) -> Certificate:
        self._certificate.update(self.streams, self.batches())
        return self._certificate

    def is_precise(self) -> bool:
        target = self.goal.precision
        return target is not None and Precision(target, self.anchor).finished(self.certificate())

    def with_forecast(self, standings: Standings) -> Standings:
        """Adds how far the goal still is. It is too slow to do for every frame of a live view."""
        if standings.state in GOAL_MET:
            return replace(standings, games_needed=0)
        certificate = self.certificate()
        games = games_needed(certificate, self.session.settings, self.anchor)
        if games == 0:  # a fixed schedule is complete
            games = games_to_goal(certificate, self.goal, self.anchor)
        easier: tuple[EasierGoal, ...] = ()
        if standings.state is not State.RUNNING and not self.method.sprt:
            easier = cheaper_goals(certificate, self.anchor, games)
            if self.session.keeps_colours:  # a side's advantage would break the Elo model
                easier = tuple(goal for goal in easier if goal.setting != "assume")
        needed = None if games is None else math.ceil(games)
        return replace(standings, games_needed=needed, easier_goals=easier)

    def _ranked_pairs(self) -> list[Pair]:
        return [pair for pair in self.streams if pair[1] < len(self.names)]

    def _all_rounds(self) -> dict[Pair, list[int]]:
        """For the ratings, which also use the rounds that the certificate leaves out."""
        rounds = {}
        for names, stream in self.log.streams.items():
            if (pair := self.pair(names)) and pair[1] < len(self.names):
                counts = stream.round_counts()
                rounds[pair] = counts if self.names[pair[0]] == names[0] else counts[::-1]
        return rounds

    def standings(self, state: State) -> Standings:
        log, session, certificate = self.log, self.session, self.certificate()
        summary = certificate.summary() if session.format > 1 else certificate.summary_version_1()
        streams = {p: bytes(self.streams[p]) for p in self._ranked_pairs() if self.streams[p]}
        rows, scores, ratings = tabulate(
            log.totals, self.names, session.ratings.settings(), summary, self._all_rounds()
        )
        sprt = test.decide(streams.get((0, 1), b"")) if (test := self.method.sprt) else None
        return Standings(
            state=state,
            title=session.title,
            games=log.totals.games,
            names=self.names,
            rows=rows,
            scores=scores,
            ratings=ratings,
            anchor=session.ratings.anchor,
            endings=dict(log.totals.endings),
            session=session,
            proof=Proof(summary, certificate.threshold, streams),
            sprt=sprt,
            sprt_score=log.match_score(self.names[0], self.names[1], sprt.rounds) if sprt else None,
            workers=copy.deepcopy(dict(log.workers)),
            recent_forfeits=tuple(
                game
                for game in log.recent_forfeits
                if game["first"] in session.engines and game["second"] in session.engines
            ),
            forfeits=forfeits_among(log.totals, self.names),
            searches={name: replace(each) for name, each in log.searches.engines.items()},
            runs=tuple(replace(run, forfeits=+run.forfeits) for run in log.runs),
            voids=tuple(log.voids),
            identical_games=log.identical_games,
            game_seconds=log.seconds / log.totals.games if log.totals.games else None,
            logged_warnings=tuple(log.warnings),
        )


def conclude(
    log: LogState, read: Mapping[Pair, int] | None, interrupted: bool, forecast: bool = True
) -> Standings:
    """The standings as a run ends. `read` is what its sorter read, if that has finished."""
    builder = StandingsBuilder(log, read)
    standings = builder.standings(State.INTERRUPTED)
    if not interrupted:
        standings = _with_final_state(builder, standings, read is not None)
    return builder.with_forecast(standings) if forecast else standings


def _with_final_state(builder: StandingsBuilder, standings: Standings, finished: bool) -> Standings:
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


def read_standings(folder: Path, margin: float | None = None, top: int | None = None) -> Standings:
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
) -> Standings:
    """As the latest run ended, or as the log now stands."""
    if log.end and log.end.games == log.totals.games and not running:
        return restate(log, log.end)
    builder = builder_at_hand() if builder_at_hand else StandingsBuilder(log)
    return builder.with_forecast(builder.standings(State.RUNNING if running else State.INTERRUPTED))


def _for_another_goal(
    log: LogState, running: bool, margin: float | None, top: int | None
) -> Standings:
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
    standings = _with_final_state(builder, builder.standings(State.BUDGET), finished=False)
    if standings.state is State.BUDGET and (running or not log.end):
        standings = replace(standings, state=State.RUNNING if running else State.INTERRUPTED)
    return builder.with_forecast(replace(standings, another_goal=True))

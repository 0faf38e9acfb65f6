"""Turns a log's state into the numbered streams that sorters read, and into standings."""

import copy
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

from tourney.log.session import Session
from tourney.log.state import LogState
from tourney.log.streams import pairing_of
from tourney.log.totals import Pairing
from tourney.ranking.batch import Batch
from tourney.ranking.certificate import Certificate
from tourney.ranking.forecast.games import games_needed
from tourney.ranking.goal import Pair, pair_of
from tourney.ranking.obstacles import obstacles
from tourney.ranking.results import are_plain
from tourney.ranking.sorters.precision import Precision
from tourney.standings.easier_goals import EasierGoal, cheaper_goals, games_to_goal
from tourney.standings.flaws import blank_scores, flaws_of
from tourney.standings.rows import forfeits_among, tabulate
from tourney.standings.table import GOAL_MET, Proof, Standings, State


class StandingsBuilder:
    """The engines of the log's latest session, numbered in the config's order.

    Those that have left are numbered after them. They still count in the union bound, or dropping
    an engine after the fact would lower the bar.
    """

    def __init__(
        self,
        log: LogState,
        only: Mapping[Pair, int] | None = None,
        session: Session | None = None,
        *,
        as_scored: bool = False,
    ) -> None:
        """With `only`, the certificate stands on just so many rounds of each stream.

        `session` is the latest one with another goal. With `as_scored`, every game is evidence,
        even a forfeit or a copy.
        """
        session = session or log.session
        assert session
        self.log, self.session, self._only = log, session, only
        self._rule = None if as_scored else session.settings.forfeits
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
            one, other = self._counted[pair[0]], self._counted[pair[1]]
            stream += self.log.results(one, other, self._rule, len(stream))

    def head_start(self) -> dict[Pair, int]:
        rounds = ((self.pair(names), count) for names, count in self.log.head_start.items())
        return {pair: n for pair, n in rounds if n and pair and pair[1] < len(self.names)}

    def rounds(self) -> dict[Pair, int]:
        """How long each stream among the field is."""
        return {pair: len(self.streams[pair]) for pair in self._ranked_pairs()}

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

    def as_scored(self) -> "StandingsBuilder | None":
        """The same rounds with every game as evidence. None if that would change nothing."""
        if not self._rule or all(map(are_plain, map(bytes, self.streams.values()))):
            return None
        return StandingsBuilder(self.log, self._only, self.session, as_scored=True)

    def obstacles(self) -> list[Pairing]:
        """The pairings whose flaws keep the goal out of reach, if it has not been met."""
        pairs = obstacles(self.certificate(), self.streams, self.method.sprt, self.anchor)
        return [pairing_of(self.names[i], self.names[j]) for i, j in pairs]

    def pairings(self) -> list[Pairing]:
        """Those among the field that have begun."""
        field = set(self.names)
        return [names for names in self.log.streams if field.issuperset(names)]

    def with_forecast(self, standings: Standings) -> Standings:
        """Adds how far the goal still is. It is too slow to do for every frame of a live view."""
        if standings.state in GOAL_MET:
            return replace(standings, games_needed=0)
        if standings.unreliable:
            return standings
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
                if any(counts):
                    rounds[pair] = counts if self.names[pair[0]] == names[0] else counts[::-1]
        return rounds

    def standings(self, state: State) -> Standings:
        log, session, certificate = self.log, self.session, self.certificate()
        summary = certificate.summary() if session.format > 1 else certificate.summary_version_1()
        streams = {p: bytes(self.streams[p]) for p in self._ranked_pairs() if self.streams[p]}
        pairings = self.pairings()
        rows, scores, ratings = tabulate(
            log.totals,
            self.names,
            session.ratings.settings(),
            summary,
            self._all_rounds(),
            blank_scores(log, pairings),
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
            proof=Proof(
                summary,
                certificate.threshold,
                streams,
                error=log.growth.error(self.goal.delta),
                longest_stream=max(map(len, self.streams.values()), default=0),
                departed=self._counted[len(self.names) :],
            ),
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
            sessions=tuple(
                replace(session, forfeits=+session.forfeits) for session in log.sessions
            ),
            voids=tuple(log.voids),
            flaws=flaws_of(log, pairings),
            absent=dict(log.absent),
            game_seconds=log.seconds / log.totals.games if log.totals.games else None,
            logged_warnings=tuple(log.warnings),
        )

"""Turns a log's state into the numbered streams that sorters read, and into standings."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from tourney.log.session import Session
from tourney.log.state import LogState
from tourney.log.totals import Pairing
from tourney.ranking.assumptions import certify, goal_in_force
from tourney.ranking.conclusion import Conclusion
from tourney.ranking.goal import GOAL_MET, ForfeitRule, Pair, State, pair_of
from tourney.ranking.played import Choice, Played
from tourney.ranking.settings import Question
from tourney.standings.flaws import blank_scores
from tourney.standings.judged import Judged
from tourney.standings.kinds import JudgedStandings, Placed, Ranked, Tested
from tourney.standings.listed import Listed
from tourney.standings.log_facts import logged
from tourney.standings.numbered_list import NumberedList, on_list
from tourney.standings.table import indexed, tabulate, without


class NumberedLog:
    """A log's streams and choices, with these engines numbered in their order.

    Those that have left are numbered after them. They still count in the union bound, or dropping
    an engine after the fact would lower the bar.
    """

    def __init__(self, log: LogState, names: Iterable[str], rule: ForfeitRule | None) -> None:
        self.log, self.names, self._rule = log, tuple(names), rule
        self.all_names = (*self.names, *sorted(log.counted_engines.difference(self.names)))
        self.streams: dict[Pair, bytearray] = {}
        self._index = {name: i for i, name in enumerate(self.all_names)}
        self._choices: list[Choice] = []
        self._records = 0  # of those
        self.refresh(log.streams)

    def pair(self, names: Pairing) -> Pair | None:
        one, other = self._index.get(names[0]), self._index.get(names[1])
        return None if one is None or other is None else pair_of(one, other)

    def refresh(self, pairings: Iterable[Pairing]) -> None:
        """Takes in what the log has gained on these pairings."""
        for pair in filter(None, map(self.pair, pairings)):
            stream = self.streams.setdefault(pair, bytearray())
            one, other = self.all_names[pair[0]], self.all_names[pair[1]]
            stream += self.log.results(one, other, self._rule, len(stream))

    def choices(self) -> list[Choice]:
        for record in self.log.choices[self._records :]:
            self._choices += record.choices(self._index)
            self._records += 1
        return self._choices


class StandingsBuilder(NumberedLog):
    """For the engines and the goal of the log's latest session."""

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
        self._another_goal = session is not None
        session = session or log.session
        assert session
        super().__init__(log, session.engines, None if as_scored else session.settings.forfeits)
        self.session = session
        anchor, ranking = session.ratings.anchor, session.ranking
        self._list = NumberedList.of(
            log, self.names, log.history, session.ratings.settings(), session.settings
        )
        has_budget = ranking.max_games is not None or bool(ranking.max_time or ranking.rounds)
        self.question = Question(
            self.names,
            session.settings.method,
            replace(session.settings.goal, field=len(self.all_names)),
            session.conditions.seed,
            None if anchor is None else self.names.index(anchor),
            by_the_clock=ranking.max_time is not None,
            shares_openings=session.conditions.repeat,
            placing=self._list.placing(has_budget) if self._list else None,
        )
        self._certificate = certify(len(self.names), self.question.goal)
        if only is not None:
            for pair in self._ranked_pairs():
                del self.streams[pair][only.get(pair, 0) :]

    def played(self) -> Played:
        """For a sorter. Its streams grow with each `refresh`."""
        log, k = self.log, len(self.names)
        starts = ((self.pair(names), count) for names, count in log.head_start.items())
        head_start = {pair: count for pair, count in starts if count and pair and pair[1] < k}
        ends = ((self.pair(names), stream.begun) for names, stream in log.streams.items())
        begun = {pair: count for pair, count in ends if pair}
        seen = {pair: count for names, count in log.seen.items() if (pair := self.pair(names))}
        return Played(self.streams, tuple(self.choices()), head_start, begun, seen)

    def rounds(self) -> dict[Pair, int]:
        """How long each stream among the field is."""
        return {pair: len(self.streams[pair]) for pair in self._ranked_pairs()}

    def conclusion(self, finished: bool = False) -> Conclusion:
        """It holds until the next `refresh`."""
        choices = self.choices()
        if self._certificate.goal != goal_in_force(self.question.goal, choices):
            self._certificate = certify(len(self.names), self.question.goal, None, choices)
        return Conclusion(self.question, self.streams, choices, finished, self._certificate)

    def pairings(self) -> list[Pairing]:
        """Those among the field that have begun."""
        field = set(self.names)
        return [names for names in self.log.streams if field.issuperset(names)]

    def _ranked_pairs(self) -> list[Pair]:
        return [pair for pair in self.streams if pair[1] < len(self.names)]

    def _all_rounds(self) -> dict[Pair, list[int]]:
        """For the ratings, which also use the rounds that the certificate leaves out."""
        rounds = {}
        for names, stream in self.log.streams.items():
            pair, counts = self.pair(names), stream.round_counts()
            if pair and pair[1] < len(self.names) and any(counts):
                rounds[pair] = counts if self.names[pair[0]] == names[0] else counts[::-1]
        return rounds

    def standings(
        self, state: State, conclusion: Conclusion | None = None, *, sketch: bool = False
    ) -> JudgedStandings:
        """With `sketch`, a rating list is not fitted, and only the field is rated on it."""
        conclusion = conclusion or self.conclusion()
        field = self._judged(state, conclusion)
        if self._list:
            listed = self._listed(self._list, field, conclusion, sketch)
            placing = self.question.placing
            if placing:
                why = None if state in GOAL_MET else placing.out_of_reach(conclusion.certificate)
                return Placed(**vars(field) | vars(listed), asked=placing.engines, out_of_reach=why)
            field = replace(on_list(field, listed), whole_list=listed)
        judged = vars(field)
        streams = {p: bytes(self.streams[p]) for p in self._ranked_pairs() if self.streams[p]}
        test, sprt = self.question.method.sprt, conclusion.sprt
        if test and sprt:
            rounds = streams.get((0, 1), b"")[: sprt.rounds]
            score = self.log.match_score(self.names[0], self.names[1], sprt.rounds)
            return Tested(**judged, test=test, sprt=sprt, rounds=rounds, score=score)
        margin, threshold = conclusion.certified_margin, conclusion.certificate.threshold
        return Ranked(
            **judged,
            certified_margin=margin,
            threshold=threshold,
            streams=streams,
            staked=conclusion.certificate.evidence.staked(),
            suspect_pairs=tuple(conclusion.suspect_pairs),
            another_goal=self._another_goal,
        )

    def _listed(
        self, numbered: NumberedList, field: Judged, conclusion: Conclusion, sketch: bool
    ) -> Listed:
        if sketch:
            return numbered.sketched(field, conclusion.certificate.table)
        blank = indexed(blank_scores(self.log, self.pairings()), self.names)
        rating_list, placing = numbered.rating_list, self.question.placing
        estimates = rating_list.estimates(without(field.scores, blank), self._all_rounds())
        # Games that were played ahead can widen an interval a little, past what the verdict says.
        if (
            placing
            and field.state is State.PRECISE
            and placing.errors(estimates).max() > placing.target
        ):
            estimates = rating_list.estimates_after(conclusion.certificate.counts())
        return numbered.whole(field, estimates)

    def _judged(self, state: State, conclusion: Conclusion) -> Judged:
        log, session, names, pairings = self.log, self.session, self.names, self.pairings()
        summary, evidence = conclusion.summary, conclusion.certificate.evidence
        ratings, blank = session.ratings.settings(), blank_scores(log, pairings)
        ratings = replace(ratings, fixed={n: elo for n, elo in ratings.fixed.items() if n in names})
        counted = len(evidence.counts.table)
        lengths = (len(stream) for pair, stream in self.streams.items() if pair[1] < counted)
        per_round = 2 if session.conditions.keep_colours else 1
        lines_used = max(log.dealt.places_played, per_round * max(lengths, default=0))
        is_complete = self.question.method.scheduled(len(names), self.rounds()) == 0
        table = tabulate(log.totals, names, ratings, summary, self._all_rounds(), blank)
        return Judged(
            **vars(logged(log, table, session, state, lines_used, is_complete)),
            summary=summary,
            goal=conclusion.certificate.goal,
            has_grown=log.growth.has_grown,
            is_withdrawn=conclusion.is_withdrawn,
            error=log.growth.error(self.question.goal.delta, withdrawn=conclusion.is_withdrawn),
            has_common_opponents=evidence.pools,
            departed=self.all_names[len(names) : counted],
        )

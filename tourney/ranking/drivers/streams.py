"""Drives a sorter that reads each stream round by round, so that rounds may be played ahead.

What it reads depends on the streams' contents, the head start, the seed and the budget, and never
on when results arrive. So replaying a log resumes a run exactly.
"""

import math
from collections import Counter
from collections.abc import Collection, Coroutine, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tourney.ranking.certificate import Certificate
from tourney.ranking.drivers.protocol import RoundsLeft, planner_for
from tourney.ranking.evidence.direct import DirectEvidence
from tourney.ranking.goal import Goal, Pair, Shares
from tourney.ranking.methods import Method
from tourney.ranking.played import Played, Streams, cut
from tourney.ranking.settings import Question
from tourney.ranking.sorters.comparisons import Comparisons
from tourney.ranking.sorters.frontier.sorter import frontier, spot_check
from tourney.ranking.sorters.frontier.stakes import DirectStakes
from tourney.ranking.sorters.placing import Placing
from tourney.ranking.sorters.planner import APART, Planner, Situation, Together
from tourney.ranking.sorters.streams import RoundRequest, StreamReader
from tourney.ranking.sprt import Sprt, SprtTracker

_LAST = 10**9
"""The priority of rounds that are played only while no other can be."""


class StreamDriver:
    def __init__(
        self, question: Question, played: Played, certificate: Certificate, rounds_left: RoundsLeft
    ) -> None:
        self.order: tuple[int, ...] | None = None
        self.certificate, self.choices = certificate, list(played.choices)
        self._unseen = dict(played.seen)
        """Each pair's first round that can have had no effect on the sorter, if it is unread."""
        self._question, self._played, self._rounds_after = question, played, rounds_left
        self._reader = StreamReader(played.streams, question.method.rounds)
        self._sorter: Coroutine[Any, Any, Sequence[int]] | None = None
        self._requests: list[RoundRequest] = []
        self._subfield: _Subfield | None = None

    @property
    def read(self) -> Mapping[Pair, int]:
        return self._reader.read

    def advance(
        self, slots: int = 1, unavailable: Collection[int] = (), together: Together = APART
    ) -> list[RoundRequest]:
        if self.order is None and (not self._sorter or self._reader.ready(self._requests)):
            self._sorter = self._sorter or self._sort()
            try:
                self._requests = self._sorter.send(None)
            except StopIteration as finished:
                self.order, self._requests = tuple(finished.value), []
        requests = self._requests + self._requests_without(unavailable)
        if self._question.by_the_clock:
            return self._limited(requests, slots, together.ahead(self._question.k))
        return requests

    def _limited(self, requests: list[RoundRequest], slots: int, ahead: int) -> list[RoundRequest]:
        """The clock tells how long the unread rounds took, so stakes must start after them all."""
        limited = []
        for request in requests:
            limit = request.limit or request.upto * 9 // 8 + ahead + 2 * slots // len(requests)
            self._unseen[request.pair] = max(limit, self._unseen.get(request.pair, 0))
            limited.append(replace(request, limit=limit))
        return limited

    def _first_unseen(self, pair: Pair) -> int:
        return max(self._unseen.get(pair, 0), self.read.get(pair, 0))

    def _requests_without(self, unavailable: Collection[int]) -> list[RoundRequest]:
        """Most sorters wait for all their pairs, so another one ranks the engines that can play."""
        question = self._question
        waits = unavailable and self._requests and not question.method.rounds
        if not waits or question.k - len(unavailable) < 2:
            self._subfield = None
            return []
        engines = [engine for engine in range(question.k) if engine not in unavailable]
        if question.placing:
            return self._placing_among(question.placing, engines)
        if not (self._subfield and self._subfield.engines == engines):
            self._subfield = _Subfield(question, self._played.streams, engines)
        return self._subfield.advance()

    def _placing_among(self, placing: Placing, engines: list[int]) -> list[RoundRequest]:
        """The list's ratings use these rounds, even if the sorter does not come to read them."""
        k = self._question.k
        certificate = direct_certificate(k, self._question.goal)
        certificate.update(self._played.streams)
        if placing.finished(certificate):
            return []
        played = Counter({pair: n for pair, n in certificate.rounds.items() if pair[1] < k})
        more = placing.plan(certificate, Situation(played, available=np.isin(range(k), engines)))
        return [
            RoundRequest(pair, played[pair], played[pair] + rounds, priority=_LAST)
            for pair, rounds in more.items()
        ]

    async def _sort(self) -> Sequence[int]:
        question, reader, certificate = self._question, self._reader, self.certificate
        method, k = question.method, question.k
        certificate.update({}, self.choices)
        if method.sprt:
            return await self._test(method.sprt)
        if method.rounds and method.sorter.pairs:
            schedule = dict.fromkeys(method.sorter.pairs(k), method.rounds)
            await reader.read_to(schedule, certificate.add)
            return certificate.summary().order
        # A paper's sorter would play its own comparisons to the end, whatever was proved before.
        if method.sorter.paper and not self._head_start_meets_goal():
            comparisons = Comparisons(reader, question.names, question.seed)
            order = await method.sorter.paper(comparisons, k, question.goal, method)
            if not method.top_up:
                return order
        await reader.read_to(self._played.head_start, lambda pair, results: None)
        certificate.update({pair: reader.history(pair) for pair in reader.read})
        planner = planner_for(question)
        if planner:
            return await self._carry_out(planner)
        stakes = DirectStakes(certificate, self.choices, self._first_unseen)
        return await frontier(reader, certificate, stakes, self._rounds_left)

    async def _test(self, test: Sprt) -> list[int]:
        """The candidate, engine 0, comes first if the test accepts H1."""
        tracker = SprtTracker(test)

        def rule(chunk: bytes) -> int | None:
            before = tracker.state.rounds
            state = tracker.add(chunk)
            return state.rounds - before if state.decision else None

        await self._reader.scan((0, 1), rule, lambda: 4 + tracker.state.rounds // 64)
        return [0, 1] if tracker.state.decision == "H1" else [1, 0]

    async def _carry_out(self, planner: Planner) -> Sequence[int]:
        read, certificate = self._reader.read, self.certificate
        while not planner.finished(certificate):
            more = planner.plan(certificate, Situation(read, left=self._rounds_left()))
            await self._reader.read_to(self._reader.ends(more), certificate.add)
        if self._question.precision:
            return certificate.summary().order
        return (await spot_check(self._reader, certificate)).order

    def _head_start_meets_goal(self) -> bool:
        k, played = self._question.k, self._played
        if not played.head_start:
            return False
        certificate = direct_certificate(k, self._question.goal)
        certificate.update(cut(played.streams, played.head_start, k), played.choices)
        return certificate.summary().met

    def _rounds_left(self) -> float:
        return self._rounds_after(sum(self._reader.read.values()))


class _Subfield:
    """Only chooses games. What they prove is for the certificate of the whole field to say."""

    def __init__(self, question: Question, streams: Streams, engines: list[int]) -> None:
        self.engines, self._all_streams = engines, streams
        self._streams: dict[Pair, bytes | bytearray] = {}
        self._renumber()
        top, even = question.goal.top, Shares(question.goal.shares.pairs)
        goal = replace(question.goal, top=top and min(top, len(engines)), shares=even)
        self._driver = StreamDriver(
            Question([question.names[engine] for engine in engines], Method("frontier"), goal),
            Played(self._streams, head_start={p: len(s) for p, s in self._streams.items()}),
            direct_certificate(len(engines), goal),
            lambda _: math.inf,
        )

    def advance(self) -> list[RoundRequest]:
        self._renumber()
        engines = self.engines
        return [
            replace(
                request, pair=(engines[request.pair[0]], engines[request.pair[1]]), priority=_LAST
            )
            for request in self._driver.advance()
        ]

    def _renumber(self) -> None:
        number = {engine: n for n, engine in enumerate(self.engines)}
        for (i, j), stream in self._all_streams.items():
            if i in number and j in number:
                self._streams[number[i], number[j]] = stream


def direct_certificate(k: int, goal: Goal) -> Certificate:
    return Certificate(k, goal, DirectEvidence(k, goal))

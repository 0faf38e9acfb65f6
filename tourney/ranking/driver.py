"""Drives a sorter over streams of results. It does no I/O and never blocks.

What a sorter reads depends on the streams' contents, the head start, the seed and the budget, and
never on when results arrive. So replaying a log resumes a run exactly. When Elo is assumed, the
plan does depend on timing, and a run resumes from its logged batches instead.
"""

import math
from collections.abc import Callable, Collection, Coroutine, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from tourney.ranking.batch import Batch
from tourney.ranking.certificate import Certificate
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.methods import Method, check
from tourney.ranking.sorters.comparisons import Comparisons
from tourney.ranking.sorters.frontier.common_opponents import CommonOpponents
from tourney.ranking.sorters.frontier.sorter import frontier
from tourney.ranking.sorters.planner import Planner, follow
from tourney.ranking.sorters.precision import Precision
from tourney.ranking.sorters.round_robin import RoundRobin
from tourney.ranking.sorters.schedule import BatchSchedule
from tourney.ranking.sorters.sprt import sprt
from tourney.ranking.sorters.streams import RoundRequest, StreamReader

__all__ = ["RoundRequest", "SorterDriver"]


class SorterDriver:
    """One run of a sorter. Call `advance`, extend the streams that it wants, and repeat.

    `streams` holds each pair's results in order. They may grow, but never shrink or change.
    `head_start` is how many rounds of each were there when the question was set.
    `games_left(used)` is what the budget still allows; it steers, and the caller enforces it.
    With `certify`, a paper's sorter is followed by `frontier` until the certificate meets the goal.
    `anchor` is the item that `precision` is measured from.

    When Elo is assumed, `batches` are those planned so far, and `begun` is the number of each
    pair's first round that was never begun. `streams` then includes the items that have left.
    """

    def __init__(
        self,
        method: Method,
        k: int,
        goal: Goal,
        streams: Mapping[Pair, bytearray],
        *,
        names: Sequence[str],
        seed: int,
        head_start: Mapping[Pair, int] = MappingProxyType({}),
        games_per_round: int = 2,
        games_left: Callable[[int], float] | None = None,
        certify: bool = True,
        anchor: int | None = None,
        batches: Sequence[Batch] = (),
        begun: Mapping[Pair, int] = MappingProxyType({}),
    ) -> None:
        check(method, k, goal)
        self.order: tuple[int, ...] | None = None
        """The sorter's output, strongest first, once it has finished."""
        self._method, self._k, self._goal = method, k, goal
        self._names, self._seed = names, seed
        self._head_start = dict(head_start)
        self._games_per_round, self._games_left = games_per_round, games_left
        self._certify = certify
        self._reader = StreamReader(streams, method.rounds)
        self._sorter: Coroutine[Any, Any, list[int]] | None = None
        self._requests: list[RoundRequest] = []
        self._planner = _planner(method, k, goal, anchor)
        self._schedule: BatchSchedule | None = None
        if self._planner and goal.assume == "elo":
            self._schedule = BatchSchedule(
                self._planner, Certificate(k, goal), streams, batches, begun, self._rounds_after
            )

    @property
    def read(self) -> dict[Pair, int]:
        """How far each stream among the first k items has been read."""
        if self._schedule:
            rounds = self._schedule.certificate.rounds
            return {pair: count for pair, count in rounds.items() if pair[1] < self._k}
        return dict(self._reader.read)

    def certificate(self) -> Certificate:
        """Of all that has been read."""
        if self._schedule:
            return self._schedule.certificate
        reader = self._reader
        return Certificate.of(self._k, self._goal, {p: reader.history(p) for p in reader.read})

    @property
    def batches(self) -> Sequence[Batch]:
        """All the batches so far. Log the new ones after `advance`, before beginning any round."""
        return self._schedule.batches if self._schedule else ()

    def advance(self, slots: int = 1, unavailable: Collection[int] = ()) -> list[RoundRequest]:
        """Read all that can be read. Returns what is wanted next, or [] once finished.

        When Elo is assumed, enough is planned to keep `slots` busy without the items that are
        `unavailable`. The rounds already planned for those stay wanted.
        """
        if self.order is not None:
            return []
        if self._schedule:
            if not (requests := self._schedule.advance(slots, unavailable)):
                self.order = self._schedule.certificate.summary().order
            return requests
        if self._sorter is None:
            self._sorter = self._sort()
        elif not self._reader.ready(self._requests):
            return list(self._requests)
        try:
            self._requests = self._sorter.send(None)
        except StopIteration as finished:
            self.order, self._requests = tuple(finished.value), []
        return list(self._requests)

    async def _sort(self) -> list[int]:
        method, reader, k = self._method, self._reader, self._k
        if method.sprt is not None:
            return await sprt(reader, method.sprt)
        if paper := method.sorter.paper:
            comparisons = Comparisons(reader, self._names, self._seed)
            order = await paper(comparisons, k, self._goal, method)
            if not self._certify:
                return order
        if method.rounds and method.sorter.pairs:
            certificate = Certificate(k, self._goal)
            await reader.batch(
                dict.fromkeys(method.sorter.pairs(k), method.rounds), certificate.add
            )
            return list(certificate.summary().order)
        await reader.batch(self._head_start, lambda pair, results: None)
        certificate = self.certificate()
        if self._planner:
            return await follow(self._planner, reader, certificate, self._rounds_left)
        assert method.sorter.adaptive or paper, f"nothing here runs the sorter {method.name}"
        return await frontier(reader, certificate, self._rounds_left)

    def _rounds_left(self) -> float:
        return self._rounds_after(sum(self._reader.read.values()))

    def _rounds_after(self, rounds: int) -> float:
        if self._games_left is None:
            return math.inf
        return self._games_left(self._games_per_round * rounds) / self._games_per_round


def _planner(method: Method, k: int, goal: Goal, anchor: int | None) -> Planner | None:
    """None for the sorters that decide round by round how much of a stream to read."""
    precision = None if goal.precision is None else Precision(goal.precision, anchor)
    if pairs := method.sorter.pairs:
        goal_met = precision.finished if precision else Certificate.has_ended
        return RoundRobin(pairs(k), method.rounds, goal_met)
    return precision or (CommonOpponents() if goal.assume == "elo" else None)

"""Drives a sorter over streams of results. It does no I/O and never blocks.

What a sorter reads depends on the streams' contents, the head start, the seed and the budget, and
never on when results arrive. So replaying a log resumes a run exactly.
"""

import math
from collections.abc import Callable, Coroutine, Mapping, Sequence
from itertools import combinations
from types import MappingProxyType
from typing import Any

from tourney.ranking.certificate import Certificate
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.methods import PAPER_SORTERS, Method, check
from tourney.ranking.sorters.comparisons import Comparisons
from tourney.ranking.sorters.fpru import fpru
from tourney.ranking.sorters.frontier.sorter import frontier
from tourney.ranking.sorters.iqs import iqs
from tourney.ranking.sorters.mallows_mpr import mallows_mpr
from tourney.ranking.sorters.pac import pac
from tourney.ranking.sorters.plpac_ampr import plpac_ampr
from tourney.ranking.sorters.round_robin import fixed_schedule, round_robin
from tourney.ranking.sorters.sprt import sprt
from tourney.ranking.sorters.streams import RoundRequest, StreamReader

__all__ = ["RoundRequest", "SorterDriver"]


class SorterDriver:
    """One run of a sorter. Call `advance`, extend the streams that it wants, and repeat.

    `streams` holds each pair's results in order. Another thread may append to them.
    `head_start` is how many rounds of each were there when the question was set.
    `games_left(used)` is what the budget still allows; it steers, and the caller enforces it.
    With `certify`, a paper's sorter is followed by `frontier` until the certificate meets the goal.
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

    @property
    def read(self) -> dict[Pair, int]:
        """How far each stream has been read."""
        return dict(self._reader.read)

    def advance(self) -> list[RoundRequest]:
        """Read all that can be read. Returns what is wanted next, or [] once finished."""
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
        method, reader = self._method, self._reader
        if method.sprt is not None:
            return await sprt(reader, method.sprt)
        if method.name in PAPER_SORTERS:
            order = await self._paper_sorter()
            if not self._certify:
                return order
        if method.rounds is not None:
            return await self._fixed_schedule(method.rounds)
        certificate = await self._catch_up()
        if method.name == "round-robin":
            return await round_robin(reader, certificate)
        return await frontier(reader, certificate, self._rounds_left)

    async def _paper_sorter(self) -> list[int]:
        comparisons, k, delta = (
            Comparisons(self._reader, self._names, self._seed),
            self._k,
            self._goal.delta,
        )
        match self._method.name:
            case "iqs":
                return await iqs(comparisons, k, self._goal)
            case "pac":
                return await pac(comparisons, k, delta, self._method.oracle)
            case "fpru":
                return await fpru(comparisons, k, delta)
            case "mallows-mpr":
                return await mallows_mpr(comparisons, k, delta)
            case _:
                return await plpac_ampr(comparisons, k, delta, self._seed)

    async def _fixed_schedule(self, rounds: int) -> list[int]:
        pairs = list(combinations(range(self._k), 2))
        if self._method.name == "gauntlet":
            pairs = pairs[: self._k - 1]
        certificate = Certificate(self._k, self._goal)
        await fixed_schedule(self._reader, certificate, pairs, rounds)
        return list(certificate.summary().order)

    async def _catch_up(self) -> Certificate:
        """The certificate of the head start and of everything read so far."""
        reader = self._reader
        await reader.batch(self._head_start, lambda pair, results: None)
        certificate = Certificate(self._k, self._goal)
        for pair in reader.read:
            certificate.add(pair, reader.history(pair))
        return certificate

    def _rounds_left(self) -> float:
        if self._games_left is None:
            return math.inf
        used = self._games_per_round * sum(self._reader.read.values())
        return self._games_left(used) / self._games_per_round

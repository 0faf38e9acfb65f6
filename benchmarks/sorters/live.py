"""A simulated run on many slots, whose rounds take uneven times and finish out of order."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tourney.ranking.assumptions import certify, start_sorter
from tourney.ranking.certificate import Certificate
from tourney.ranking.drivers.protocol import Driver
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.methods import Method
from tourney.ranking.played import Choice, Played
from tourney.ranking.settings import Question
from tourney.ranking.shares import first_shares
from tourney.ranking.sorters.streams import RoundRequest
from tourney.runner.pairs import PairChooser
from tourney.simulation.matrix import Matrix
from tourney.simulation.random_results import RandomResults


class LiveRun:
    """Each slot plays a round, chosen by the runner's rule.

    `pace` scales a round's length by the half-points that the weaker engine takes in it.
    """

    def __init__(
        self,
        matrix: Matrix,
        method: Method,
        goal: Goal,
        *,
        slots: int,
        draw_rate: float,
        seed: int,
        pace: Sequence[float] = (1, 1, 1, 1, 1),
    ) -> None:
        self.goal = goal = replace(goal, shares=first_shares(method, goal, len(matrix.mu)))
        self._method, self._slots, self._seed, self._pace = method, slots, seed, pace
        self._names, self._rng = matrix.names, np.random.default_rng(seed)
        shuffled = self._rng.permutation(len(matrix.mu))
        self.mu = matrix.mu[shuffled][:, shuffled]
        self._results = RandomResults(self.mu, draw_rate, seed)
        self._streams: dict[Pair, bytearray] = defaultdict(bytearray)
        self.begun: Counter[Pair] = Counter()
        self._early: set[tuple[Pair, int]] = set()
        """Finished rounds that wait for an earlier one."""
        self._running: list[tuple[float, Pair, int]] = []
        self._cut_off: list[tuple[Pair, int]] = []
        self._unavailable: set[int] = set()
        self._now = 0.0
        self.sorter = self.new_sorter()
        self._certificate = certify(len(self.mu), goal)

    def new_sorter(self, choices: Sequence[Choice] = ()) -> Driver:
        question = Question(self._names, self._method, self.goal, self._seed)
        return start_sorter(question, Played(self._streams, choices, begun=dict(self.begun)))

    def certificate(self) -> Certificate:
        """Of every round that is in, as `status` would show it."""
        if self.goal.assume == "elo":
            return self.sorter.certificate
        self._certificate.update(self._streams, self.sorter.choices)
        return self._certificate

    def requests(self) -> list[RoundRequest]:
        return self.sorter.advance(self._slots, self._unavailable)

    def set_aside(self, engines: set[int]) -> None:
        """Their rounds in play are cut off, and played again once they are back."""
        self._unavailable = engines
        self._cut_off += [(pair, n) for _, pair, n in self._running if not self._can_play(pair)]
        self._running = sorted(entry for entry in self._running if self._can_play(entry[1]))

    def play_a_round(self, requests: list[RoundRequest]) -> None:
        """Fill the free slots, and wait for one of them to finish."""
        requests = [request for request in requests if self._can_play(request.pair)]
        while len(self._running) < self._slots:
            if again := [entry for entry in self._cut_off if self._can_play(entry[0])]:
                self._cut_off.remove(again[-1])
                self._begin(*again[-1])
            elif pair := PairChooser().choose(0, requests, self.begun.__getitem__, self._slots):
                self._begin(pair, self.begun[pair])
                self.begun[pair] += 1
            else:
                break
        if self._running:
            self._now, pair, number = heapq.heappop(self._running)
            self._early.add((pair, number))
            while (pair, end := len(self._streams[pair])) in self._early:
                self._early.remove((pair, end))
                self._streams[pair] += self._results.results(pair, end, end + 1)

    def kill_and_resume(self) -> None:
        """The rounds in play leave no trace. Played again, they end as they would have."""

        def on_log(pair: Pair) -> int:
            early = (number + 1 for other, number in self._early if other == pair)
            return max(early, default=len(self._streams[pair]))

        self.begun = Counter({pair: on_log(pair) for pair in self.begun})
        lost = [(pair, number) for _, pair, number in self._running] + self._cut_off
        self._cut_off = [(pair, number) for pair, number in lost if number < self.begun[pair]]
        self._running = []
        self.sorter = self.new_sorter(self.sorter.choices)
        self._certificate = certify(len(self.mu), self.goal)

    def _can_play(self, pair: Pair) -> bool:
        return self._unavailable.isdisjoint(pair)

    def _begin(self, pair: Pair, number: int) -> None:
        [result] = self._results.results(pair, number, number + 1)
        pace = self._pace[result if self.mu[pair] < 0.5 else 4 - result]
        length = pace * self._rng.lognormal(0, 0.5, 2).sum()
        heapq.heappush(self._running, (self._now + length, pair, number))

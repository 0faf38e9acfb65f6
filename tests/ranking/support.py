"""Fields and drivers shared by the ranking tests."""

import math
from collections.abc import Callable

import numpy as np

from tourney.ranking.assumptions import certify, start_sorter
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.methods import Method
from tourney.ranking.played import Played
from tourney.ranking.settings import Question
from tourney.ranking.sorters.streams import RoundRequest
from tourney.simulation.random_results import RandomResults

WINS, LOSSES, DRAWS = b"\4", b"\0", b"\2"


def generously(requests: list[RoundRequest]) -> list[tuple[Pair, int]]:
    return [(request.pair, 2 * request.upto + 50) for request in requests]


def exactly(requests: list[RoundRequest]) -> list[tuple[Pair, int]]:
    return [(request.pair, request.upto) for request in requests]


class Table:
    """A sorter at play on made-up results."""

    def __init__(
        self,
        mu,
        method: Method,
        goal: Goal,
        *,
        seed=1,
        streams=None,
        rounds_left=lambda _: math.inf,
        **played,
    ) -> None:
        self.k, self.goal = len(mu), goal
        self.results_source = RandomResults(np.asarray(mu), 0.3, seed)
        self.streams: dict[Pair, bytearray] = {} if streams is None else streams
        names = [f"engine {n}" for n in range(self.k)]
        question = Question(names, method, goal, seed=7)
        self.sorter_driver = start_sorter(question, Played(self.streams, **played), rounds_left)

    def play(self, supply: Callable = generously, turns: int = 100_000) -> "Table":
        """Each turn, extend the streams to the lengths that `supply` names."""
        for _ in range(turns):
            if not (requests := self.sorter_driver.advance()):
                break
            for pair, length in supply(requests):
                stream = self.streams.setdefault(pair, bytearray())
                stream += self.results_source.results(pair, len(stream), length)
        return self

    def length(self, pair: Pair) -> int:
        return len(self.streams.get(pair, b""))

    def summary(self):
        certificate = certify(self.k, self.goal)
        for pair, rounds in self.sorter_driver.read.items():
            certificate.add(pair, bytes(self.streams[pair][:rounds]))
        return certificate.summary()

    def rounds(self) -> int:
        return sum(self.sorter_driver.read.values())

"""Fields and drivers shared by the ranking tests."""

from collections.abc import Callable

import numpy as np

from tourney.ranking.certificate import Certificate
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.methods import Method
from tourney.ranking.sorters.driver import Sorting, Want
from tourney.simulation.random_results import Model

WINS, LOSSES, DRAWS = b"\4", b"\0", b"\2"


def generously(wants: list[Want]) -> list[tuple[Pair, int]]:
    return [(want.pair, 2 * want.upto + 50) for want in wants]


def exactly(wants: list[Want]) -> list[tuple[Pair, int]]:
    return [(want.pair, want.upto) for want in wants]


class Table:
    """A sorter at play on made-up results."""

    def __init__(self, mu, method: Method, goal: Goal, *, seed=1, streams=None, **options) -> None:
        self.k, self.goal = len(mu), goal
        self.model = Model(np.asarray(mu), 0.3, seed)
        self.streams: dict[Pair, bytearray] = {} if streams is None else streams
        names = [f"engine {n}" for n in range(self.k)]
        self.sorting = Sorting(method, self.k, goal, self.streams, names=names, seed=7, **options)

    def play(self, supply: Callable = generously, turns: int = 100_000) -> "Table":
        """Each turn, extend the streams to the lengths that `supply` names."""
        for _ in range(turns):
            if not (wants := self.sorting.advance()):
                break
            for pair, length in supply(wants):
                stream = self.streams.setdefault(pair, bytearray())
                stream += self.model.results(pair, len(stream), length)
        return self

    def length(self, pair: Pair) -> int:
        return len(self.streams.get(pair, b""))

    def summary(self):
        certificate = Certificate(self.k, self.goal)
        for pair, rounds in self.sorting.read.items():
            certificate.add(pair, bytes(self.streams[pair][:rounds]))
        return certificate.summary()

    def rounds(self) -> int:
        return sum(self.sorting.read.values())

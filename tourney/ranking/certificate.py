"""The certificate: every claim that the results so far prove, whoever chose the pairings."""

import numpy as np

from tourney.ranking import ratings
from tourney.ranking.arrays import Floats
from tourney.ranking.evidence.betting import Claims, count_results, log_evidence
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.order import Summary, summarise

__all__ = ["Certificate", "Summary"]


class Certificate:
    """With probability at least 1 - δ, nothing that this ever claims is false.

    A claim stands once any prefix of its pair's stream has certified it, so the claims do not
    depend on how the streams are cut up or interleaved.
    """

    def __init__(self, k: int, goal: Goal) -> None:
        self.k = k
        self.goal = goal
        self.threshold = goal.threshold(k)
        self.direct = np.zeros((k, k), dtype=bool)
        self.within = np.zeros((k, k), dtype=bool)
        self.table: Floats = np.zeros((k, k, 5))
        """The five counts of every pair, from either side: `table[i, j, 4]` is i's double wins."""
        self._claims = Claims(goal.margin, self.threshold)

    def add(self, pair: Pair, results: bytes) -> None:
        """Append the next results of the pair's stream."""
        results = bytes(results)
        self._append(pair, results, list(self._crossings(pair, results)))

    def add_until_claim(self, pair: Pair, results: bytes) -> int | None:
        """Append results up to the first that certifies something new; say how many that took."""
        crossings = self._crossings(pair, results)
        first = min(crossings.values(), default=None)
        self._append(pair, results[:first], [c for c, at in crossings.items() if at == first])
        return first

    def counts(self, pair: Pair) -> tuple[int, ...]:
        """How many rounds gave the pair's first 0, 1, 2, 3 and 4 half-points."""
        return tuple(int(count) for count in self.table[pair])

    def progress(self, i: int, j: int) -> float:
        """How near the pair's own games are to showing that i may stand above j, from 0 to 1."""
        if self.within[i, j]:
            return 1.0
        now = float(log_evidence(self.table[i, j], self.goal.margin))
        return min(1.0, max(0.0, now / self.threshold))

    def summary(self) -> Summary:
        points = self.table @ np.linspace(0.0, 2.0, 5)
        # Rounding keeps the order of equals from hanging on the last bit of a fit.
        strength = ratings.strengths(points).round(6)
        return summarise(self.direct, self.within, self.goal, strength)

    def _crossings(self, pair: Pair, results: bytes) -> dict[int, int]:
        i, j = pair
        if not 0 <= i < j < self.k:
            raise ValueError(f"{pair} is not a pair of {self.k} items, the lower index first")
        made = (self.direct[i, j], self.direct[j, i], self.within[i, j], self.within[j, i])
        pending = [claim for claim in range(4 if self.goal.margin else 2) if not made[claim]]
        return self._claims.crossings(self.table[pair], results, pending)

    def _append(self, pair: Pair, results: bytes, claims: list[int]) -> None:
        i, j = pair
        self.table[i, j] += count_results(results)
        self.table[j, i] = self.table[i, j, ::-1]
        for claim in claims:
            side = (j, i) if claim % 2 else (i, j)
            self.within[side] = True
            self.direct[side] |= claim < 2

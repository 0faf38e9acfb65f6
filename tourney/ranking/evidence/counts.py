"""How many of each pair's rounds had each result."""

from typing import NamedTuple

import numpy as np

from tourney.ranking import ratings
from tourney.ranking.arrays import Floats
from tourney.ranking.evidence.betting import OUTCOMES, count_results
from tourney.ranking.goal import Pair
from tourney.ranking.results import are_plain, credits_of, estimated


def strengths(table: Floats) -> Floats:
    """Estimated ratings in logits, from the five counts of every pair."""
    # Rounding keeps the order of equals from hanging on the last bit of a fit.
    return ratings.strengths(table @ (1 + OUTCOMES)).round(6)


class Sums(NamedTuple):
    """Of the observations of i against j, from i's side. One pays lead + ε·weight at margin ε."""

    leads: Floats
    weights: Floats
    squares: Floats
    """Of the leads."""

    @classmethod
    def of(cls, table: Floats) -> "Sums":
        """From the five counts of every pair."""
        return cls(table @ OUTCOMES, table.sum(axis=2), table @ OUTCOMES**2)


class Counts:
    def __init__(self, k: int) -> None:
        self.table: Floats = np.zeros((k, k, 5))
        """For estimates, from either side: `table[i, j, 4]` is i's double wins."""
        self._credited: dict[tuple[int, int], Floats] = {}
        """Both sides of each pair for which that differs from `table`."""

    def add(self, pair: Pair, results: bytes) -> None:
        i, j = pair
        if not self.is_plain(pair, results):
            for side, credited in zip((pair, (j, i)), credits_of(results), strict=True):
                self._credited[side] = self.credited_to(*side) + count_results(credited)
        self.table[i, j] += count_results(estimated(results))
        self.table[j, i] = self.table[i, j, ::-1]

    def is_plain(self, pair: Pair, more: bytes) -> bool:
        """Whether each engine is credited with what it scored, so far and in `more` results."""
        return pair not in self._credited and are_plain(more)

    def credited_to(self, i: int, j: int) -> Floats:
        """The five counts on which claims for i against j stand."""
        return self._credited.get((i, j), self.table[i, j])

    def credited(self) -> Floats:
        """`credited_to` for every i and j."""
        if not self._credited:
            return self.table
        table = self.table.copy()
        for side, counts in self._credited.items():
            table[side] = counts
        return table

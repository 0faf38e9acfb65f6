"""What each pair's own rounds prove. This is all the evidence unless Elo is assumed."""

from collections import defaultdict

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.evidence.betting import Claims, count_results, log_evidence
from tourney.ranking.evidence.bounds import tighten
from tourney.ranking.goal import Pair


class DirectEvidence:
    """A claim stands once any prefix of its pair's stream has certified it.

    So the claims do not depend on how the streams are cut up or interleaved.
    """

    def __init__(self, k: int, margin: float, threshold: float) -> None:
        self.table: Floats = np.zeros((k, k, 5))
        """The five counts of every pair, from either side: `table[i, j, 4]` is i's double wins."""
        self.direct = np.zeros((k, k), dtype=bool)
        self.within = np.zeros((k, k), dtype=bool)
        self._margin, self._threshold = margin, threshold
        self._claims = Claims(margin, threshold)
        self._bounds = np.full((k, k), np.inf)
        self._unbounded: defaultdict[Pair, bytearray] = defaultdict(bytearray)
        """The results that `_bounds` does not reflect yet."""

    def add(self, pair: Pair, results: bytes) -> None:
        self._append(pair, results, list(self._crossings(pair, results)))

    def add_until_claim(self, pair: Pair, results: bytes) -> int | None:
        """Append results up to the first that certifies something new; say how many that took."""
        crossings = self._crossings(pair, results)
        first = min(crossings.values(), default=None)
        self._append(pair, results[:first], [c for c, at in crossings.items() if at == first])
        return first

    def bounds(self) -> Floats:
        """For each i and j, the least margin that i is certified to be within of j."""
        bounds = self._bounds
        bounds[self.within] = np.minimum(bounds[self.within], self._margin)
        bounds[self.direct] = 0
        tighten(bounds, self.table, self._unbounded, self._threshold)
        self._unbounded.clear()
        return bounds.copy()

    def log_evidence(self, i: int, j: int) -> float:
        """That i is within the margin of j, as it stands now."""
        return float(log_evidence(self.table[i, j], self._margin))

    def all_log_evidence(self, margin: float) -> Floats:
        played, evidence = self.table.sum(axis=2) > 0, np.zeros(self.direct.shape)
        evidence[played] = log_evidence(self.table[played], margin)
        return evidence

    def _crossings(self, pair: Pair, results: bytes) -> dict[int, int]:
        i, j = pair
        made = (self.direct[i, j], self.direct[j, i], self.within[i, j], self.within[j, i])
        pending = [claim for claim in range(4 if self._margin else 2) if not made[claim]]
        return self._claims.crossings(self.table[pair], results, pending)

    def _append(self, pair: Pair, results: bytes, claims: list[int]) -> None:
        i, j = pair
        self.table[i, j] += count_results(results)
        self.table[j, i] = self.table[i, j, ::-1]
        self._unbounded[pair] += results
        for claim in claims:
            side = (j, i) if claim % 2 else (i, j)
            self.within[side] = True
            self.direct[side] |= claim < 2

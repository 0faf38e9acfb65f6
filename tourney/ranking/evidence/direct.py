"""What each pair's own rounds prove. This is all the evidence unless Elo is assumed."""

from collections import defaultdict

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.evidence.betting import Claims, log_evidence
from tourney.ranking.evidence.bounds import tighten
from tourney.ranking.evidence.counts import Counts, Sums
from tourney.ranking.goal import Pair
from tourney.ranking.results import credits_of


class DirectEvidence:
    """A claim stands once any prefix of its pair's stream has certified it.

    So the claims do not depend on how the streams are cut up or interleaved.
    """

    def __init__(self, k: int, margin: float, threshold: float) -> None:
        self.counts = Counts(k)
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
        tighten(bounds, self.counts.credited(), self._unbounded, self._threshold)
        self._unbounded.clear()
        return bounds.copy()

    def log_evidence(self, i: int, j: int) -> float:
        """That i is within the margin of j, as it stands now."""
        return float(log_evidence(self.counts.credited_to(i, j), self._margin))

    def all_log_evidence(self, margin: float) -> Floats:
        table = self.counts.credited()
        played, evidence = table.sum(axis=2) > 0, np.zeros(self.direct.shape)
        evidence[played] = log_evidence(table[played], margin)
        return evidence

    def sums(self) -> Sums:
        return Sums.of(self.counts.credited())

    def _crossings(self, pair: Pair, results: bytes) -> dict[int, int]:
        i, j = pair
        made = (self.direct[i, j], self.direct[j, i], self.within[i, j], self.within[j, i])
        pending = [claim for claim in range(4 if self._margin else 2) if not made[claim]]
        counts = self.counts
        if counts.is_plain(pair, results):
            return self._claims.crossings(counts.table[pair], results, pending)
        found: dict[int, int] = {}
        for second, credited in enumerate(credits_of(results)):
            # From its own side, each item's claims are those of a pair's first.
            own = [claim - second for claim in pending if claim % 2 == second]
            before = counts.credited_to(j, i) if second else counts.credited_to(i, j)
            crossings = self._claims.crossings(before, credited, own)
            found |= {claim + second: at for claim, at in crossings.items()}
        return found

    def _append(self, pair: Pair, results: bytes, claims: list[int]) -> None:
        i, j = pair
        self.counts.add(pair, results)
        self._unbounded[pair] += results
        for claim in claims:
            side = (j, i) if claim % 2 else (i, j)
            self.within[side] = True
            self.direct[side] |= claim < 2

"""What each pair's own rounds prove. It needs no model of the engines."""

from collections import defaultdict

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.evidence.betting import Crossings, log_evidence
from tourney.ranking.evidence.bounds import tighten
from tourney.ranking.evidence.counts import Counts, Sums
from tourney.ranking.evidence.protocol import Claims, by_transitivity
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.played import Batch
from tourney.ranking.results import credits_of


class DirectEvidence:
    """A claim stands once any prefix of its pair's stream has certified it.

    So the claims do not depend on how the streams are cut up or interleaved.
    """

    pools = False

    def __init__(self, k: int, goal: Goal) -> None:
        self.counts = Counts(k)
        self._stronger = np.zeros((k, k), dtype=bool)
        self._within = np.zeros((k, k), dtype=bool)
        self._k, self._margin, self._threshold = k, goal.margin, goal.threshold(k)
        self._crossings = Crossings(goal.margin, self._threshold)
        self._bounds: Floats = np.full((k, k), np.inf)
        self._unbounded: defaultdict[Pair, bytearray] = defaultdict(bytearray)
        """The results that `_bounds` does not reflect yet."""

    @staticmethod
    def infer(bounds: Floats, margin: float) -> Claims:
        return by_transitivity(bounds, margin)

    def add(self, pair: Pair, results: bytes) -> None:
        if pair[1] < self._k:
            self._append(pair, results, list(self._new_claims(pair, results)))

    def add_until_claim(self, pair: Pair, results: bytes) -> int | None:
        claims = self._new_claims(pair, results)
        first = min(claims.values(), default=None)
        self._append(pair, results[:first], [claim for claim, at in claims.items() if at == first])
        return first

    def add_batch(self, batch: Batch) -> None:
        """It does not matter how the rounds were planned."""

    def bounds(self) -> Floats:
        self._bounds = np.minimum(self._bounds, self.rough_bounds())
        tighten(self._bounds, self.counts.credited(), self._unbounded, self._threshold)
        self._unbounded.clear()
        return self._bounds.copy()

    def rough_bounds(self) -> Floats:
        return np.where(self._stronger, 0.0, np.where(self._within, self._margin, np.inf))

    def log_evidence(self, margin: float) -> Floats:
        table = self.counts.credited()
        played, evidence = table.sum(axis=2) > 0, np.zeros((self._k, self._k))
        evidence[played] = log_evidence(table[played], margin)
        return evidence

    def sums(self) -> Sums:
        return Sums.of(self.counts.credited())

    def fit(self) -> None:
        """A cycle shows in the claims themselves."""

    def _new_claims(self, pair: Pair, results: bytes) -> dict[int, int]:
        """Each, with the number of results that it takes."""
        i, j = pair
        made = (self._stronger[i, j], self._stronger[j, i], self._within[i, j], self._within[j, i])
        pending = [claim for claim in range(4 if self._margin else 2) if not made[claim]]
        counts = self.counts
        if counts.is_plain(pair, results):
            return self._crossings.find(counts.table[pair], results, pending)
        found: dict[int, int] = {}
        for second, credited in enumerate(credits_of(results)):
            # From its own side, each engine's claims are those of a pair's first.
            own = [claim - second for claim in pending if claim % 2 == second]
            before = counts.credited_to(j, i) if second else counts.credited_to(i, j)
            crossings = self._crossings.find(before, credited, own)
            found |= {claim + second: at for claim, at in crossings.items()}
        return found

    def _append(self, pair: Pair, results: bytes, claims: list[int]) -> None:
        i, j = pair
        self.counts.add(pair, results)
        self._unbounded[pair] += results
        for claim in claims:
            side = (j, i) if claim % 2 else (i, j)
            self._within[side] = True
            self._stronger[side] |= claim < 2

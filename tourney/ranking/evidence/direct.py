"""What each pair's own rounds prove. It needs no model of the engines."""

import math
from collections import defaultdict

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.evidence.betting import (
    UNSTAKED,
    Crossing,
    Staked,
    count_results,
    log_evidence,
    running_counts,
)
from tourney.ranking.evidence.bounds import tighten
from tourney.ranking.evidence.counts import Counts, Sums
from tourney.ranking.evidence.protocol import Claims, by_transitivity
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.played import Choice, Stake
from tourney.ranking.results import credits_of

Side = tuple[int, int]
"""The engine that a claim favours, and its opponent."""
_BLOCK = 8192


class DirectEvidence:
    """A claim stands once any prefix of its pair's stream has certified it.

    So the claims do not depend on how the streams are cut up, or on when the stakes are given.
    """

    pools = False

    def __init__(self, k: int, goal: Goal) -> None:
        self.counts = Counts(k)
        self._k, self._threshold = k, goal.threshold(k)
        self._crossings = {m: Crossing(m, self._threshold) for m in (goal.margin, 0.0)}
        self._rough: Floats = np.full((k, k), np.inf)
        self._bounds: Floats = np.full((k, k), np.inf)
        self._streams: defaultdict[Pair, bytearray] = defaultdict(bytearray)
        self._unbounded: dict[Pair, int] = {}
        """Where the rounds begin that `_bounds` does not reflect yet."""
        self._stakes_weight = goal.delta * goal.shares.stakes * math.exp(self._threshold)
        self._waiting: defaultdict[Pair, list[Stake]] = defaultdict(list)
        """The stakes whose first round has not been seen."""
        self._staked: dict[Side, Staked] = {}

    @staticmethod
    def infer(bounds: Floats, margin: float) -> Claims:
        return by_transitivity(bounds, margin)

    def add(self, pair: Pair, results: bytes) -> None:
        if pair[1] < self._k:
            self._append(pair, results, self._new_claims(pair, results))

    def add_until_claim(self, pair: Pair, results: bytes) -> int | None:
        claims = self._new_claims(pair, results)
        first = min((at for at, _, _ in claims), default=None)
        self._append(pair, results[:first], [claim for claim in claims if claim[0] == first])
        return first

    def add_choice(self, choice: Choice) -> None:
        if not (isinstance(choice, Stake) and self._stakes_weight and choice.pair[1] < self._k):
            return
        pair, start = choice.pair, choice.start
        self._waiting[pair].append(choice)
        if start < len(self._streams[pair]):
            self._append(pair, b"", self._new_claims(pair, b"", start))
            self._unbounded[pair] = min(self._unbounded[pair], start)

    def bounds(self) -> Floats:
        self._bounds = np.minimum(self._bounds, self._rough)
        new = {pair: self._streams[pair][start:] for pair, start in self._unbounded.items()}
        tighten(self._bounds, self.counts.credited(), new, self._threshold, self._staked)
        self._unbounded.clear()
        return self._bounds.copy()

    def rough_bounds(self) -> Floats:
        return self._rough.copy()

    leader_bounds = rough_bounds

    def log_evidence(self, margin: float) -> Floats:
        table = self.counts.credited()
        played, evidence = table.sum(axis=2) > 0, np.zeros((self._k, self._k))
        evidence[played] = log_evidence(table[played], margin)
        for side, staked in self._staked.items():
            evidence[side] = log_evidence(table[side], margin, staked)
        return evidence

    def staked(self) -> dict[Side, Staked]:
        return dict(self._staked)

    def sums(self) -> Sums:
        return Sums.of(self.counts.credited())

    def fit(self) -> None:
        """A cycle shows in the claims themselves."""

    def _new_claims(
        self, pair: Pair, more: bytes, start: int | None = None
    ) -> list[tuple[int, Side, float]]:
        """Each with the rounds that it takes, from the stream's end or else from `start`."""
        self._start_stakes(pair, more)
        again = b"" if start is None else bytes(self._streams[pair][start:])
        claims = []
        for side, credited in zip((pair, pair[::-1]), credits_of(again + more), strict=True):
            counts = self.counts.credited_to(*side)
            if again:
                counts = counts - count_results(credited[: len(again)])
            margins = [margin for margin in self._crossings if margin < self._rough[side]]
            for offset in range(0, len(credited) if margins else 0, _BLOCK):
                running = counts + running_counts(credited[offset : offset + _BLOCK])
                counts = running[-1]
                # The evidence grows with the margin, so a narrower one cannot be certified first.
                while margins:
                    at = self._crossings[margins[0]].find(running, self._staked.get(side, UNSTAKED))
                    if at is None:
                        break
                    claims.append((offset + at, side, margins.pop(0)))
        return claims

    def _start_stakes(self, pair: Pair, more: bytes) -> None:
        length = len(self._streams[pair]) + len(more)
        due = [stake for stake in self._waiting.get(pair, ()) if stake.start < length]
        if not due:
            return
        self._waiting[pair] = [stake for stake in self._waiting[pair] if stake.start >= length]
        stakes = [(stake.bet, stake.start, stake.amount * self._stakes_weight) for stake in due]
        streams = credits_of(bytes(self._streams[pair]) + more)
        for side, credited in zip((pair, pair[::-1]), streams, strict=True):
            old, new = self._staked.get(side, UNSTAKED), Staked.of(credited, stakes)
            weights = np.maximum(old.log_weights, new.log_weights)
            self._staked[side] = Staked(weights, old.before + new.before)

    def _append(self, pair: Pair, results: bytes, claims: list[tuple[int, Side, float]]) -> None:
        self.counts.add(pair, results)
        self._unbounded.setdefault(pair, len(self._streams[pair]))
        self._streams[pair] += results
        for _, side, margin in claims:
            self._rough[side] = min(self._rough[side], margin)

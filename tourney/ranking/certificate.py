"""The certificate: every claim that the results so far prove, whoever chose the pairings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tourney.ranking import ratings
from tourney.ranking.arrays import Bools, Floats
from tourney.ranking.batch import Batch
from tourney.ranking.evidence.direct import DirectEvidence
from tourney.ranking.evidence.elo import EloEvidence
from tourney.ranking.fit_test import elo_fit_test
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.summary import (
    Summary,
    settle,
    summarise,
    summarise_bounds,
    summarise_version_1,
)

__all__ = ["Certificate", "Summary"]

Streams = Mapping[Pair, bytes | bytearray]
_POINTS = np.linspace(0.0, 2.0, 5)  # of a round, by its result


class Certificate:
    """With probability at least 1 - δ, nothing that this ever claims is false.

    It ranks the items below `k`. Those from `k` up to `goal.field` have left the tournament. If
    Elo is assumed, their rounds still count, as rounds against a common opponent.
    """

    def __init__(self, k: int, goal: Goal) -> None:
        self.k = k
        self.goal = goal
        self.threshold = goal.threshold(k)
        self._field = max(k, goal.field or 0)
        self.evidence = (
            EloEvidence(self._field, k, goal.margin, self.threshold)
            if goal.assume == "elo"
            else DirectEvidence(k, goal.margin, self.threshold)
        )
        self.rounds: Counter[Pair] = Counter()
        """How many of each pair's rounds have been added."""
        self._batches = 0
        self._strength: Floats | None = None
        self._working: Summary | None = None

    @classmethod
    def of(
        cls,
        k: int,
        goal: Goal,
        streams: Streams,
        batches: Sequence[Batch] = (),
        read: Mapping[Pair, int] | None = None,
    ) -> "Certificate":
        """With `read`, it stands on just so many rounds of each stream among the first k items."""
        if read is not None:
            streams = {p: s[: read.get(p, 0)] if p[1] < k else s for p, s in streams.items()}
        certificate = cls(k, goal)
        certificate.update(streams, batches)
        return certificate

    def update(self, streams: Streams, batches: Sequence[Batch] = ()) -> set[Pair]:
        """Take in what the streams and the list of all batches have gained since the last call.

        A batch must be given no later than its first round. Returns the pairs that have grown.
        """
        if isinstance(self.evidence, EloEvidence):
            for batch in batches[self._batches :]:
                self.evidence.add_batch(batch)
                self._batches += 1
                if batch.stalled:
                    self._working = None
        rounds = self.rounds
        grown = {pair for pair, stream in streams.items() if len(stream) > rounds.get(pair, 0)}
        for pair in grown:
            self.add(pair, bytes(streams[pair][rounds[pair] :]))
        return grown

    def add(self, pair: Pair, results: bytes) -> None:
        """Append the next results of the pair's stream."""
        self._begin_change(pair)
        self.rounds[pair] += len(results)
        if pair[1] < self.k or isinstance(self.evidence, EloEvidence):
            self.evidence.add(pair, bytes(results))

    def add_until_claim(self, pair: Pair, results: bytes) -> int | None:
        """Append results up to the first that certifies something new; say how many that took."""
        assert isinstance(self.evidence, DirectEvidence), "a batch counts only as a whole"
        self._begin_change(pair)
        used = self.evidence.add_until_claim(pair, results)
        self.rounds[pair] += len(results) if used is None else used
        return used

    @property
    def table(self) -> Floats:
        """The five counts of every pair, from either side: `table[i, j, 4]` is i's double wins."""
        return self.evidence.counts.table[: self.k, : self.k]

    def credited(self) -> Floats:
        """As `table`, for the credits on which the claims for i against j stand."""
        return self.evidence.counts.credited()[: self.k, : self.k]

    @property
    def direct(self) -> Bools:
        """The evidence on i and j shows that i is stronger."""
        return self.evidence.direct[: self.k, : self.k]

    @property
    def within(self) -> Bools:
        """The evidence on i and j shows that i is within the goal's margin of j."""
        return self.evidence.within[: self.k, : self.k]

    def within_margin(self, margin: float) -> Bools:
        """As `within`, for any margin."""
        return self.within if margin == self.goal.margin else self.bounds() <= margin

    def bounds(self) -> Floats:
        """The least margin that the evidence on i and j shows i to be within of j."""
        return self.evidence.bounds()[: self.k, : self.k]

    def counts(self, pair: Pair) -> tuple[int, ...]:
        """How many rounds gave the pair's first 0, 1, 2, 3 and 4 half-points."""
        return tuple(int(count) for count in self.table[pair])

    def all_counts(self) -> dict[Pair, tuple[int, ...]]:
        """`counts` for each pair of the first k items that has a round that is not blank."""
        pairs = [pair for pair, rounds in self.rounds.items() if rounds and pair[1] < self.k]
        table = self.table
        counts = {pair: tuple(map(int, table[pair].tolist())) for pair in pairs}
        return {pair: five for pair, five in counts.items() if any(five)}

    def progress(self, i: int, j: int) -> float:
        """How near the evidence is to showing that i may stand above j, from 0 to 1."""
        if self.within[i, j]:
            return 1.0
        return min(1.0, max(0.0, self.evidence.log_evidence(i, j) / self.threshold))

    def strength(self) -> Floats:
        """Estimated ratings, in logits."""
        if self._strength is None:
            # Rounding keeps the order of equals from hanging on the last bit of a fit.
            self._strength = ratings.strengths(self.table @ _POINTS).round(6)
        return self._strength

    def summary(self) -> Summary:
        strength = self.strength()
        placed = self.evidence.counts.table[: self.k].sum(axis=(1, 2)) > 0
        summary = summarise_bounds(self.bounds(), self.within, self.goal, strength, placed)
        if self.goal.assume == "elo":
            table = self.evidence.counts.table  # the model must hold for items that have left, too
            if len(table) > self.k:
                strength = ratings.strengths(table @ _POINTS)
            summary = replace(summary, fit=elo_fit_test(table, strength))
        return summary

    def summary_version_1(self) -> Summary:
        """The order, ranks and settled pairs as version 1 of the log states them."""
        return summarise_version_1(self.bounds(), self.within, self.goal, self.strength())

    def working_summary(self) -> Summary:
        """In the order that settles the most pairs. Its bounds are exact only under Elo."""
        if self._working is None:
            if self.goal.assume == "elo":
                self._working = settle(self.bounds(), self.within, self.goal, self.strength())
            else:
                self._working = summarise(self.direct, self.within, self.goal, self.strength())
        return self._working

    def has_ended(self) -> bool:
        """Whether the goal is met, or no game could bring it nearer. Quicker than `summary`."""
        summary = self.working_summary()
        return summary.met or not summary.open.any()

    def _begin_change(self, pair: Pair) -> None:
        self._strength = self._working = None
        if not 0 <= pair[0] < pair[1] < self._field:
            raise ValueError(f"{pair} is not a pair of {self._field} items, the lower index first")

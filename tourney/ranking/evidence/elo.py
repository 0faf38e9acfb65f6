"""What the rounds prove if the engines follow the Elo model. docs/guarantee.md has the proof.

For each ordered pair and each margin of a fixed list, the evidence is a product of factors
1 + bet · payoff, one for each observation (see couples.py). The bet is the same throughout a
batch, and follows from the pair's observations in earlier batches (see elo_bets.py).
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tourney.ranking import graphs
from tourney.ranking.arrays import Bools, Floats, Ints
from tourney.ranking.evidence import couples
from tourney.ranking.evidence.betting import BETS, OUTCOMES, Staked, count_results, mix
from tourney.ranking.evidence.bounds import tighten
from tourney.ranking.evidence.counts import Counts, Sums, strengths
from tourney.ranking.evidence.elo_bets import EDGES, MARGINS, MOMENTS, bets
from tourney.ranking.evidence.fit_test import FitTest, elo_fit_test
from tourney.ranking.evidence.protocol import Claims, by_transitivity
from tourney.ranking.goal import MAX_MARGIN, Goal, Pair
from tourney.ranking.played import Batch, Choice, Stake
from tourney.ranking.results import credits_of

_PAIRS_AT_ONCE = 1024
_PAYOFFS = couples.LEADS + EDGES[:, None] * couples.WEIGHTS
_LOG_FACTORS = np.log1p((OUTCOMES + EDGES[:, None])[..., None] * BETS)


class EloEvidence:
    """Counts whole batches, in the order they were planned.

    What it claims depends on the streams and the batches, and not on when they were given. It
    waits for each batch to be complete, unless that has stalled or only lacks rounds of engines
    that have left. Their rounds still count, as rounds against a common opponent.
    """

    def __init__(self, k: int, goal: Goal) -> None:
        self._k, self._present = max(k, goal.field or 0), k
        self._threshold = goal.threshold(k) - math.log(goal.shares.pooled)
        self._stakes_weight = goal.delta * goal.shares.stakes * math.exp(self._threshold)
        leader = goal.delta * goal.shares.leader
        self._leader_threshold = math.log((self._k - 1) / leader) if leader else math.inf
        self.pools = self._k > 2
        self._streams: defaultdict[Pair, bytearray] = defaultdict(bytearray)
        self._batches: list[Batch] = []
        self._direct_stakes: defaultdict[Pair, list[tuple[int, int, float]]] = defaultdict(list)
        self._not_awaited: set[int] = set()
        self._stalled: set[int] = set()
        """Those of them that were never complete. The others lack only voided rounds."""
        self._counts = Counts(self._k)
        self._tabled: dict[Pair, int] = {}
        """For the streams that have grown, how much of them `_counts` has."""
        self._start_again()

    @staticmethod
    def infer(bounds: Floats, margin: float) -> Claims:
        """The bounds are on differences of ratings, so they add along chains."""
        claims = by_transitivity(bounds, margin)
        if claims.on_cycle.any():
            return replace(claims, disproved=True)
        chained = graphs.shortest_paths(claims.bounds, MAX_MARGIN)
        np.fill_diagonal(chained, 0.0)
        within = (chained <= margin) & ~np.eye(len(bounds), dtype=bool)
        return replace(claims, bounds=chained, within=within)

    def _start_again(self) -> None:
        self._products = _Products(self._k, self._threshold, self._leader_threshold)
        self._counted = 0
        self._used: defaultdict[Pair, int] = defaultdict(int)
        """How much of each stream is in the products, with the rounds that were missing."""

    def add(self, pair: Pair, results: bytes) -> None:
        stream = self._streams[pair]
        if results and len(stream) < self._used.get(pair, 0):
            self._start_again()  # These rounds were counted as missing.
        self._tabled.setdefault(pair, len(stream))
        stream += results

    def add_until_claim(self, pair: Pair, results: bytes) -> None:
        """A batch counts only as a whole."""
        self.add(pair, results)

    def add_choice(self, choice: Choice) -> None:
        if isinstance(choice, Batch):
            known = self._batches[-1].known if self._batches else 0
            self._stalled.update(number for number in choice.stalled if number >= known)
            self._not_awaited.update(choice.stalled)
            self._batches.append(choice)
        elif isinstance(choice, Stake) and self._stakes_weight and not self._batches:
            weight = choice.amount * self._stakes_weight
            self._direct_stakes[choice.pair].append((choice.bet, choice.start, weight))

    @property
    def counts(self) -> Counts:
        """Of all the rounds, whether or not their batch is complete."""
        for pair, start in self._tabled.items():
            self._counts.add(pair, bytes(self._streams[pair][start:]))
        self._tabled.clear()
        return self._counts

    def bounds(self) -> Floats:
        """An engine that is within some margin of the best, whichever that is, is so of all."""
        self._catch_up()
        bounds = self._products.bounds.copy()
        if self._leader_threshold < np.inf:
            np.minimum(bounds, self.leader_bounds().max(axis=1)[:, None], out=bounds)
            np.fill_diagonal(bounds, np.inf)
        return bounds

    rough_bounds = bounds

    def leader_bounds(self) -> Floats:
        """Only the last step of a chain, to the best, may be one of the leader's."""
        self._catch_up()
        products = self._products
        chained = graphs.shortest_paths(products.bounds, MAX_MARGIN)
        last_steps = np.minimum(products.leader_bounds, chained)
        bounds: Floats = np.array([(row[:, None] + last_steps).min(axis=0) for row in chained])
        return bounds

    def staked(self) -> dict[tuple[int, int], Staked]:
        return {}

    def log_evidence(self, margin: float) -> Floats:
        self._catch_up()
        column = MARGINS.searchsorted(margin, "right") - 1
        return self._products.log_evidence.reshape(self._k, self._k, -1)[..., column]

    def sums(self) -> Sums:
        """Of the batches that have been counted."""
        self._catch_up()
        moments = self._products.moments(self._stalled).reshape(self._k, self._k, -1)
        return Sums(moments[..., 0], moments[..., 1], moments[..., 2])

    def fit(self) -> FitTest | None:
        """The model must hold for the engines that have left, too."""
        return elo_fit_test(self.counts.table, strengths(self.counts.table))

    def _catch_up(self) -> None:
        if not self._batches:
            self._count_unbatched({pair: len(stream) for pair, stream in self._streams.items()})
        while self._counted < len(self._batches) and self._is_ready(self._counted):
            self._count(self._counted)
            self._counted += 1
        if self._batches and not self._counted:
            starts = self._batches[0].rounds.items()
            self._count_unbatched({p: min(at, len(self._streams[p])) for p, (at, _) in starts})

    def _is_ready(self, number: int) -> bool:
        batch = self._batches[number]
        return number in self._not_awaited or all(
            pair[1] >= self._present or len(self._streams[pair]) >= batch.end(pair)
            for pair in batch.rounds
        )

    def _count(self, number: int) -> None:
        batch = self._batches[number]
        # A batch that was once complete can lack only voided rounds.
        voided = number < self._batches[-1].known and number not in self._stalled
        self._products.learn(batch.known, self._stalled)
        starts = {pair: first for pair, (first, _) in batch.rounds.items()}
        self._count_unbatched(starts, voided=voided)
        for pair, amount in batch.stakes.items() if self._stakes_weight else ():
            self._products.add_stake(pair, amount * self._stakes_weight)
        rounds = {}
        for pair, (first, count) in batch.rounds.items():
            if first < self._used[pair]:
                raise ValueError(f"round {first} of {pair} is in two batches")
            self._used[pair] = first + count
            if count:
                rounds[pair] = bytes(self._streams[pair][first : first + count]), count
        if rounds:
            observed = couples.observations(rounds, self._k, batch.distances, voided=voided)
            self._products.multiply(number, *observed)

    def _count_unbatched(self, ends: dict[Pair, int], *, voided: bool = False) -> None:
        rounds = {}
        for pair, end in ends.items():
            start = self._used[pair]
            if end > start:
                results = self._streams[pair][start:end]
                rounds[pair] = results, 0 if voided else end - start - len(results)
                self._used[pair] = end
        if rounds and not self._counted:
            self._products.certify_prefixes(rounds, self._staked_before_batches(rounds))
        if rounds:
            self._products.multiply_unbatched(self._counted, rounds)

    def _staked_before_batches(self, pairs: Iterable[Pair]) -> dict[tuple[int, int], Staked]:
        staked = {}
        for pair in self._direct_stakes.keys() & pairs:
            sides = credits_of(bytes(self._streams[pair]))
            for side, credited in zip((pair, pair[::-1]), sides, strict=True):
                staked[side] = Staked.of(credited, self._direct_stakes[pair])
        return staked


class _Products:
    """The evidence for every ordered pair i·k + j and every margin."""

    def __init__(self, k: int, threshold: float, leader_threshold: float) -> None:
        self._k, self._threshold, self._leader_threshold = k, threshold, leader_threshold
        self.leader_bounds = np.full((k, k), np.inf)
        self.bounds = np.full((k, k), np.inf)
        self.log_evidence: Floats = np.zeros((k * k, len(MARGINS)))
        """Infinite once it has reached the threshold."""
        self._known: Floats = np.zeros((k * k, 5))
        """The moments of the observations that the bets may follow from."""
        self._unknown: list[tuple[int, Ints, Floats]] = []
        """The rest: the batch's number, pairs, and their moments."""
        self._unbatched: Floats = np.zeros((k, k, 5))

    def learn(self, known: int, stalled: set[int]) -> None:
        """Let the bets follow from the first `known` batches, except those that stalled."""
        for number, pairs, moments in self._unknown:
            if number < known and number not in stalled:
                self._known[pairs] += moments
        self._unknown = [entry for entry in self._unknown if entry[0] >= known]

    def moments(self, stalled: set[int]) -> Floats:
        """Of all the observations, except in the batches that stalled."""
        total = self._known.copy()
        for number, pairs, moments in self._unknown:
            if number not in stalled:
                total[pairs] += moments
        return total

    def add_stake(self, pair: Pair, weight: float) -> None:
        cells = [pair[0] * self._k + pair[1], pair[1] * self._k + pair[0]]
        self.log_evidence[cells] = np.logaddexp(self.log_evidence[cells], math.log(weight))

    def multiply(self, number: int, pairs: Ints, counts: Floats) -> None:
        """By a batch's observations: `counts` has how many of each kind each pair has."""
        kinds = counts.any(axis=0)
        payoffs = _PAYOFFS[:, kinds]
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            some, seen = pairs[start:][:_PAIRS_AT_ONCE], counts[start:][:_PAIRS_AT_ONCE]
            stakes = bets(self._known[some])
            row, column = np.nonzero((self.log_evidence[some] < np.inf) & (stakes > 0))
            gains = np.log1p(stakes[row, column, None] * payoffs[column])
            self.log_evidence[some[row], column] += np.einsum(
                "ij,ij->i", gains, seen[:, kinds][row]
            )
            self._certify(some)
        self._unknown.append((number, pairs, counts @ MOMENTS))

    def multiply_unbatched(self, number: int, rounds: dict[Pair, tuple[bytearray, int]]) -> None:
        """By each pair's results and its number of missing rounds, with the bets of betting.py."""
        cells, added = [], []
        for (i, j), (results, missing) in rounds.items():
            first, second = map(count_results, credits_of(bytes(results)))
            losses = missing * np.eye(5)[0]
            for side, counts in (((i, j), first + losses), ((j, i), second + losses)):
                before = mix(self._unbatched[side] @ _LOG_FACTORS)
                self._unbatched[side] += counts
                cells.append(side[0] * self._k + side[1])
                self.log_evidence[cells[-1]] += mix(self._unbatched[side] @ _LOG_FACTORS) - before
                added.append(counts)
        if number:
            self._certify(np.array(cells))
        self._unknown.append(
            (number, np.array(cells), np.array(added) @ couples.ROUND_KINDS @ MOMENTS)
        )

    def certify_prefixes(
        self, rounds: dict[Pair, tuple[bytearray, int]], staked: dict[tuple[int, int], Staked]
    ) -> None:
        """The rounds before the first batch certify all that they would as direct evidence."""
        new, table = (
            {pair: results for pair, (results, _) in rounds.items()},
            self._unbatched.copy(),
        )
        for (i, j), results in new.items():
            table[[i, j], [j, i]] += list(map(count_results, credits_of(bytes(results))))
        tighten(self.bounds, table, new, self._threshold, staked)

    def _certify(self, pairs: Ints) -> None:
        evidence = self.log_evidence[pairs]
        reached = evidence >= self._threshold
        self.log_evidence[pairs] = np.where(reached, np.inf, evidence)
        _lower(self.bounds, pairs, reached)
        if self._leader_threshold < np.inf:
            _lower(self.leader_bounds, pairs, evidence >= self._leader_threshold)


def _lower(bounds: Floats, pairs: Ints, reached: Bools) -> None:
    """A margin is certified once its evidence, and that of every wider one, has sufficed."""
    reached = reached | (bounds.flat[pairs][:, None] <= MARGINS)
    certified = np.logical_and.accumulate(reached[:, ::-1], axis=1).sum(axis=1)
    least = np.append(np.inf, MARGINS[::-1])[certified]
    bounds.flat[pairs] = np.minimum(bounds.flat[pairs], least)

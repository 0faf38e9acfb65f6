"""A bisection's rounds, and what they prove. Runs, `status`, `verify` and the simulation share it.

Of N commits, N - 1 can be convicted and BAD can be cleared. Each of those claims stands on one
pair's own rounds, at δ/N, so no plan can make one false. docs/guarantee.md has the proof.
"""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.bisection.belief import Belief
from tourney.ranking.bisection.commits import Commits
from tourney.ranking.bisection.leads import Leads
from tourney.ranking.bisection.plan import batch_size, plan
from tourney.ranking.bisection.rest import Rest
from tourney.ranking.evidence.betting import (
    OUTCOMES,
    Crossing,
    count_results,
    edge,
    log_evidence,
    running_counts,
)
from tourney.ranking.goal import Pair
from tourney.ranking.obstacles import LEAST_FAULTS, STANDARD_ERRORS, is_exhausted
from tourney.ranking.results import LEAST_GAIN, credits_of, estimated


@dataclass(frozen=True)
class Convicted:
    """The newer commit of this link is weaker than the older."""

    link: Pair


@dataclass(frozen=True)
class Cleared:
    """BAD is within the margin of GOOD."""


@dataclass(frozen=True)
class OutOfReach:
    """Too many of this pair's rounds are no evidence. This ends a run, and claims nothing."""

    pair: Pair


Verdict = Convicted | Cleared | OutOfReach


class _Claim:
    """That one commit of a pair is within a margin of the other. Once shown, it stays so."""

    def __init__(self, margin: float, threshold: float) -> None:
        self.margin, self.counts, self.is_shown = margin, np.zeros(5), False
        self._crossing = Crossing(margin, threshold)

    def add(self, credited: bytes) -> None:
        running = self.counts + running_counts(credited)
        self.is_shown = self.is_shown or self._crossing.find(running) is not None
        self.counts = running[-1]


class Search:
    """`commits` may be replaced as more becomes known about them."""

    def __init__(self, commits: Commits, delta: float, margin: float) -> None:
        self.commits, self._margin = commits, margin
        self.threshold = math.log(commits.count) - math.log(delta)
        self.streams: dict[Pair, bytearray] = {}
        self.counts: dict[Pair, Floats] = {}  # for estimates
        self._drops: dict[Pair, _Claim] = {}  # of every pair, since any may become a link
        self._no_loss = _Claim(margin, self.threshold)

    @property
    def rounds(self) -> int:
        return sum(map(len, self.streams.values()))

    def add(self, pair: Pair, results: bytes) -> None:
        """The pair's next rounds, in the order in which they were begun."""
        if not results:
            return
        if pair not in self.streams:
            self.streams[pair], self._drops[pair] = bytearray(), _Claim(0, self.threshold)
        self.streams[pair] += results
        self.counts[pair] = self.counts.get(pair, np.zeros(5)) + count_results(estimated(results))
        older, newer = credits_of(results)
        self._drops[pair].add(older)
        if pair == self.commits.ends:
            self._no_loss.add(newer)

    def verdict(self) -> Verdict | None:
        ends = self.commits.ends
        links = [link for link in self.commits.links if link in self._drops]
        convicted = [link for link in links if self._drops[link].is_shown]
        if convicted:
            return Convicted(max(convicted, key=self.progress))
        if self._no_loss.is_shown:
            return Cleared()
        for link in links:
            if self._is_blocked(self._drops[link], self.counts[link]):
                return OutOfReach(link)
        if ends in self.streams and (
            self._is_blocked(self._no_loss, self.counts[ends][::-1])
            or is_exhausted(bytes(self.streams[ends]))
        ):
            return OutOfReach(ends)
        return None

    def progress(self, link: Pair) -> float:
        """The log-evidence against it, as a share of what convicts. It stays at 1 once there."""
        claim = self._drops.get(link)
        if not claim:
            return 0.0
        share = float(log_evidence(claim.counts)) / self.threshold
        return max(1.0, share) if claim.is_shown else share

    def belief(self) -> Belief:
        return Belief(self._leads())

    def rest(self, link: Pair) -> Rest | None:
        """None if there are no other commits."""
        if link == self.commits.ends:
            return None
        return Rest.of(self._leads().in_elo(), link)

    def plan(self, slots: int) -> Counter[Pair]:
        """The rounds to play next, or none at the end. It may have commits that are not built."""
        verdict, rounds = self.verdict(), max(slots, batch_size(self.rounds))
        if not verdict:
            return plan(self.commits, self.belief(), self._margin, rounds)
        if isinstance(verdict, Convicted) and self._is_rest_in_doubt(verdict.link):
            return Counter({self.commits.ends: rounds})
        return Counter()

    def _leads(self) -> Leads:
        """If one program has beaten itself, it loads something that its check did not show."""
        commits = self.commits
        if any(self._drops[pair].is_shown for pair in self._drops.keys() & commits.same_program):
            commits = replace(commits, same_program=frozenset())
        return Leads.of(commits, self.counts)

    def _is_rest_in_doubt(self, link: Pair) -> bool:
        """GOOD then plays BAD, for no more rounds than the conviction took."""
        rest, played = self.rest(link), len(self.streams.get(self.commits.ends, b""))
        return bool(rest and not rest.is_known and played < len(self.streams[link]))

    def _is_blocked(self, claim: _Claim, scored: Floats) -> bool:
        """Whether the scores would show it, and the credits leave too little ever to do so."""
        if (scored - claim.counts) @ OUTCOMES < LEAST_FAULTS / 2:
            return False
        payoffs = OUTCOMES + edge(claim.margin)
        hoped = claim.counts @ payoffs + STANDARD_ERRORS * math.sqrt(claim.counts @ payoffs**2)
        is_too_little = hoped < LEAST_GAIN * (scored @ payoffs)
        return bool(is_too_little and log_evidence(scored, claim.margin) >= self.threshold)

"""Drives a sorter whose rounds are planned in batches: which are unfinished, and when to plan more.

A round counts as part of a couple only if its batch was fixed before the round was begun. So
nothing is played ahead. Instead, several batches are kept planned, and no slot waits for the last
game of one. The plan depends on timing, so a run resumes from its logged batches.
"""

from collections.abc import Collection, Mapping

import numpy as np

from tourney.ranking.certificate import Certificate
from tourney.ranking.drivers.protocol import RoundsLeft, planner_for
from tourney.ranking.evidence.fit_test import NEAR
from tourney.ranking.goal import Pair
from tourney.ranking.played import Batch, Played, unstaked
from tourney.ranking.settings import Question
from tourney.ranking.sorters.frontier.common_opponents import CommonOpponents
from tourney.ranking.sorters.frontier.stakes import pooled_stakes
from tourney.ranking.sorters.planner import APART, Situation, Together
from tourney.ranking.sorters.streams import RoundRequest

_STAKES_GROWTH = 1.5
"""Of the rounds, between two batches that have stakes."""
_ROUNDS_TO_JUDGE = 8
"""Of an engine, before its rating says which others are near."""
_ROUNDS_A_SLOT = 5
"""Kept planned. Most are there for the rounds that end while a long one holds up their stream."""
_PARTS = 8
"""The batches into which a plan for rounds in a row is cut. Most of them then count before the
next plan is made, which would otherwise repeat it for pairs that are already settled."""


class BatchDriver:
    def __init__(
        self, question: Question, played: Played, certificate: Certificate, rounds_left: RoundsLeft
    ) -> None:
        streams, begun = played.streams, played.begun
        batches = [choice for choice in played.choices if isinstance(choice, Batch)]
        self.order: tuple[int, ...] | None = None
        self.choices, self._batches = list(played.choices), batches
        self.certificate = certificate
        self._planner = planner_for(question) or CommonOpponents()
        self._streams, self._rounds_left = streams, rounds_left
        self._forms_couples = not question.shares_openings
        self._ends = {pair: batch.end(pair) for batch in batches for pair in batch.rounds}
        lengths = {pair: max(len(stream), begun.get(pair, 0)) for pair, stream in streams.items()}
        self._unbatched = {
            pair: rounds
            for pair, rounds in {**begun, **lengths}.items()
            if rounds > self._ends.get(pair, 0)
        }
        """The pairs with rounds that were begun outside any batch. The next batch lists them."""
        self._ends |= self._unbatched
        self._stalled = {number for batch in batches for number in batch.stalled}
        self._unfinished = {n: dict.fromkeys(batch.rounds) for n, batch in enumerate(batches)}
        """For each batch that lacks results, the pairs that lack them."""
        self._lacking: dict[Pair, int] = {}
        """For the pairs of the field, the planned rounds without a result."""
        self._requests: dict[Pair, RoundRequest] = {}
        self._next_stakes = 0.0
        self._checked = False
        """The goal has been checked since the last batch was completed."""
        certificate.update(streams, self.choices)
        self._refresh(self._ends)

    @property
    def read(self) -> Mapping[Pair, int]:
        certificate = self.certificate
        return {pair: n for pair, n in certificate.rounds.items() if pair[1] < certificate.k}

    def advance(
        self, slots: int = 1, unavailable: Collection[int] = (), together: Together = APART
    ) -> list[RoundRequest]:
        if self.order is not None:
            return []
        requests = self._wanted(slots, unavailable, together)
        if not requests:
            self.order = self.certificate.summary().order
        return requests

    def _wanted(
        self, slots: int, unavailable: Collection[int], together: Together
    ) -> list[RoundRequest]:
        self._refresh(self.certificate.update(self._streams, self.choices))
        if not self._checked and self._planner.finished(self.certificate):
            return []
        self._checked = True
        wanted = _ROUNDS_A_SLOT * (slots - 1) + 1
        while self._playable(unavailable) < wanted and self._add_batch(
            slots, unavailable, together
        ):
            pass
        if not self._playable(()):  # Only an engine that cannot play could help, so ask for it.
            self._add_batch(slots, (), together)
        return list(self._requests.values())

    def _refresh(self, changed: Collection[Pair]) -> None:
        """Strike off the pairs that have their results, and ask for what the others lack."""
        rounds, k = self.certificate.rounds, self.certificate.k
        wanted: dict[Pair, RoundRequest] = {}
        for number, pairs in list(self._unfinished.items()):
            planned, before = self._batches[number].rounds, len(pairs)
            for pair in [p for p in min(changed, planned, key=len) if p in pairs and p in changed]:
                first, count = planned[pair]
                if rounds[pair] >= first + count:
                    del pairs[pair]
                elif pair[1] < k and pair not in wanted:
                    # Its part in its earliest unfinished batch, with leave to go on to its last.
                    start, limit = min(first, rounds[pair]), self._ends[pair]
                    wanted[pair] = RoundRequest(pair, start, first + count, limit, number)
            if len(pairs) < before and all(pair[1] >= k for pair in pairs):
                self._checked = False
            if not pairs:
                del self._unfinished[number]
        for pair in changed:
            self._requests.pop(pair, None)
            self._lacking.pop(pair, None)
        self._requests |= wanted
        self._lacking |= {pair: self._ends[pair] - rounds[pair] for pair in wanted}

    def _playable(self, unavailable: Collection[int]) -> int:
        """The planned rounds without a result, among the engines that can play."""
        if not unavailable:
            return sum(self._lacking.values())
        lacking = self._lacking.items()
        return sum(n for (i, j), n in lacking if i not in unavailable and j not in unavailable)

    def _add_batch(self, slots: int, unavailable: Collection[int], together: Together) -> bool:
        k = self.certificate.k
        available = ~np.isin(np.arange(k), list(unavailable))
        planned = {pair: end for pair, end in self._ends.items() if pair[1] < k}
        left = self._rounds_left(sum(planned.values()))
        if left < 1 and self._playable(unavailable):
            return False
        situation = Situation(planned, slots, left, available if unavailable else None, together)
        more = self._planner.plan(self.certificate, situation)
        if not more and not self._unbatched:
            return False
        for part in _in_parts(more, _PARTS if together.wanted > 1 else 1):
            self._append(part, unavailable, left)
        return True

    def _append(self, more: dict[Pair, int], unavailable: Collection[int], left: float) -> None:
        counts = dict.fromkeys(self._unbatched, 0) | more
        rounds = {pair: (self._ends.get(pair, 0), counts[pair]) for pair in sorted(counts)}
        self._unbatched = {}
        self._ends |= {pair: first + count for pair, (first, count) in rounds.items()}
        known, stalled = self._known_and_stalled(unavailable)
        batch = Batch(rounds, known, stalled, self._distances(rounds), self._stakes(left))
        self._unfinished[len(self._batches)] = dict.fromkeys(rounds)
        self._batches.append(batch)
        self.choices.append(batch)
        self.certificate.update({}, self.choices)
        self._refresh(rounds)

    def _stakes(self, budget: float) -> dict[Pair, float]:
        rounds = self.certificate.rounds.total()
        if not self.certificate.goal.shares.stakes or rounds <= self._next_stakes:
            return {}
        self._next_stakes = _STAKES_GROWTH * rounds
        return pooled_stakes(self.certificate, unstaked(self.choices), max(budget, 0))

    def _distances(self, pairs: Collection[Pair]) -> dict[Pair, int]:
        k, strength = self.certificate.k, self.certificate.strength().tolist()
        is_known = (self.certificate.table.sum(axis=(1, 2)) >= _ROUNDS_TO_JUDGE).tolist()
        distances = dict.fromkeys(pairs, 2)
        for i, j in pairs if self._forms_couples else ():
            if j < k and is_known[i] and is_known[j]:
                distances[i, j] = min(2, int(abs(strength[i] - strength[j]) / NEAR))
        return {pair: distance for pair, distance in distances.items() if distance}

    def _known_and_stalled(self, unavailable: Collection[int]) -> tuple[int, tuple[int, ...]]:
        """A batch stalls when all the rounds that it lacks are of engines that cannot play."""
        k = self.certificate.k
        awaited = {
            number
            for number, pairs in self._unfinished.items()
            if any(j < k and i not in unavailable and j not in unavailable for i, j in pairs)
        }
        known = self._batches[-1].known if self._batches else 0
        while known < len(self._batches) and known not in awaited:
            known += 1
        stalled = sorted(n for n in self._unfinished.keys() - awaited - self._stalled if n < known)
        self._stalled.update(stalled)
        self._checked &= not stalled
        return known, tuple(stalled)


def _in_parts(rounds: Mapping[Pair, int], most: int) -> list[dict[Pair, int]]:
    """At least one, and as even as they can be."""
    parts = min(most, max(rounds.values(), default=1))
    shares = ({p: (n + at) // parts for p, n in rounds.items()} for at in reversed(range(parts)))
    return [{pair: n for pair, n in share.items() if n} for share in shares]

"""Which game a free slot plays next. No I/O here.

A slot plays both games of a round, one after the other, so they share a machine and warm engines.
Rounds are begun in order on each stream: first what the sorter expects to read, then ahead of it.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from tourney.games.rules import Opening
from tourney.log.state import LogState, Stream, pairing_of
from tourney.play.job import Job
from tourney.ranking.driver import RoundRequest
from tourney.ranking.goal import Pair
from tourney.runner.executor import Slot

# In a large field the next pair's engines are rarely running, so a slot stays a while with its own.
_LARGE_FIELD = 8
_STAY = 8  # rounds
_AHEAD = 8  # rounds a slot: with no bound, one hung game would let the others spend the budget


class OpeningSource(Protocol):
    def sequence(self, name_a: str, name_b: str, used: Sequence[int], /) -> Iterator[Opening]: ...


def most_behind(
    requests: Sequence[RoundRequest], begun: Mapping[Pair, int], slots: int
) -> RoundRequest | None:
    """The want with the smallest share of its rounds begun. Past 1, that is playing ahead."""
    reach = _AHEAD * slots
    return min(
        (
            request
            for request in requests
            if begun.get(request.pair, 0)
            < (request.limit or request.upto + request.upto // 4 + reach)
        ),
        key=lambda request: (
            request.later
            + (begun.get(request.pair, 0) - request.read) / (request.upto - request.read)
        ),
        default=None,
    )


class GameAssigner:
    def __init__(
        self, log: LogState, names: Sequence[str], openings: OpeningSource, budget: float
    ) -> None:
        self.requests: Sequence[RoundRequest] = ()
        self.slots = 1
        self._log, self._names, self._openings = log, names, openings
        self._budget = budget  # games not yet promised to a slot
        self._begun: dict[Pair, int] = {}  # rounds, by pair
        self._sources: dict[Pair, Iterator[Opening]] = {}
        self._owed: deque[list[Job]] = deque()  # what is missing from rounds already begun
        self._second: dict[Slot, Job] = {}
        self._stay: dict[Slot, tuple[Pair, int]] = {}
        index = {name: i for i, name in enumerate(names)}
        for (one, other), stream in log.streams.items():
            if one in index and other in index:
                self._resume((min(index[one], index[other]), max(index[one], index[other])), stream)

    def take(self, slot: Slot) -> Job | None:
        if job := self._second.pop(slot, None):
            return job
        if self._budget >= 1 and (jobs := self._owed.popleft() if self._owed else self._new(slot)):
            self._budget -= 1
            if len(jobs) == 2 and self._budget >= 1:
                self._budget -= 1
                self._second[slot] = jobs[1]
            elif len(jobs) == 2:
                self._owed.append(jobs[1:])
            return jobs[0]
        # With no round left to begin, help another slot of the same machine to finish its own.
        other = next((other for other in self._second if other.worker == slot.worker), None)
        return self._second.pop(other) if other else None

    def give_back(self, slot: Slot, job: Job | None) -> None:
        """Takes back all that was promised to a slot that has gone."""
        if jobs := [lost for lost in (job, self._second.pop(slot, None)) if lost]:
            self._owed.append(jobs)
            self._budget += len(jobs)

    def waiting_slots(self) -> set[Slot]:
        """Those that have the second game of a round to play."""
        return set(self._second)

    @property
    def spent(self) -> bool:
        return self._budget < 1 and not self._second

    def _resume(self, pair: Pair, stream: Stream) -> None:
        self._begun[pair] = len(stream.results)
        last = max((number for number, _ in stream.early), default=-1)
        for number in range(len(stream.results), last + 1):
            jobs = [job for leg, job in enumerate(self._begin(pair)) if not stream.has(number, leg)]
            if jobs:
                self._owed.append(jobs)

    def _new(self, slot: Slot) -> list[Job]:
        requests, begun = self.requests, self._begun
        pair, stayed = self._stay.get(slot, (None, _STAY))
        if not (
            pair
            and stayed < _STAY
            and len(self._names) > _LARGE_FIELD
            and any(request.pair == pair and begun[pair] < request.upto for request in requests)
        ):
            if not (behind := most_behind(requests, begun, self.slots)):
                return []
            pair, stayed = behind.pair, 0
        self._stay[slot] = pair, stayed + 1
        return self._begin(pair)

    def _begin(self, pair: Pair) -> list[Job]:
        one, other = pairing_of(self._names[pair[0]], self._names[pair[1]])
        number = self._begun.get(pair, 0)
        if pair not in self._sources:
            used = self._log.streams[one, other].openings[:number] if number else ()
            self._sources[pair] = self._openings.sequence(one, other, used)
        opening = next(self._sources[pair])
        self._begun[pair] = number + 1
        return [Job(one, other, number, opening), Job(other, one, number, opening)]

"""Which game a free slot plays next. No I/O here.

A slot plays both games of a round, one after the other, so they share a machine and warm engines.
Rounds are begun in order on each stream: first what the sorter expects to read, then ahead of it.
"""

import functools
from collections import deque
from collections.abc import Callable, Set
from dataclasses import dataclass

from tourney.log.state import LogState
from tourney.log.streams import Stream, pairing_of
from tourney.log.totals import Pairing
from tourney.play.job import Job
from tourney.ranking.goal import Pair
from tourney.ranking.sorters.streams import RoundRequest
from tourney.runner.dealer import Dealer, OpeningSource
from tourney.runner.pairs import Loads, PairChooser
from tourney.runner.pool import FreeSlot, Slot


@dataclass(frozen=True)
class Agenda:
    """What a sorter wants now. Its requests number the engines by their place in `names`."""

    names: tuple[str, ...] = ()
    requests: tuple[RoundRequest, ...] = ()
    pooled: bool = False  # then no two of its rounds may share an opening
    together: int = 1  # rounds of a pair that it can spare, so that its engines stay loaded

    def pairing(self, pair: Pair) -> Pairing:
        return pairing_of(self.names[pair[0]], self.names[pair[1]])

    def to_deal(self) -> dict[Pairing, int]:
        """How many rounds of each pairing must have their openings before any is begun."""
        requests = self.requests if self.pooled else ()
        return {self.pairing(each.pair): each.limit or each.upto for each in requests}


class RankingAssigner:
    def __init__(self, log: LogState, openings: OpeningSource, max_games: float) -> None:
        self.agenda = Agenda()
        self.dealer = Dealer(log, openings)
        self._log, self._max_games = log, max_games
        self._promised = log.totals.games  # those of the log, and those given to a slot since
        self._begun = {pairing: len(stream.results) for pairing, stream in log.streams.items()}
        self._owed: dict[Pairing, deque[list[Job]]] = {}  # missing from rounds already begun
        self._second: dict[Slot, Job] = {}
        self._chooser = PairChooser()
        self.resume()

    def resume(self) -> None:
        """Takes up the log's latest field, and owes the games that its rounds are missing."""
        assert self._log.session
        self.engines: Set[str] = frozenset(self._log.session.engines)
        for pairing, stream in self._log.streams.items():
            if stream.early and not self.dealer.has_begun(pairing) and self.engines >= {*pairing}:
                self._resume(pairing, stream)

    def take(self, free: FreeSlot) -> Job | None:
        slot, avoid = free.slot, free.avoid

        def allowed(names: Pairing) -> bool:
            return all(name in self.engines and name not in avoid for name in names)

        job = self._second.get(slot)
        if job:
            if allowed((job.first, job.second)):
                return self._second.pop(slot)
            self.give_back(slot, None)
        jobs = []
        if self._promised < self._max_games and self.agenda.requests:
            jobs = self._take_owed(allowed) or self._new(free, allowed)
        if jobs:
            self._promised += 1
            if len(jobs) == 2 and self._promised < self._max_games:
                self._promised += 1
                self._second[slot] = jobs[1]
            elif len(jobs) == 2:
                self._owe(jobs[1:])
            return jobs[0]
        # With no round left to begin, help another slot of the same machine to finish its own.
        for other, job in self._second.items():
            names = job.first, job.second
            is_ready = self.agenda.together == 1 or all(map(free.is_loaded, names))
            if other.worker == slot.worker and allowed(names) and is_ready:
                return self._second.pop(other)
        return None

    def give_back(self, slot: Slot, job: Job | None) -> None:
        jobs = [lost for lost in (job, self._second.pop(slot, None)) if lost]
        self._owe(jobs)
        self._promised -= len(jobs)

    def waiting_slots(self) -> Set[Slot]:
        return self._second.keys()

    def begun(self) -> dict[Pairing, int]:
        """How many rounds of each pairing, with or without a result."""
        return dict(self._begun)

    @property
    def wants_games(self) -> bool:
        return bool(self.agenda.requests) and len(self.engines) >= 2

    @property
    def spent(self) -> bool:
        return self._promised >= self._max_games and not self._second

    def _resume(self, pairing: Pairing, stream: Stream) -> None:
        for number in range(len(stream.results), stream.begun):
            both = enumerate(self._begin(pairing))
            self._owe([job for leg, job in both if not stream.has(number, leg)])

    def _owe(self, jobs: list[Job]) -> None:
        if jobs:
            pairing = pairing_of(jobs[0].first, jobs[0].second)
            self._owed.setdefault(pairing, deque()).append(jobs)

    def _take_owed(self, allowed: Callable[[Pairing], bool]) -> list[Job]:
        """The pairings take turns."""
        pairing = next(filter(allowed, self._owed), None)
        if pairing is None:
            return []
        rounds = self._owed.pop(pairing)
        jobs = rounds.popleft()
        if rounds:
            self._owed[pairing] = rounds
        return jobs

    def _new(self, free: FreeSlot, allowed: Callable[[Pairing], bool]) -> list[Job]:
        agenda, requests = self.agenda, self.agenda.requests
        lacks = functools.cache(lambda engine: not free.is_loaded(agenda.names[engine]))

        def begun(pair: Pair) -> int:
            return self._begun.get(agenda.pairing(pair), 0)

        if free.avoid or len(self.engines) < len(agenda.names):
            requests = tuple(each for each in requests if allowed(agenda.pairing(each.pair)))
        loads = Loads(lambda pair: lacks(pair[0]) + lacks(pair[1]), free.load_rounds)
        pair = self._chooser.choose(free.slot, requests, begun, free.slots, loads, agenda.together)
        return self._begin(agenda.pairing(pair)) if pair else []

    def _begin(self, pairing: Pairing) -> list[Job]:
        (one, other), number = pairing, self._begun.get(pairing, 0)
        session = self._log.session
        assert session
        openings = self.dealer.next_round(pairing)
        self._begun[pairing] = number + 1
        if session.conditions.keep_colours:  # the same opening would then make the same game twice
            first, second = sorted(pairing, key=list(session.engines).index)
            return [Job(first, second, number, openings[leg], leg=leg) for leg in (0, 1)]
        return [Job(one, other, number, openings[0]), Job(other, one, number, openings[0])]

"""Which of a sorter's requests a free slot takes up. No I/O here.

Each stream's rounds are begun in their order, whatever is chosen here. So this changes only when
the sorter has its results, and which rounds are played ahead of it.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from tourney.ranking.goal import Pair
from tourney.ranking.sorters.streams import RoundRequest

_AHEAD = 8  # rounds a slot: with no bound, one hung game would let the others spend the budget
_MANY_REQUESTS, _STAY = 100, 8  # among so many, a slot chooses only once in so many rounds


class Loads(NamedTuple):
    """What it costs one slot to take up a pair."""

    needed: Callable[[Pair], int] = lambda _: 0  # how many of its engines would have to start
    rounds: int = 1  # that are worth one of those


class PairChooser:
    """Takes the request that is furthest behind, unless one nearly as far needs fewer loads."""

    def __init__(self) -> None:
        self._stays: dict[Hashable, tuple[Pair, int]] = {}  # by slot, with the rounds to come

    def choose(
        self,
        slot: Hashable,
        requests: Sequence[RoundRequest],
        begun: Callable[[Pair], int],
        slots: int,
        loads: Loads = Loads(),  # noqa: B008
        together: int = 1,
    ) -> Pair | None:
        """A slot that loads an engine stays with it for `together` rounds, if they are allowed."""

        def end(request: RoundRequest) -> int:
            return request.limit or request.upto * 5 // 4 + _AHEAD * slots + together - 1

        pair, left = self._stays.pop(slot, (None, 0))
        own = next((each for each in requests if each.pair == pair), None) if left else None
        if own and begun(own.pair) < (end(own) if together > 1 else own.upto):
            self._stays[slot] = own.pair, left - 1
            return own.pair

        promised = Counter[Pair]()
        for pair, left in self._stays.values() if together > 1 else ():
            promised[pair] += left
        best, least = None, (math.inf, 0.0)
        for request in requests:
            pair, rounds = request.pair, begun(request.pair)
            if rounds >= end(request):
                continue
            size = request.upto - request.read
            behind = request.priority + (rounds + promised[pair] - request.read) / size
            # What the sorter is waiting for comes before what it may want later, at any cost.
            stage, share = divmod(behind, 1)
            if stage <= least[0]:
                cost = stage, share + loads.needed(pair) * loads.rounds / size
                if cost < least:
                    best, least = pair, cost
        if best:
            least_stay = _STAY if len(requests) > _MANY_REQUESTS else 1
            stay = max(least_stay, together if loads.needed(best) else 1)
            self._stays[slot] = best, stay - 1
        return best

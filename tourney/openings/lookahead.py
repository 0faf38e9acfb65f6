"""Has openings made ahead by the worker processes, so that the coordinator need not make them.

This only saves time. A sequence makes for itself, with the same result, whatever opening has not
come back when it is needed.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from tourney.games.registry import read_opening
from tourney.games.rules import Opening, Rules
from tourney.openings.random_moves import add_random_moves, as_opening, random_start
from tourney.openings.seeded_random import SeededRandom

_MOST_AHEAD = 1 << 14  # openings of one pairing
_PER_GAME = 2  # requests that go with one game


class OpeningRecipe(NamedTuple):
    """All that decides the first candidate for an opening."""

    entry: str | None  # of the book, if there is one
    plies: int = 0  # of random moves, if there is a seed
    seed: tuple[int, int] | None = None

    def make(self, rules: Rules) -> Opening | None:
        """None if that candidate cannot be played."""
        entry, rng = self.entry, SeededRandom(*self.seed) if self.seed else None
        if rng and entry:
            rng.below(1)  # the roll that chose the entry
        elif rng:
            entry = random_start(rules, rng)
        assert entry
        try:
            line = read_opening(rules, entry)
        except ValueError:
            return None
        if line.ending() or (rng and not add_random_moves(line, self.plies, rng)):
            return None
        return as_opening(line)


@dataclass(slots=True)
class OpeningRequest:
    recipe: OpeningRecipe
    opening: Opening | None = None
    open: bool = True  # it has not come back, and is still wanted

    def fill(self, opening: Opening | None) -> None:
        self.opening, self.open = opening, False


class OpeningRequests:
    """Those of all pairings that wait for a game to take them to a worker."""

    def __init__(self) -> None:
        self._waiting: deque[OpeningRequest] = deque(maxlen=_MOST_AHEAD)

    def place(self, recipe: OpeningRecipe) -> OpeningRequest:
        request = OpeningRequest(recipe)
        self._waiting.append(request)
        return request

    def take(self) -> list[OpeningRequest]:
        taken: list[OpeningRequest] = []
        while self._waiting and len(taken) < _PER_GAME:
            request = self._waiting.popleft()
            if request.open:
                taken.append(request)
        return taken


class Lookahead:
    """Requests a numbered series, one step further ahead each time that a request is late."""

    def __init__(
        self, requests: OpeningRequests | None, recipe: Callable[[int], OpeningRecipe | None]
    ) -> None:
        self._opening_requests, self._recipe = requests, recipe
        self._placed: dict[int, OpeningRequest] = {}
        self._last = -1

    def take(self, number: int) -> Opening | None:
        """The opening, if it has been made. Each call has the next number."""
        if not self._opening_requests:
            return None
        request = self._placed.pop(number, None)
        late = bool(request and request.open and len(self._placed) < _MOST_AHEAD)
        for _ in range(1 + late):
            self._last = max(self._last, number) + 1
            if recipe := self._recipe(self._last):
                self._placed[self._last] = self._opening_requests.place(recipe)
        if not request:
            return None
        request.open = False
        return request.opening

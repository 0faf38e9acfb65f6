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
_A_GAME = 2  # orders that go with one game


class Draw(NamedTuple):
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
class Order:
    draw: Draw
    opening: Opening | None = None
    open: bool = True  # it has not come back, and is still wanted

    def fill(self, opening: Opening | None) -> None:
        self.opening, self.open = opening, False


class Orders:
    """Those of all pairings that wait for a game to take them to a worker."""

    def __init__(self) -> None:
        self._waiting: deque[Order] = deque(maxlen=_MOST_AHEAD)

    def place(self, draw: Draw) -> Order:
        self._waiting.append(order := Order(draw))
        return order

    def take(self) -> list[Order]:
        taken: list[Order] = []
        while self._waiting and len(taken) < _A_GAME:
            if (order := self._waiting.popleft()).open:
                taken.append(order)
        return taken


class Lookahead:
    """Keeps a numbered series on order, one step further ahead each time that an order is late."""

    def __init__(self, orders: Orders | None, draw: Callable[[int], Draw | None]) -> None:
        self._orders, self._draw = orders, draw
        self._placed: dict[int, Order] = {}
        self._last = -1

    def take(self, number: int) -> Opening | None:
        """The opening, if it has been made. Each call has the next number."""
        if not self._orders:
            return None
        order = self._placed.pop(number, None)
        late = bool(order and order.open and len(self._placed) < _MOST_AHEAD)
        for _ in range(1 + late):
            self._last = max(self._last, number) + 1
            if draw := self._draw(self._last):
                self._placed[self._last] = self._orders.place(draw)
        if not order:
            return None
        order.open = False
        return order.opening

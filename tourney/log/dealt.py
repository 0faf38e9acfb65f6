"""The openings that were dealt to rounds whose evidence is pooled, so that no two share one.

A pairing's openings are numbered from 0: one a round, or one a game where colours are kept.
"""

from array import array
from collections import Counter, defaultdict
from functools import partial
from typing import NamedTuple

from tourney.log.records import Deal
from tourney.log.streams import pairing_of
from tourney.log.totals import Pairing

_NOT_DEALT = -1


class Line(NamedTuple):
    place: int  # in the tournament's one shuffle of the book, or past its end
    key: int


class DealtOpenings:
    def __init__(self) -> None:
        self.next_place = 0
        self.places_played = 0  # up to the last one that has had a game
        self._places: defaultdict[Pairing, array[int]] = defaultdict(partial(array, "q"))
        self._keys: defaultdict[Pairing, array[int]] = defaultdict(partial(array, "q"))
        self._undealt_keys = array("q")
        self._decided: Counter[Pairing] = Counter()

    def line(self, pairing: Pairing, number: int) -> Line | None:
        """None for an opening of the pairing's own sequence."""
        places = self._places.get(pairing, ())
        if number >= len(places) or places[number] == _NOT_DEALT:
            return None
        return Line(places[number], self._keys[pairing][number])

    def decided(self, pairing: Pairing) -> int:
        """How many of its openings can no longer change: up to the last dealt, played or voided."""
        return self._decided[pairing]

    def used_keys(self) -> set[int]:
        """Of all openings that have been dealt or played."""
        return set(self._undealt_keys).union(*self._keys.values())

    def add_deal(self, deal: Deal) -> None:
        for one, other, first, lines in deal.pairings:
            pairing = pairing_of(one, other)
            if first != self._decided[pairing]:
                raise ValueError("the openings are not dealt to the pairing's next rounds")
            places, keys = self._places[pairing], self._keys[pairing]
            skipped = [_NOT_DEALT] * (first - len(places))
            places.extend([*skipped, *(place for place, _ in lines)])
            keys.extend([*skipped, *(int(key, 16) for _, key in lines)])
            self._decided[pairing] = len(places)
            self.next_place = max(self.next_place, places[-1] + 1)

    def add_game(self, pairing: Pairing, number: int, key: int) -> None:
        line = self.line(pairing, number)
        if line:
            self.places_played = max(self.places_played, line.place + 1)
        else:
            self._undealt_keys.append(key)
            self._decided[pairing] = max(self._decided[pairing], number + 1)

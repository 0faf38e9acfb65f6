"""Which opening each round has. No I/O here.

A pairing has a sequence of its own. But pooled evidence joins rounds of different pairings, which
must be independent, so those are dealt openings from one sequence, as they are planned.
"""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from tourney.games.rules import Opening
from tourney.log.records import Deal
from tourney.log.state import LogState
from tourney.log.totals import Pairing


class OpeningSource(Protocol):
    def sequence(self, name_a: str, name_b: str, used: Sequence[int], /) -> Iterator[Opening]: ...

    def to_deal(self, place: int, used: set[int], /) -> Iterator[tuple[int, Opening]]: ...

    def dealt(self, place: int, key: int, /) -> Opening: ...


class Dealer:
    def __init__(self, log: LogState, source: OpeningSource) -> None:
        assert log.session
        self._log, self._source = log, source
        self._per_round = 2 if log.session.conditions.keep_colours else 1
        self._keys: dict[Pairing, array[int]] = {}  # of each pairing's openings so far
        self._own: dict[Pairing, Iterator[Opening]] = {}
        self._to_deal: Iterator[tuple[int, Opening]] | None = None
        self._unplayed: dict[int, Opening] = {}  # those dealt in this run, by place

    def has_begun(self, pairing: Pairing) -> bool:
        """In this run."""
        return pairing in self._keys

    def next_round(self, pairing: Pairing) -> list[Opening]:
        """Its opening, or one for each game. The first is the first round that the log lacks."""
        if pairing not in self._keys:
            stream = self._log.streams.get(pairing)
            self._keys[pairing] = stream.openings(self._per_round == 2) if stream else array("q")
        return [self._next(pairing) for _ in range(self._per_round)]

    def deal(self, planned: Mapping[Pairing, int]) -> Deal | None:
        """To those of so many rounds that have no opening. The log must take it in at once."""
        pairings = []
        for pairing, rounds in planned.items():
            first = self._log.dealt.decided(pairing)
            lines = [self._draw() for _ in range(first, rounds * self._per_round)]
            if lines:
                pairings.append((*pairing, first, lines))
        return Deal(pairings=pairings) if pairings else None

    def _draw(self) -> tuple[int, str]:
        if not self._to_deal:
            used = self._log.dealt.used_keys().union(*self._keys.values())
            self._to_deal = self._source.to_deal(self._log.dealt.next_place, used)
        place, opening = next(self._to_deal)
        self._unplayed[place] = opening
        return place, f"{opening.key:x}"

    def _next(self, pairing: Pairing) -> Opening:
        keys = self._keys[pairing]
        line = self._log.dealt.line(pairing, len(keys))
        if line:
            self._own.pop(pairing, None)  # it goes on from wherever the dealt rounds end
            opening = self._unplayed.pop(line.place, None) or self._source.dealt(*line)
        else:
            if pairing not in self._own:
                self._own[pairing] = self._source.sequence(*pairing, keys[:])
            opening = next(self._own[pairing])
        keys.append(opening.key)
        return opening

"""A pairing's games, put in the order of their rounds."""

from array import array
from typing import NamedTuple

from tourney.log.totals import Pairing


def pairing_of(one: str, other: str) -> Pairing:
    return (one, other) if one < other else (other, one)


class _Game(NamedTuple):
    half_points: int
    opening: int  # its key
    offset: int  # in the journal


class Stream:
    """A pairing's rounds. A round joins `results` only when all before it have.

    A round has two legs, numbered 0 and 1, which are its two games.
    """

    __slots__ = ("_first_legs", "_keys", "_offsets", "early", "results")

    def __init__(self) -> None:
        self.results = bytearray()  # half-points, 0 to 4, for the name that sorts first
        self.early: dict[tuple[int, int], _Game] = {}  # the games after those, by round and leg
        self._first_legs = bytearray()  # the half-points of leg 0 alone
        self._keys = array("q")  # two a round, like the offsets
        self._offsets = array("q")

    def openings(self, both_legs: bool) -> "array[int]":
        """The keys of the openings in `results`: one a round, or one a game."""
        return self._keys[:: 1 if both_legs else 2]

    @property
    def begun(self) -> int:
        """The number of rounds up to the last one that has a game."""
        return max((number + 1 for number, _ in self.early), default=len(self.results))

    def splits(self, rounds: int) -> int:
        """In how many of the first `rounds` each engine won a game."""
        legs = zip(self.results[:rounds], self._first_legs, strict=False)
        return sum(both == 2 and first != 1 for both, first in legs)

    def round_counts(self) -> list[int]:
        """How many whole rounds, in order or not, gave each number of half-points."""
        counts = [self.results.count(half_points) for half_points in range(5)]
        for (number, leg), game in self.early.items():
            if leg and (other := self.early.get((number, 0))):
                counts[game.half_points + other.half_points] += 1
        return counts

    def has(self, round_number: int, leg: int) -> bool:
        return round_number < len(self.results) or (round_number, leg) in self.early

    def offset(self, round_number: int, leg: int) -> int | None:
        if round_number < len(self.results):
            return self._offsets[2 * round_number + leg]
        game = self.early.get((round_number, leg))
        return game.offset if game else None

    def add(
        self, round_number: int, leg: int, half_points: int, opening: int, offset: int = 0
    ) -> None:
        early = self.early
        early[round_number, leg] = _Game(half_points, opening, offset)
        while ((n := len(self.results)), 0) in early and (n, 1) in early:
            one, other = early.pop((n, 0)), early.pop((n, 1))
            self._keys.extend((one.opening, other.opening))
            self._offsets.extend((one.offset, other.offset))
            self._first_legs.append(one.half_points)
            self.results.append(one.half_points + other.half_points)

    def remove(self, round_number: int) -> list[int]:
        """Takes a round out, so that later ones wait for it. Returns its games' offsets."""
        for n in range(round_number, len(self.results)):
            first = self._first_legs[n]
            for leg, half_points in enumerate((first, self.results[n] - first)):
                place = 2 * n + leg
                self.early[n, leg] = _Game(half_points, self._keys[place], self._offsets[place])
        del self.results[round_number:], self._first_legs[round_number:]
        del self._keys[2 * round_number :], self._offsets[2 * round_number :]
        games = (self.early.pop((round_number, leg), None) for leg in (0, 1))
        return [game.offset for game in games if game]

"""A pairing's games, put in the order of their rounds."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from tourney.log.credits import Attempt, Leg, is_copy, is_plain, round_result
from tourney.log.totals import Pairing
from tourney.ranking.goal import ForfeitRule


def pairing_of(one: str, other: str) -> Pairing:
    return (one, other) if one < other else (other, one)


class Marks(NamedTuple):
    """What may keep a game from being plain evidence."""

    forfeited: bool = False
    foregone: bool = False
    moves: int | None = None  # a hash of the game, where openings are repeated
    excused: bool = False


_NO_MARKS = Marks()


class _Game(NamedTuple):
    half_points: int
    opening: int  # its key
    offset: int  # in the journal


class Stream:
    """A pairing's rounds. A round joins `results` only when all before it have.

    A round has two legs, numbered 0 and 1, which are its two games.
    """

    __slots__ = ("_first_legs", "_keys", "_offsets", "_unusual", "early", "results")

    def __init__(self) -> None:
        self.results = bytearray()  # half-points, 0 to 4, for the name that sorts first
        self.early: dict[tuple[int, int], _Game] = {}  # the games after those, by round and leg
        self._first_legs = bytearray()  # the half-points of leg 0 alone
        self._keys = array("q")  # two a round, like the offsets
        self._offsets = array("q")
        self._unusual: _Unusual | None = None  # most streams need none

    def openings(self, both_legs: bool) -> "array[int]":
        """The keys of the openings in `results`: one a round, or one a game."""
        return self._keys[:: 1 if both_legs else 2]

    @property
    def begun(self) -> int:
        """The number of rounds up to the last one that has a game."""
        return max((number + 1 for number, _ in self.early), default=len(self.results))

    def counted(self, rule: ForfeitRule | None, start: int = 0) -> bytes:
        """The rounds from `start` on, as evidence. With no rule, all count as they were scored."""
        results = self.results[start:]
        if rule:
            for number, legs in self.unusual_rounds(start):
                results[number - start] = round_result(*legs, rule).byte
        return bytes(results)

    @property
    def unusual_count(self) -> int:
        """How many of `results` are not plain evidence."""
        return len(self._unusual.rounds) if self._unusual else 0

    def unusual_rounds(self, start: int = 0) -> Iterator[tuple[int, tuple[Leg, Leg]]]:
        """Those from `start` on, each with its number."""
        rounds = self._unusual.rounds if self._unusual else []
        yield from rounds[bisect_left(rounds, start, key=lambda entry: entry[0]) :]

    def copied_rounds(self) -> Iterator[tuple[int, tuple[Leg, Leg]]]:
        return (entry for entry in self.unusual_rounds() if is_copy(*entry[1]))

    def attempts(self) -> Iterator[Attempt]:
        for attempts in self._unusual.attempts.values() if self._unusual else ():
            yield from attempts

    def splits(self, rounds: int) -> int:
        """In how many of the first `rounds`, apart from copies, each engine won a game."""
        copies = {number for number, _ in self.copied_rounds()}
        legs = enumerate(zip(self.results[:rounds], self._first_legs, strict=False))
        return sum(both == 2 and first != 1 and n not in copies for n, (both, first) in legs)

    def round_counts(self) -> list[int]:
        """How many whole rounds that are not copies, in order or not, had each score."""
        counts = [self.results.count(half_points) for half_points in range(5)]
        for number, _ in self.copied_rounds():
            counts[self.results[number]] -= 1
        for (number, leg), game in self.early.items():
            other = self.early.get((number, 0))
            if leg and other:
                counts[game.half_points + other.half_points] += 1
        return counts

    def has(self, round_number: int, leg: int) -> bool:
        return round_number < len(self.results) or (round_number, leg) in self.early

    def has_round(self, number: int) -> bool:
        return self.has(number, 0) and self.has(number, 1)

    def offset(self, round_number: int, leg: int) -> int | None:
        if round_number < len(self.results):
            return self._offsets[2 * round_number + leg]
        game = self.early.get((round_number, leg))
        return game.offset if game else None

    def add(
        self,
        round_number: int,
        leg: int,
        half_points: int,
        opening: int,
        offset: int = 0,
        marks: Marks = _NO_MARKS,
    ) -> None:
        if marks != _NO_MARKS:
            self._unusual = self._unusual or _Unusual()
            self._unusual.marks[round_number, leg] = marks
        early = self.early
        early[round_number, leg] = _Game(half_points, opening, offset)
        while ((n := len(self.results)), 0) in early and (n, 1) in early:
            one, other = early.pop((n, 0)), early.pop((n, 1))
            self._keys.extend((one.opening, other.opening))
            self._offsets.extend((one.offset, other.offset))
            self._first_legs.append(one.half_points)
            self.results.append(one.half_points + other.half_points)
            if self._unusual:
                self._unusual.add_round(n, (one.half_points, other.half_points))

    def add_attempt(self, round_number: int, leg: int, attempt: Attempt) -> None:
        """For a game that is still to come."""
        self._unusual = self._unusual or _Unusual()
        self._unusual.attempts.setdefault((round_number, leg), []).append(attempt)

    def remove(self, round_number: int) -> list[int]:
        """Takes a round out, so that later ones wait for it. Returns its games' offsets."""
        for n in range(round_number, len(self.results)):
            first = self._first_legs[n]
            for leg, half_points in enumerate((first, self.results[n] - first)):
                place = 2 * n + leg
                self.early[n, leg] = _Game(half_points, self._keys[place], self._offsets[place])
        del self.results[round_number:], self._first_legs[round_number:]
        del self._keys[2 * round_number :], self._offsets[2 * round_number :]
        if self._unusual:
            self._unusual.remove(round_number)
        games = (self.early.pop((round_number, leg), None) for leg in (0, 1))
        return [game.offset for game in games if game]


class _Unusual:
    """A stream's rounds that are not plain evidence. Its tables are by round and leg."""

    def __init__(self) -> None:
        self.marks: dict[tuple[int, int], Marks] = {}
        self.attempts: dict[tuple[int, int], list[Attempt]] = {}
        self.rounds: list[tuple[int, tuple[Leg, Leg]]] = []
        self._first_seen: dict[int, tuple[int, int]] = {}  # by a game's hash, in the rounds' order

    def add_round(self, number: int, half_points: tuple[int, int]) -> None:
        legs = self._leg((number, 0), half_points[0]), self._leg((number, 1), half_points[1])
        if not is_plain(*legs):
            self.rounds.append((number, legs))

    def remove(self, number: int) -> None:
        """The later rounds will be added again."""
        for leg in (0, 1):
            self.marks.pop((number, leg), None)
            self.attempts.pop((number, leg), None)
        while self.rounds and self.rounds[-1][0] >= number:
            self.rounds.pop()
        while self._first_seen and next(reversed(self._first_seen.values()))[0] >= number:
            self._first_seen.popitem()

    def _leg(self, game: tuple[int, int], half_points: int) -> Leg:
        forfeited, foregone, moves, excused = self.marks.get(game, _NO_MARKS)
        copy = moves is not None and self._first_seen.setdefault(moves, game) != game
        attempts = tuple(self.attempts.get(game, ()))
        return Leg(half_points, forfeited, foregone, copy, attempts, excused)

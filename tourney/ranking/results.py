"""A round's result as one byte of a stream.

Nearly always that is the half-points, 0 to 4, that the pair's first took. The other values are for
rounds in which an item is credited with less than it scored. Claims in favour of an item use only
its credit. docs/guarantee.md says when a credit is lower, and why that keeps the guarantee.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

BLANK = 5
"""In place of half-points: the round counts as if it had not been played."""
LEAST_GAIN = 0.2
"""A claim is out of reach if the credits leave less than this share of its payoff."""


class Result(NamedTuple):
    score: int
    """The first item's half-points."""
    first_credit: int
    """At most `score`. It may be BLANK only if the first took half of the points or more."""
    second_credit: int
    """Likewise, from the second item's side."""

    @property
    def byte(self) -> int:
        return _BYTES[self]

    def mirrored(self) -> "Result":
        return Result(4 - self.score, self.second_credit, self.first_credit)

    def estimated(self) -> int:
        return BLANK if BLANK in (self.first_credit, self.second_credit) else self.score


_PLAIN = [Result(score, score, 4 - score) for score in range(5)]
_ALL = list(dict.fromkeys([*_PLAIN, *map(Result._make, product(range(5), range(6), range(6)))]))
_BYTES = {result: byte for byte, result in enumerate(_ALL)}
_PLAIN_BYTES = bytes(range(len(_PLAIN)))


def _translation(value: Callable[[Result], int]) -> bytes:
    return bytes(map(value, _ALL)).ljust(256, b"\0")


_SCORES = _translation(lambda result: result.score)
_ESTIMATED = _translation(Result.estimated)
_MIRRORED = _translation(lambda result: result.mirrored().byte)
_FIRST_CREDITS = _translation(lambda result: result.first_credit)
_SECOND_CREDITS = _translation(lambda result: result.second_credit)


def are_plain(results: bytes) -> bool:
    """Whether each item is credited with just what it scored."""
    return not results.translate(None, _PLAIN_BYTES)


def scores(results: bytes) -> bytes:
    """The first item's half-points."""
    return results.translate(_SCORES)


def estimated(results: bytes) -> bytes:
    """What estimates use: the first item's half-points, or BLANK for a round that tells nothing."""
    return results.translate(_ESTIMATED)


def credits_of(results: bytes) -> tuple[bytes, bytes]:
    """The first item's and the second's, each from its own side."""
    return results.translate(_FIRST_CREDITS), results.translate(_SECOND_CREDITS)


def mirrored(results: bytes) -> bytes:
    """The same rounds, with the second item first."""
    return results.translate(_MIRRORED)

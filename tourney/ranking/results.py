"""A round's result as one byte of a stream.

Nearly always that is the half-points, 0 to 4, that the pair's first took. The other values are for
rounds in which an engine is credited with less than it scored. Claims in its favour use only its
credit. docs/guarantee.md says when a credit is lower, and why that keeps the guarantee.
"""

from collections.abc import Callable
from itertools import product, starmap
from typing import NamedTuple

BLANK = 5
"""In place of half-points: the round counts as if it had not been played."""
LEAST_GAIN = 0.2
"""A claim is out of reach if the credits leave less than this share of its payoff."""


class Result(NamedTuple):
    score: int
    """The first engine's half-points."""
    first_credit: int
    """At most `score`. It may be BLANK only if the first took half of the points or more."""
    second_credit: int
    """Likewise, from the second engine's side."""
    foregone: bool = False
    """It is blank because of how it ended. Estimates keep it, or they would be biased."""

    @property
    def byte(self) -> int:
        return _BYTES[self]

    def mirrored(self) -> "Result":
        return Result(4 - self.score, self.second_credit, self.first_credit, self.foregone)

    def is_blank(self) -> bool:
        return BLANK in (self.first_credit, self.second_credit)

    def estimated(self) -> int:
        return BLANK if self.is_blank() and not self.foregone else self.score


FOREGONE = Result(2, BLANK, BLANK, foregone=True)
_PLAIN = [Result(score, score, 4 - score) for score in range(5)]
_CREDITED = starmap(Result, product(range(5), range(BLANK + 1), range(BLANK + 1)))
_ALL = list(dict.fromkeys([*_PLAIN, *_CREDITED, FOREGONE]))
_BYTES = {result: byte for byte, result in enumerate(_ALL)}
_PLAIN_BYTES = bytes(range(len(_PLAIN)))


def _translation(value: Callable[[Result], int]) -> bytes:
    return bytes(map(value, _ALL)).ljust(256, b"\0")


_SCORES = _translation(lambda result: result.score)
_ESTIMATED = _translation(Result.estimated)
_BLANKS = _translation(Result.is_blank)
_MIRRORED = _translation(lambda result: result.mirrored().byte)
_FIRST_CREDITS = _translation(lambda result: result.first_credit)
_SECOND_CREDITS = _translation(lambda result: result.second_credit)


def are_plain(results: bytes) -> bool:
    """Whether each engine is credited with just what it scored."""
    return not results.translate(None, _PLAIN_BYTES)


def scores(results: bytes) -> bytes:
    """The first engine's half-points."""
    return results.translate(_SCORES)


def estimated(results: bytes) -> bytes:
    """What estimates use: the first engine's half-points, or BLANK for a round of copies."""
    return results.translate(_ESTIMATED)


def blanks(results: bytes) -> bytes:
    """1 for each round that is blank for either engine, and 0 for the others."""
    return results.translate(_BLANKS)


def credits_of(results: bytes) -> tuple[bytes, bytes]:
    """The first engine's and the second's, each from its own side."""
    return results.translate(_FIRST_CREDITS), results.translate(_SECOND_CREDITS)


def mirrored(results: bytes) -> bytes:
    """The same rounds, with the second engine first."""
    return results.translate(_MIRRORED)

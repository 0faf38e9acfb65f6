"""Seeded randomness that is part of the log's format, so it must never change.

Of the `random` module, only `Random(int).random()` is promised to stay the same across Python
versions. Everything here rests on that and on BLAKE2.
"""

import json
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from random import Random
from typing import TypeVar

T = TypeVar("T")


def stable_hash(*parts: str | int) -> int:
    """63 bits, so that it fits a signed 64-bit array."""
    return int.from_bytes(blake2b(json.dumps(parts).encode(), digest_size=8).digest()) >> 1


class SeededRandom:
    def __init__(self, *seed: str | int) -> None:
        self._random = Random(stable_hash(*seed)).random

    def below(self, limit: int) -> int:
        return int(self._random() * limit)

    def shuffled(self, items: Sequence[T]) -> Iterator[T]:
        """Rolls only as far as it is read."""
        left = list(items)
        while left:
            yield left.pop(self.below(len(left)))


def shuffled_index(index: int, size: int, seed: int) -> int:
    """The item at `index` in a shuffle of range(size), without building the shuffle.

    A Feistel network permutes the next power of four; values past the end are fed through again.
    """
    bits = ((size - 1).bit_length() + 1) // 2
    mask = (1 << bits) - 1
    while True:
        left, right = index >> bits, index & mask
        for step in range(6):
            left, right = right, left ^ (stable_hash(seed, step, right) & mask)
        index = left << bits | right
        if index < size:
            return index

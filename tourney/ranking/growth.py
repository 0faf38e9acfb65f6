"""Shares δ out as a field grows. docs/guarantee.md has the proof."""

import math
from decimal import ROUND_CEILING, Context

from tourney.ranking.goal import pair_count

_FIRST_SHARE = 1 / 3
"""Of a field that is expected to grow. The larger fields together use at most twice as much."""


class FieldGrowth:
    """What a log's fields have used of δ, since its first game."""

    def __init__(self) -> None:
        self._first_size, self._first_share = 0, 1.0
        self._level = 0.0
        """The chance of error, in units of δ, at which the latest field tests each pair."""
        self._levels: list[float] = []
        """For each engine, the highest level at which its pairs with earlier ones were tested."""

    def share_for(self, size: int, *, played: bool, expects_more: bool) -> float:
        """The part of δ for a field of this size. `played` says whether the log has a game."""
        if not played:
            return _FIRST_SHARE if expects_more else 1.0
        if size <= self._first_size:
            return self._first_share * pair_count(size) / pair_count(self._first_size)
        return _FIRST_SHARE / (1 + math.log(size / self._first_size)) ** 2

    def begin_field(self, size: int, share: float) -> None:
        if not self._levels:
            self._first_size, self._first_share = size, share
        self._level = share / pair_count(size)
        self._levels = [max(level, self._level) for level in self._levels]

    def count_engines(self, engines: int) -> None:
        """So many engines have now had a game."""
        self._levels += [self._level] * (engines - len(self._levels))

    def error(self, delta: float) -> float:
        """A bound on the chance that any statement was ever false. It is δ, or else rounded up."""
        used = math.fsum(earlier * level for earlier, level in enumerate(self._levels))
        if used <= 1 + 1e-9:
            return delta
        rounded = Context(prec=2, rounding=ROUND_CEILING).create_decimal(f"{used * delta:.9g}")
        return min(1.0, float(rounded))

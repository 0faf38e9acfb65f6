"""Shares δ out: at the start, and as a field grows. docs/guarantee.md has the proof."""

import math
from dataclasses import replace
from decimal import ROUND_CEILING, Context

from tourney.ranking.goal import Goal, Shares, pair_count
from tourney.ranking.methods import Method

_FIRST_SHARE = 1 / 3
"""Of a field that is expected to grow. The larger fields together use at most twice as much."""
_FALLBACK = 0.05
"""For direct evidence, after the pooled has been withdrawn."""
_MOST_TO_STAKE_ON = 200
"""Engines. For more, working the stakes out takes too long."""


def first_shares(method: Method, goal: Goal, k: int, *, expects_more: bool = False) -> Shares:
    """For a tournament that has no game yet."""
    rest = 1 - _FIRST_SHARE
    if expects_more:
        shares = Shares(_FIRST_SHARE)
    elif not (2 < k <= _MOST_TO_STAKE_ON and method.sorter.adaptive) or goal.precision:
        shares = Shares()
    elif goal.pools and goal.top == 1:
        shares = Shares(_FIRST_SHARE, leader=rest)
    else:
        shares = Shares(_FIRST_SHARE, stakes=rest)
    return replace(shares, pooled=1 - _FALLBACK / shares.pairs) if goal.pools else shares


def after_withdrawal(goal: Goal) -> Goal:
    """If nothing was set aside for it, it adds to δ."""
    part = 1 - goal.shares.pooled or _FALLBACK
    return replace(goal, assume="no-cycles", shares=Shares(goal.shares.pairs * part))


class FieldGrowth:
    """What a log's fields have used of δ, since its first game."""

    def __init__(self) -> None:
        self._first_size, self._first = 0, Shares()
        self._level = 0.0
        """The chance of error, in units of δ, at which the latest field tests each pair."""
        self._second_tests = 0.0
        """Of the pairs' share: what direct evidence has used after pooled had all of it."""
        self._levels: list[float] = []
        """For each engine, the highest level at which its pairs with earlier ones were tested."""

    def shares_for(self, size: int, first: Shares, *, is_first_field: bool) -> Shares:
        """For a field of this size, with all that have left. `first` is for a log with no game.

        The leader's share is only for the first field, since another may have another best engine.
        """
        if not self._levels:
            return first
        growth = size / self._first_size
        pairs = self._first.pairs * pair_count(size) / pair_count(self._first_size)
        if growth > 1:
            pairs = _FIRST_SHARE / (1 + math.log(growth)) ** 2
        return replace(self._first, pairs=pairs, leader=self._first.leader * is_first_field)

    def begin_field(self, size: int, shares: Shares) -> None:
        if not self._levels:
            self._first_size, self._first = size, shares
        self._level = shares.pairs / pair_count(size)
        self._levels = [max(level, self._level) for level in self._levels]

    @property
    def has_grown(self) -> bool:
        return len(self._levels) > self._first_size

    def stop_pooling(self, *, withdrawn: bool) -> None:
        """Because the games contradicted the model, or else because the user chose to."""
        self._second_tests = max(self._second_tests, _FALLBACK if withdrawn else 1.0)

    def count_engines(self, engines: int) -> None:
        """So many engines have now had a game."""
        self._levels += [self._level] * (engines - len(self._levels))

    def error(self, delta: float, *, withdrawn: bool = False) -> float:
        """A bound on the chance that any statement was ever false. It is δ, or else rounded up."""
        used = math.fsum(earlier * level for earlier, level in enumerate(self._levels))
        if self._first.pooled == 1:
            used *= 1 + max(self._second_tests, _FALLBACK * withdrawn)
        used += self._first.stakes + self._first.leader
        if used <= 1 + 1e-9:
            return delta
        rounded = Context(prec=2, rounding=ROUND_CEILING).create_decimal(f"{used * delta:.9g}")
        return min(1.0, float(rounded))

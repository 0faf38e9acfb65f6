"""The rounds that have been played, and the choices that were made before them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tourney.ranking.goal import Pair

Streams = Mapping[Pair, bytes | bytearray]
"""Each pair's results in order, a byte a round. See results.py."""


@dataclass(frozen=True)
class Batch:
    """Rounds that a sorter planned before any of them was begun.

    Within a batch, the t-th round of (i, k) is coupled with the t-th round of (k, j).
    Batches are numbered from 0, in the order they were planned.
    """

    rounds: Mapping[Pair, tuple[int, int]]
    """For each pair, the number of its first round in the batch, and how many rounds it has.

    A pair's earlier rounds that no batch holds enter the evidence just before this batch. A count
    of 0 lists a pair for that purpose alone.
    """
    known: int = 0
    """When this was planned, the first so many batches were complete or had stalled.

    Its bets follow from the complete ones alone.
    """
    stalled: tuple[int, ...] = ()
    """The earlier batches that are no longer waited for, because an engine in them cannot play."""
    distances: Mapping[Pair, int] = field(default_factory=dict)
    """How far apart each pair seemed: 0 if near, which is the default, 1 if less so, and 2 if far.

    Two rounds form a couple only if their distances add up to 1 at most.
    """
    stakes: Mapping[Pair, float] = field(default_factory=dict)
    """Amounts, as in `Stake`, that join these pairs' pooled evidence just before this batch."""

    def end(self, pair: Pair) -> int:
        """How long the pair's stream must be for the batch to be complete."""
        first, count = self.rounds[pair]
        return first + count


class Stake(NamedTuple):
    """More weight on one of a pair's bets, in both directions, from one of its rounds on."""

    pair: Pair
    bet: int
    start: int
    amount: float
    """A part of `Shares.stakes`. A tournament's amounts add up to 1 at most."""


@dataclass(frozen=True)
class Withdrawal:
    """The games have contradicted the assumption. From here on, only direct evidence counts."""


Choice = Batch | Stake | Withdrawal
"""What a sorter decides that the evidence depends on. It is logged before more is played."""


def unstaked(choices: Iterable[Choice]) -> float:
    """The part of `Shares.stakes` that has not been handed out."""
    amounts: list[float] = []
    for choice in choices:
        if isinstance(choice, Stake):
            amounts.append(choice.amount)
        elif isinstance(choice, Batch):
            amounts += choice.stakes.values()
    return 1 - math.fsum(amounts)


@dataclass(frozen=True)
class Played:
    """What a sorter starts from. The engines that have left are numbered after the field."""

    streams: Streams
    """They may grow while the sorter runs, but never shrink or change."""
    choices: Sequence[Choice] = ()
    head_start: Mapping[Pair, int] = field(default_factory=dict)
    """How many rounds of each stream were there when the question was set."""
    begun: Mapping[Pair, int] = field(default_factory=dict)
    """The number of each pair's first round that was never begun."""
    seen: Mapping[Pair, int] = field(default_factory=dict)
    """As `begun`, when the question was set."""


def cut(streams: Streams, read: Mapping[Pair, int], k: int) -> dict[Pair, bytes | bytearray]:
    """Just so many rounds of each stream among the first k engines, and all of the others."""
    return {pair: s[: read.get(pair, 0)] if pair[1] < k else s for pair, s in streams.items()}

"""The rounds that have been played, and the batches in which they were planned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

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

    def end(self, pair: Pair) -> int:
        """How long the pair's stream must be for the batch to be complete."""
        first, count = self.rounds[pair]
        return first + count


@dataclass(frozen=True)
class Played:
    """What a sorter starts from. The engines that have left are numbered after the field."""

    streams: Streams
    """They may grow while the sorter runs, but never shrink or change."""
    batches: Sequence[Batch] = ()
    head_start: Mapping[Pair, int] = field(default_factory=dict)
    """How many rounds of each stream were there when the question was set."""
    begun: Mapping[Pair, int] = field(default_factory=dict)
    """The number of each pair's first round that was never begun."""


def cut(streams: Streams, read: Mapping[Pair, int], k: int) -> dict[Pair, bytes | bytearray]:
    """Just so many rounds of each stream among the first k engines, and all of the others."""
    return {pair: s[: read.get(pair, 0)] if pair[1] < k else s for pair, s in streams.items()}

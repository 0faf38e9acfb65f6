"""A batch: rounds that a sorter planned before any of them was begun."""

from collections.abc import Mapping
from dataclasses import dataclass

from tourney.ranking.goal import Pair


@dataclass(frozen=True)
class Batch:
    """Within a batch, the t-th round of (i, k) is coupled with the t-th round of (k, j).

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

"""A planner: a sorter that chooses each batch of rounds from the certificate so far."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from tourney.ranking.arrays import Bools
from tourney.ranking.certificate import Certificate
from tourney.ranking.goal import Pair


class Together(NamedTuple):
    """A wish for several rounds of a pair in a row, since its engines take long to load."""

    wanted: int = 1
    spare: float = math.inf
    """The rounds that all pairs may take for that at one time."""

    def each(self, pairs: int) -> int:
        return max(1, int(min(self.wanted, self.spare / pairs)))

    def ahead(self, k: int) -> int:
        """For a sorter that leaves pairs behind, each with the rounds that it did not read."""
        return self.each(min(2 * k, k * (k - 1) // 2))


APART = Together()


@dataclass(frozen=True, eq=False)
class Situation:
    """What a planner must allow for, beside the certificate."""

    planned: Mapping[Pair, int]
    """Each pair's rounds so far, with those that are planned and have no result yet."""
    least: int = 1
    """A batch should have about this many rounds or more, to keep the slots busy."""
    left: float = float("inf")
    """The rounds that the budget allows beyond those planned."""
    available: Bools | None = None
    """Which engines can play, if some cannot."""
    together: Together = APART

    def can_play(self, pair: Pair) -> bool:
        return self.available is None or bool(self.available[pair[0]] and self.available[pair[1]])


class Planner(Protocol):
    def finished(self, certificate: Certificate) -> bool: ...

    def plan(self, certificate: Certificate, situation: Situation) -> dict[Pair, int]:
        """How many more rounds to play of each pair."""

"""A planner: a sorter that chooses each batch of rounds from the certificate so far."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from tourney.ranking.arrays import Bools
from tourney.ranking.certificate import Certificate
from tourney.ranking.goal import Pair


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
    together: int = 1
    """A pair should have so many rounds or more, since its engines take long to load."""

    def can_play(self, pair: Pair) -> bool:
        return self.available is None or bool(self.available[pair[0]] and self.available[pair[1]])


class Planner(Protocol):
    def finished(self, certificate: Certificate) -> bool: ...

    def plan(self, certificate: Certificate, situation: Situation) -> dict[Pair, int]:
        """How many more rounds to play of each pair."""

"""What a tournament is asked to prove, and how far it has come."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Assumption = Literal["no-cycles", "elo"]
ForfeitRule = Literal["doubt", "count"]
"""With "doubt", a game that an engine failed to finish is evidence for neither engine."""

MAX_MARGIN = 1000
"""In Elo. No wider margin is accepted as a goal, or certified."""

Pair = tuple[int, int]
"""Two engines, the lower index first. A result is the half-points (0 to 4) that the first took."""


class State(StrEnum):
    RUNNING = "running"
    CERTIFIED = "certified"
    PRECISE = "precise"  # every Elo estimate is as narrow as was asked
    BUDGET = "budget"  # or a fixed schedule has ended short of the goal
    INTERRUPTED = "interrupted"
    CYCLE = "cycle"  # certified results contradict every order
    UNRELIABLE = "unreliable"  # too many games are no evidence, or a listed engine cannot play
    UNREACHABLE = "unreachable"  # the installed opponents cannot give a newcomer its precision
    DECIDED = "decided"  # an SPRT has reached a bound
    ESTIMATED = "estimated"  # games from elsewhere


GOAL_MET = (State.CERTIFIED, State.PRECISE, State.DECIDED)


@dataclass(frozen=True)
class Shares:
    """How δ is divided. It is chosen before the first game, and logged."""

    pairs: float = 1.0
    """Divided evenly among all pairs."""
    stakes: float = 0.0
    """Handed out to the pairs that turn out to need it."""
    leader: float = 0.0
    """For the claim that an engine is within some margin of the best one."""
    pooled: float = 1.0
    """The part of `pairs` that pooled evidence uses. The rest is for when it is withdrawn."""


@dataclass(frozen=True)
class Goal:
    """Which pairs to settle, and how surely.

    `field` is the number of engines that the union bound counts, if more than are being ranked.
    """

    delta: float = 0.05
    margin: float = 0.0
    agreement: float = 1.0
    top: int | None = None
    field: int | None = None
    assume: Assumption = "no-cycles"
    precision: float | None = None
    shares: Shares = Shares()

    @property
    def pools(self) -> bool:
        """Whether it assumes more than no cycles, so that a pair gains from other pairs' rounds."""
        return self.assume != "no-cycles"

    def threshold(self, k: int) -> float:
        """The log-evidence that certifies a claim: log 1/α, with δ shared among all pairs."""
        pairs = max(1, pair_count(max(k, self.field or 0)))
        return math.log(pairs) - math.log(self.delta) - math.log(self.shares.pairs)

    def likely_threshold(self, k: int) -> float:
        """For planning: as if the stakes were divided evenly too."""
        return self.threshold(k) - math.log1p(self.shares.stakes / self.shares.pairs)

    def places(self, k: int) -> int:
        """How many of the first places matter."""
        return k if self.top is None else min(k, self.top)

    def pairs_needed(self, k: int) -> int:
        """How many of the pairs that involve those places must be settled."""
        pairs = pair_count(k) - pair_count(k - self.places(k))
        # 0.55 * 780 is a hair over 429 in floating point.
        return math.ceil(self.agreement * pairs - 1e-9)


def pair_count(k: int) -> int:
    return k * (k - 1) // 2


def pair_of(i: int, j: int) -> Pair:
    return (i, j) if i < j else (j, i)

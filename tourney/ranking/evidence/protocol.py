"""What every kind of evidence gives, and what follows from it if there are no cycles."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from tourney.ranking import graphs
from tourney.ranking.arrays import Bools, Floats
from tourney.ranking.evidence.betting import Staked
from tourney.ranking.evidence.counts import Counts, Sums
from tourney.ranking.evidence.fit_test import FitTest
from tourney.ranking.goal import Goal, Pair
from tourney.ranking.played import Choice


@dataclass(frozen=True, eq=False)
class Claims:
    """Each pair's own claims, with what the assumption adds. See `Summary` for the arrays."""

    direct: Bools
    stronger: Bools
    within: Bools
    bounds: Floats
    on_cycle: Bools
    disproved: bool = False
    """The games deny what all the evidence rests on, so it must be withdrawn."""

    @property
    def firm(self) -> Bools:
        return self.stronger & ~self.on_cycle

    @property
    def allowed(self) -> Bools:
        """i may stand above j."""
        return (self.stronger | self.within) & ~self.firm.T


def by_transitivity(bounds: Floats, margin: float) -> Claims:
    """Nothing is inferred once the pairs' own bounds form a cycle."""
    direct: Bools = bounds == 0
    reach = graphs.closure(direct)
    on_cycle = reach & reach.T
    stronger = direct if on_cycle.any() else reach
    inferred = np.where(stronger, 0.0, bounds)
    np.fill_diagonal(inferred, 0.0)
    return Claims(direct, stronger, bounds <= margin, inferred, on_cycle)


class Evidence(Protocol):
    """Bounds on the gaps among k engines. With probability at least 1 - δ, none is ever false.

    The engines from k up to `goal.field` have left. The arrays cover those whose rounds it counts.
    """

    pools: bool
    """Whether a pair's bound rests on the rounds of other pairs too."""

    def __init__(self, k: int, goal: Goal) -> None: ...

    @staticmethod
    def infer(bounds: Floats, margin: float) -> Claims:
        """What such bounds amount to under the assumption."""

    def add(self, pair: Pair, results: bytes) -> None:
        """Append the next results of the pair's stream."""

    def add_until_claim(self, pair: Pair, results: bytes) -> int | None:
        """Append results up to the first that certifies something new; say how many that took."""

    def add_choice(self, choice: Choice) -> None:
        """Those for another kind of evidence are ignored. A batch comes before its rounds."""

    @property
    def counts(self) -> Counts: ...

    def bounds(self) -> Floats:
        """For each i and j, the least margin that i is certified to be within of j."""

    def rough_bounds(self) -> Floats:
        """As `bounds`, or quicker: it need tell only which are 0, and which within the goal's."""

    def leader_bounds(self) -> Floats:
        """As `rough_bounds`, or less: i's bound on j if j is the best. They only steer."""

    def staked(self) -> Mapping[tuple[int, int], Staked]:
        """The stakes for i against j that have started."""

    def log_evidence(self, margin: float) -> Floats:
        """For each i and j, that i is within this margin of j, as it stands now."""

    def sums(self) -> Sums:
        """Of the observations that the bounds stand on."""

    def fit(self) -> FitTest | None:
        """How well the rounds fit the assumption, if it can be tested."""

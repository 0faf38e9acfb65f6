"""The result of a ranking: an order, and the certificate of it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from tourney.ranking.arrays import Bools
from tourney.ranking.goal import GOAL_MET, Pair, State
from tourney.standings.judged import Judged
from tourney.standings.table import Row

if TYPE_CHECKING:
    from tourney.ranking.conclusion import Conclusion, EasierGoal
    from tourney.ranking.evidence.betting import Staked


@dataclass(frozen=True, kw_only=True)
class Ranked(Judged):
    certified_margin: float | None  # as in `Conclusion`
    threshold: float  # the log of the evidence that certifies
    streams: Mapping[Pair, bytes]  # a round a byte, as in ranking/results.py
    staked: Mapping[tuple[int, int], Staked]  # for one engine against another
    suspect_pairs: tuple[Pair, ...]  # as in `Conclusion`
    another_goal: bool  # than the one that the games were played for
    easier_goals: tuple[EasierGoal, ...] = ()

    def claims(self) -> dict[str, Any]:
        return {"certified_margin": self.certified_margin}

    def claims_lead(self, upper: Row, lower: Row) -> bool:
        in_order = self.summary.order.index(upper.index) < self.summary.order.index(lower.index)
        return in_order and bool(self.summary.settled[upper.index, lower.index])

    def with_forecast(self, conclusion: Conclusion) -> Self:
        if self.state in GOAL_MET or self.unreliable:
            return super().with_forecast(conclusion)
        easier = () if self.state is State.RUNNING else conclusion.easier_goals()
        if self.session.conditions.keep_colours:  # a side's advantage would break the Elo model
            easier = tuple(goal for goal in easier if goal.setting != "assume")
        games = conclusion.games_needed
        needed = None if games is None else math.ceil(games)
        return replace(self, games_needed=needed, easier_goals=easier)

    def places(self) -> list[int | None]:
        places = itertools.count(1)
        return [next(places) if self.is_placed(row) else None for row in self.rows]

    @property
    def first_margin(self) -> float | None:
        """The most Elo by which the engine listed first may be weaker than another, rounded up."""
        summary, (first, *others) = self.summary, self.summary.order
        margin = float(summary.bounds[first, others].max(initial=0.0))
        if margin <= self.goal.margin:
            return min(math.ceil(margin), self.goal.margin)
        return math.ceil(margin) if math.isfinite(margin) else None

    @property
    def by_margin(self) -> Bools:
        """i stands above j, and that is settled only because it is within the margin."""
        place = np.argsort(self.summary.order)
        pairs: Bools = self.summary.settled & (place[:, None] < place) & ~self.summary.stronger
        return pairs

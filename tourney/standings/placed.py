"""The result of placing engines on a rating list: estimates, of a precision that was asked for."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from tourney.ranking.goal import GOAL_MET
from tourney.ranking.ratings import UNKNOWN_ERROR
from tourney.standings.judged import Judged
from tourney.standings.listed import Listed
from tourney.standings.table import Row

if TYPE_CHECKING:
    from tourney.ranking.conclusion import Conclusion
    from tourney.ranking.sorters.placing import OutOfReach


@dataclass(frozen=True, kw_only=True)
class Placed(Listed, Judged):
    """It shows no certificate. `summary` is of the field alone."""

    asked: tuple[int, ...]  # the engines that need the precision: the newcomers, or else all
    out_of_reach: OutOfReach | None

    @property
    def precision(self) -> float:
        assert self.goal.precision
        return self.goal.precision

    @property
    def all_names(self) -> list[str]:
        """Of the log's engines, without the history's players."""
        left = (name for session in self.sessions for name in session.left)
        return list(dict.fromkeys([*self.session.engines, *left]))

    @property
    def asked_rows(self) -> list[Row]:
        return [row for row in self.rows if row.index in self.asked]

    def is_on_scale(self, row: Row) -> bool:
        """A sketch has no groups, and gives no interval to an engine that is off the scale."""
        if len(self.ratings.elo) < len(self.names):
            return row.error < UNKNOWN_ERROR
        origin = self.reference[0] if self.reference else self.names.index(next(iter(self.fixed)))
        return self.ratings.linked(row.index, origin)

    def claims(self) -> dict[str, Any]:
        return {}

    def claims_lead(self, upper: Row, lower: Row) -> bool:
        return False

    def with_forecast(self, conclusion: Conclusion) -> Self:
        if self.state in GOAL_MET or self.unreliable:
            return super().with_forecast(conclusion)
        games = conclusion.games_needed
        return replace(self, games_needed=None if games is None else math.ceil(games))

"""What a ranking and a test share: a log's games, judged against its goal."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from tourney.ranking.goal import GOAL_MET, Goal
from tourney.standings.logged import Logged
from tourney.standings.table import Row

if TYPE_CHECKING:  # `rate` starts faster without them
    from tourney.ranking.conclusion import Conclusion
    from tourney.ranking.summary import Summary


@dataclass(frozen=True, kw_only=True)
class Judged(Logged):
    summary: Summary
    goal: Goal  # with the assumption that the claims rest on
    has_grown: bool  # engines were added after the first games
    is_withdrawn: bool  # the games contradicted the session's assumption
    error: float  # the chance, at most, that any statement about this log is or was false
    has_common_opponents: bool  # whose games are evidence on a pair too
    departed: tuple[str, ...]  # engines that have left, and still count as such

    def claims(self) -> dict[str, Any]:
        """What only this kind of result puts in the record that ends a run."""
        raise NotImplementedError

    def with_forecast(self, conclusion: Conclusion) -> Self:
        """Adds how far the goal still is. It is too slow to do for every frame of a live view."""
        return replace(self, games_needed=0) if self.state in GOAL_MET else self

    def is_placed(self, row: Row) -> bool:
        """False for an engine that has not completed a round."""
        return row.games > 0 and row.index not in self.summary.unplaced

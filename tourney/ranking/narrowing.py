"""Going on past the goal: each sorter that finishes is followed by one with a narrower margin.

The certificate holds for all margins at once, so this costs nothing in confidence.
"""

import math

from tourney.ranking.goal import Goal
from tourney.ranking.settings import RankingSettings
from tourney.ranking.summary import Summary

_STEP = 0.8
"""The next margin, as a share of the certified one. A step takes about half as many games again."""


def why_not_narrow(settings: RankingSettings) -> str | None:
    method, goal = settings.method, settings.goal
    if "margin" not in method.sorter.goals:
        return f'sorter "{method.name}" knows no margin'
    if method.rounds:
        return "`rounds` fixes the schedule"
    if goal.precision is not None:
        return "`precision` is a goal with no margin"
    if goal.agreement < 1:
        return "`agreement` leaves some pairs outside any margin"
    return None


def next_margin(goal: Goal, summary: Summary) -> float | None:
    """After a sorter has finished. None if it failed, or has proved the exact order."""
    if not (goal.margin and summary.met and summary.certified_margin is not None):
        return None
    return math.floor(_STEP * min(goal.margin, summary.certified_margin))

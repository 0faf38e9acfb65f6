"""What a run that is short of its goal would save by asking for less."""

import math
from dataclasses import dataclass

from tourney.ranking.certificate import Certificate
from tourney.ranking.forecast.games import can_forecast, easier_goals, forecast
from tourney.ranking.goal import Goal

_WORTH_SHOWING = 0.8  # of the games that the goal itself needs


@dataclass(frozen=True)
class EasierGoal:
    setting: str  # a key of `[ranking]`, and a flag of `run`
    value: str | float
    games: int  # still to play


def games_to_goal(certificate: Certificate, goal: Goal, anchor: int | None) -> float | None:
    """As `frontier` would play. None if it is too early to say, or there seems to be no end."""
    if not can_forecast(certificate):
        return None
    games = forecast(certificate, goal, anchor=anchor).games
    return games if math.isfinite(games) else None


def cheaper_goals(
    certificate: Certificate, anchor: int | None, games_needed: float | None
) -> tuple[EasierGoal, ...]:
    most = math.inf if games_needed is None else _WORTH_SHOWING * games_needed
    return tuple(
        EasierGoal(setting, getattr(goal, setting), math.ceil(games))
        for setting, goal in easier_goals(certificate.goal, certificate.k).items()
        if (games := games_to_goal(certificate, goal, anchor)) is not None and games < most
    )

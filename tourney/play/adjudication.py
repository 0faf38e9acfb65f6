"""Ends games early on the engines' own scores."""

from tourney.engines.conditions import Conditions
from tourney.games.record import MoveInfo
from tourney.games.rules import Ending, Reason, Side


class Adjudicator:
    """Both engines must agree, so one engine's wild scores can neither win nor draw a game."""

    def __init__(self, conditions: Conditions) -> None:
        self._resign, self._draw = conditions.resign, conditions.draw
        self._lead = 0  # plies in a row judged won: positive for the first side
        self._level = 0

    def see(self, mover: Side, info: MoveInfo, plies: int) -> Ending | None:
        """Takes the mover's search for the move that made the game `plies` long."""
        score, bound = info.score, info.bound
        # "At least +900" proves a lead, but "at most +900" proves nothing.
        proving = "lower" if (score or 0) > 0 else "upper"
        if score is None or bound not in (None, proving):
            self._lead = self._level = 0
            return None
        rule = self._resign
        if rule:
            sign = 1 if (score > 0) == (mover is Side.FIRST) else -1
            streak = max(0, self._lead * sign) + 1 if abs(score) >= rule.score else 0
            self._lead = streak * sign
            if streak >= 2 * rule.moves and plies >= 2 * rule.after:
                return Ending(float(sign > 0), Reason.ADJUDICATED_WIN)
        rule = self._draw
        if rule:
            self._level = self._level + 1 if abs(score) <= rule.score and not bound else 0
            if self._level >= 2 * rule.moves and plies >= 2 * rule.after:
                return Ending.draw(Reason.ADJUDICATED_DRAW)
        return None

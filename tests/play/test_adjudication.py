import pytest

from tourney.engines.conditions import Conditions, ScoreRule
from tourney.games.record import MoveInfo
from tourney.games.rules import Ending, Reason, Rules, Side
from tourney.play.adjudication import Adjudicator


def adjudicated(first_score, opening_plies=0, **rules):
    """The length and the ending of a game in which both engines always agree on the score."""
    adjudicator = Adjudicator(Conditions(Rules("chess"), **rules))
    for plies in range(opening_plies + 1, 100):
        mover, score = (Side.FIRST, first_score) if plies % 2 else (Side.SECOND, -first_score)
        ending = adjudicator.see(mover, MoveInfo(score, depth=1, millis=1), plies)
        if ending:
            return plies, ending
    return None


@pytest.mark.parametrize(
    ("after", "opening_plies", "plies"), [(0, 0, 6), (2, 0, 6), (20, 0, 40), (20, 38, 44)]
)
@pytest.mark.parametrize(
    ("rule", "score", "ending"),
    [
        ("resign", 500, Ending(1, Reason.ADJUDICATED_WIN)),
        ("resign", -500, Ending(0, Reason.ADJUDICATED_WIN)),
        ("draw", 500, Ending(0.5, Reason.ADJUDICATED_DRAW)),
    ],
)
def test_no_game_is_adjudicated_before_move_after(rule, score, ending, after, opening_plies, plies):
    rules = {rule: ScoreRule(500, moves=3, after=after)}
    assert adjudicated(score, opening_plies, **rules) == (plies, ending)

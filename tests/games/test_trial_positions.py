"""The positions of the check before a run."""

import pytest

from tourney.games.registry import game_type, new_referee
from tourney.games.rules import Rules

VARIANTS = ("atomic", "antichess", "crazyhouse", "horde", "kingofthehill", "racingkings", "3check")
RULES = [Rules("chess"), Rules("chess", chess960=True), Rules("shogi")]
RULES += [Rules("chess", variant=variant) for variant in VARIANTS]


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_every_trial_position_is_legal_and_undecided(rules):
    positions = game_type(rules).trial_positions
    turns = set()
    for position in (*positions.openings, *positions.later, *positions.sharp):
        referee = new_referee(rules, position.start)
        for move in position.moves:
            assert referee.play(move) == move
            assert referee.ending() is None
        turns.add(referee.turn)
    assert len(turns) == 2
    assert len(set(positions.later)) >= 4

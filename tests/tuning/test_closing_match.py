"""The verdict of a tuning, from logs whose games are made up."""

import pytest

from tests.views.support import forfeit, game, session, write_log
from tourney.tuning.status import read_tuning
from tourney.views.json_output import as_json

OPTIONS = {"A": {"start": 20, "min": 0, "max": 100, "step": 10, "whole": True}}


def verdict(folder, wins=0, losses=0, forfeit_wins=0):
    """After a closing match in which the tuned values won or lost so many whole rounds."""
    rounds = wins + losses + forfeit_wins
    tuning = {"engine": "e", "options": OPTIONS, "rounds": 1, "rate": 1, "match_rounds": rounds}
    sent = [{"A": "30"}, {"A": "10"}]
    records = [
        session(["e +", "e -"]) | {"tuning": tuning},
        game("e +", "e -", 0, 1.0, options=sent),
        game("e -", "e +", 0, 0.0, options=sent[::-1]),
    ]
    write_log(folder, records)
    match = [session(["tuned", "start"])]
    for number, score in enumerate([1.0] * wins + [0.0] * losses):
        match += [game("tuned", "start", number, score), game("start", "tuned", number, 1 - score)]
    for number in range(wins + losses, rounds):
        crashed = forfeit("start", "tuned", number)
        match += [crashed, game("tuned", "start", number, 1.0)]
    write_log(read_tuning(folder).match_folder, match)
    return as_json(read_tuning(folder))["verdict"]


@pytest.mark.parametrize(
    ("wins", "losses", "expected"),
    [(29, 21, "unclear"), (21, 29, "unclear"), (34, 16, "better"), (16, 34, "worse")],
)
def test_only_a_lead_beyond_its_interval_is_a_verdict(tmp_path, wins, losses, expected):
    """Fifty tosses of a fair coin have a standard error of 3.5, so 95% of them give 18 to 32."""
    assert verdict(tmp_path, wins, losses) == expected


def test_a_lead_that_rests_on_forfeits_is_no_verdict(tmp_path):
    assert verdict(tmp_path, wins=16, losses=16, forfeit_wins=18) == "unclear"

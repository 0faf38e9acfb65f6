"""A pooled run that misfits, and the confidence of a log that stops pooling."""

import random

import pytest

from tests.runner.fakes import FakePool, config_for, fake_run
from tourney.games.rules import Reason
from tourney.log.reading import read_log
from tourney.standings.reading import read_standings
from tourney.tools.verify import verify
from tourney.tools.void import void_rounds

FIELD = dict.fromkeys("ABC", 0)
GAPS = {("A", "B"): 90, ("B", "C"): 90, ("A", "C"): 0}


def misfit(slot, job):
    one, other = sorted((job.first, job.second))
    wins = random.Random(repr(job)).random() < 1 / (1 + 10 ** (-GAPS[one, other] / 400))
    return (other if wins else one), Reason.RESIGNATION


def run(folder, before=None, **ranking):
    config = config_for(folder, FIELD, ranking={"margin": 20} | ranking)
    return fake_run(config, FakePool(FIELD, before=before))


@pytest.mark.slow
def test_it_goes_on_with_direct_evidence_and_every_reader_agrees(tmp_path):
    ended = run(tmp_path, misfit, assume="elo")
    assert (ended.state, ended.is_withdrawn, ended.goal.assume) == ("certified", True, "no-cycles")
    assert ended.error == 0.05
    assert verify(ended.folder).problems == ()
    for again in read_standings(ended.folder), run(tmp_path, misfit, assume="elo"):
        assert (again.state, again.games, again.streams) == (
            ended.state,
            ended.games,
            ended.streams,
        )
    assert any(each.TYPE == "withdrawal" for each in read_log(ended.folder).choices)
    void_rounds(ended.folder, "C")
    assert not read_standings(ended.folder).is_withdrawn


@pytest.mark.parametrize(
    ("history", "error"),
    [
        (["elo", "no-cycles"], 0.05),
        (["no-cycles", "elo"], 0.05),
        (["no-cycles", "elo", "no-cycles"], 0.067),
    ],
)
def test_the_stated_error_allows_for_each_way_that_the_games_were_judged(tmp_path, history, error):
    for number, assume in enumerate(history, 1):
        standings = run(tmp_path, assume=assume, max_games=30 * number)
    assert (standings.error, standings.has_grown) == (error, False)

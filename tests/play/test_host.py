"""Outages, and options for one game."""

import asyncio
import contextlib

import pytest

from tests.helpers import NamedHost, mock_spec, play
from tourney.engines.check import limit_check, trial
from tourney.engines.conditions import Conditions
from tourney.engines.limits import Limits
from tourney.errors import EngineUnavailable
from tourney.games.registry import start_position
from tourney.games.rules import Excuse, Opening, Reason, Rules
from tourney.play.job import Job

SHOGI = Rules("shogi")
OPENING = Opening(start_position(SHOGI), (), 0)
GOOD = mock_spec("good")


@contextlib.contextmanager
def hosting(*specs, **facts):
    """A function that plays a game on one host."""

    async def new_host():
        return NamedHost(specs, Conditions(SHOGI, max_plies=4), **facts)

    with asyncio.Runner() as runner:
        host = runner.run(new_host())
        try:
            yield lambda a, b, **keys: runner.run(host.play(Job(a, b, 0, OPENING, **keys)))
        finally:
            runner.run(host.close())


def cause_of_outage(outcome):
    assert outcome.forfeit.excuse is Excuse.OUTAGE
    return outcome.forfeit.cause


@pytest.mark.slow
def test_an_outage_is_excused_and_the_engine_plays_again_after_the_repair(tmp_path):
    broken, told = tmp_path / "broken", tmp_path / "told"
    odd = mock_spec("odd", "--fault", "crash", "--broken-while", broken)
    with hosting(odd, mock_spec("good", "--record", told)) as game:
        assert game("good", "odd").forfeit is None
        broken.touch()
        assert "assertion failed in search" in cause_of_outage(game("good", "odd"))
        with pytest.raises(EngineUnavailable, match="assertion failed in search") as caught:
            game("good", "odd")
        assert caught.value.engine == "odd"
        assert told.read_text().count("usinewgame") == 2  # the retry stopped at the check
        broken.unlink()
        assert game("good", "odd").forfeit is None


@pytest.mark.slow
def test_silence_on_a_clock_is_an_outage_if_the_check_gets_no_answer_either(monkeypatch):
    monkeypatch.setattr(limit_check, "WATCH", 0.1)
    monkeypatch.setattr(trial, "_WARM_UP", 0.1)
    odd = mock_spec("odd", "--fault", "hang", "--in-probe", limits=Limits(byoyomi=0.3))
    assert cause_of_outage(play(odd, GOOD, "shogi"))


def test_an_engine_that_gives_no_legal_move_in_its_check_either_is_unavailable():
    odd = mock_spec("odd", "--fault", "say", "--say", "resigns", "--in-probe")
    assert "answers 'resigns'" in cause_of_outage(play(odd, GOOD, "shogi"))


def test_an_engine_that_was_admitted_by_force_forfeits():
    odd = mock_spec("odd", "--fault", "crash", "--in-probe")
    with hosting(odd, GOOD, failed_trial=True) as game:
        outcome = game("odd", "good")
    assert (outcome.ending.reason, outcome.forfeit.excuse) == (Reason.CRASH, None)


def test_a_jobs_options_last_for_that_game_only(tmp_path):
    told = tmp_path / "told"
    offered = [f"--option={name} type spin default 5 min 0 max 9" for name in "AB"]
    tuned = mock_spec("tuned", "--record", told, *offered, options={"A": "1"})
    with hosting(tuned, GOOD) as game:
        game("good", "tuned", options=((), (("a", "2"), ("B", "3"))))
        game("tuned", "good")
    values = [line.split()[2::2] for line in told.read_text().splitlines() if "setoption" in line]
    assert values == [["A", "2"], ["B", "3"], ["A", "1"], ["B", "5"]]


def test_a_value_of_env_that_an_engine_echoes_is_masked():
    env = {"TOKEN": "hunter2-secret", "WHAT": "assertion failed", "N": "1"}
    echo = mock_spec("echo", "--fault", "say", "--say", env["TOKEN"], env=env)
    forfeit = play(echo, GOOD, "shogi").forfeit
    assert (forfeit.detail, forfeit.conversation[-1]) == ("$TOKEN", "< bestmove $TOKEN")
    assert "> go depth 1" in forfeit.conversation
    crashing = mock_spec("echo", "--fault", "crash", "--in-probe", env=env)
    assert "! $WHAT in search" in cause_of_outage(play(crashing, GOOD, "shogi"))

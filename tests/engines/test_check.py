"""How engines use their time, their moves, their options, and the check of a large field."""

import chess
import pytest

from tests.helpers import Heard, checked, mock_spec, play, with_starter
from tourney.admission import examiner
from tourney.engines.limits import Limits, OwnClockLimits, TimeControl
from tourney.games.rules import Rules

SHOGI = Rules("shogi")
FISCHER = Limits(tc=TimeControl(0.4, 0.01), time_margin=0.3)
BYOYOMI = Limits(byoyomi=0.2, time_margin=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("think", "limits", "warning"),
    [
        ("0.8*byoyomi", BYOYOMI, None),
        ("0.4*byoyomi", BYOYOMI, None),
        ("0", BYOYOMI, "does not use the time it is given"),
        ("0.02", FISCHER, None),
        ("0", Limits(tc=TimeControl(60, 1)), "does not use the time it is given"),
        ("0.3", FISCHER, "most of its clock on one move"),
    ],
    ids=str,
)
def test_time_used_is_compared_with_time_given(think, limits, warning):
    result = checked(mock_spec("a", "--think", think, limits=limits), SHOGI)
    assert result.objections == ()
    assert [warning in text for text in result.warnings] == [True] * bool(warning)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("args", "advice"),
    [
        (("--think", "1*byoyomi", "--margin", 0.3), "Give it byoyomi = 1,"),
        (("--think", "0.02*btime"), "give it tc"),
    ],
    ids=["delay", "ignored"],
)
def test_a_time_that_does_not_reach_the_engine_is_refused_with_one_that_does(args, advice):
    (objection,) = checked(mock_spec("a", *args, limits=BYOYOMI), SHOGI).objections
    assert advice in objection


@pytest.mark.slow
@pytest.mark.parametrize("word", ["wtime", "btime"])
def test_an_engine_that_reads_the_opponents_clock_is_shown_its_own_twice(tmp_path, word):
    args = ("--think", f"0.02*{word}", "--record", tmp_path / "told")
    result = checked(mock_spec("a", *args, limits=FISCHER))
    assert (result.form, result.objections, result.is_ordinary) == (OwnClockLimits, (), False)
    (tmp_path / "told").unlink()
    engine = mock_spec("a", *args, limits=result.conveyed(FISCHER))
    play(engine, mock_spec("b", limits=Limits(tc=TimeControl(600))), max_plies=1)
    assert "go wtime 400 btime 400 winc 10 binc 10" in (tmp_path / "told").read_text()


@pytest.mark.parametrize(
    ("args", "objection"),
    [
        (("--below", 8, "--say", "(none)"), "gives no legal move at depth = 1 in the position"),
        (("--fault", "say", "--say", "a1a1", "--at", 1), f'"{chess.STARTING_FEN}"'),
    ],
    ids=["ending", "opening"],
)
def test_a_legal_move_is_needed_at_every_stage(args, objection):
    result = checked(mock_spec("a", *args))
    assert [objection in text for text in result.objections] == [True]
    assert not result.searches_soundly


def test_resigning_a_level_position_is_refused():
    (objection,) = checked(mock_spec("a", "--resign-at", 1), SHOGI).objections
    assert objection.startswith("resigns at depth = 1")


@pytest.mark.parametrize(
    ("ending", "line", "refused"),
    [
        ("500", "error Flag '--cpuct' must be between 0 and 100.", True),
        ("500", "info string CPuct: invalid value 500, keeping previous config", True),
        ("500", "info string CPuct is now 500", False),
        ("500", "info string loaded, no error", False),
        ("", "info string cannot open book.bin", False),  # it says so at any value
    ],
)
def test_a_value_that_the_engine_rejects_in_words_is_refused(ending, line, refused):
    args = ("--option", "CPuct type string default 1.7", "--reply", ending, line)
    objections = checked(mock_spec("a", *args, options={"CPuct": "500"})).objections
    assert objections == (f"rejects the value of option 'CPuct': {line!r}",) * refused


@pytest.mark.slow
def test_a_large_sweep_shares_processes_and_still_has_every_value_checked(tmp_path, monkeypatch):
    monkeypatch.setattr(examiner, "_PROGRESS_INTERVAL", 0)
    monkeypatch.setattr(examiner, "FULL_CHECKS", 1)
    monkeypatch.setattr(examiner, "_AT_ONCE", 1)
    told, said = tmp_path / "told", []
    offered = ["--option=Threads type spin default 1 min 1 max 59", "--option=Net type string"]
    specs = [
        mock_spec(str(n), "--record", told, *offered, options={"Threads": str(n), "Net": net})
        for n, net in enumerate(["a"] * 58 + ["b"] * 2, 1)
    ]
    found = with_starter(SHOGI, lambda starter: examiner.examine(specs, starter, Heard(said).emit))
    assert [result.check.threads for result in found.values()] == list(range(1, 61))
    assert [name for name, result in found.items() if result.check.objections] == ["60"]
    lines = told.read_text(encoding="utf-8").splitlines()
    assert lines.count("usi") < 6
    assert 60 <= lines.count("go depth 1") < 90
    assert said[-1] == "checked 60 of 60 engines"

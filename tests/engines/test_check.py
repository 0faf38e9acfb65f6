"""How engines use their time, and the check of a large field."""

import pytest

from tests.helpers import checked, mock_spec
from tourney import system
from tourney.engines.check import field_check
from tourney.engines.conditions import Conditions
from tourney.engines.limits import Limits, TimeControl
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
def test_a_large_sweep_shares_processes_and_still_has_every_value_checked(tmp_path, monkeypatch):
    monkeypatch.setattr(field_check, "_PROGRESS_INTERVAL", 0)
    monkeypatch.setattr(field_check, "FULL_CHECKS", 1)
    monkeypatch.setattr(field_check, "_AT_ONCE", 1)
    told, said = tmp_path / "told", []
    offered = ["--option=Threads type spin default 1 min 1 max 59", "--option=Net type string"]
    specs = [
        mock_spec(str(n), "--record", told, *offered, options={"Threads": str(n), "Net": net})
        for n, net in enumerate(["a"] * 58 + ["b"] * 2, 1)
    ]
    found = system.run(field_check.check_field(specs, Conditions(SHOGI), said.append))
    assert [result.threads for result in found.values()] == list(range(1, 61))
    assert [name for name, result in found.items() if result.objections] == ["60"]
    lines = told.read_text(encoding="utf-8").splitlines()
    assert (lines.count("usi"), lines.count("go depth 1")) == (3, 69)
    assert said[-1] == "checked 60 of 60 engines"

"""What holds of every kind of result, in every view."""

import json
import shutil
from dataclasses import replace
from typing import get_args

import pytest

from tests.helpers import OLD_LOGS
from tests.views.support import chain, console, ended, estimated, printed, unwrapped
from tourney.cli.output import Exit, exit_status
from tourney.ranking.goal import State
from tourney.runner.progress import Progress
from tourney.standings.kinds import Standings
from tourney.tools.target import read_result
from tourney.views.export.standings import as_markdown
from tourney.views.json_output import as_json
from tourney.views.report import render_report
from tourney.views.terminal.frame import Screen, draw

SPRT = {"sorter": "sprt", "elo0": 0, "elo1": 50}
EVEN = {("A", "B"): bytes([0, 2, 2, 4] * 10)}
EXAMPLES = {
    "Ranked": (lambda: ended("AB", chain("AB")), "Certified", "certified"),
    "Placed": (lambda: ended("AB", EVEN, precision=100, place=["A"]), "Precise", "precise"),
    "Tested": (lambda: ended("AB", chain("BA"), **SPRT), "Failed", "decided"),
    "Rated": (lambda: estimated([("A", "B", 1)]), "Estimates only", "estimated"),
    "Bisected": (lambda: read_result(OLD_LOGS / "v3-bisection"), "Found", "certified"),
    "Tuned": (lambda: read_result(OLD_LOGS / "v2-tuning"), "Not shown to be better", "done"),
}


@pytest.fixture
def half_tuned(tmp_path):
    folder = shutil.copytree(OLD_LOGS / "v2-tuning", tmp_path / "log")
    shutil.rmtree(read_result(folder).match_folder)
    return read_result(folder)


@pytest.mark.parametrize("kind", get_args(Standings), ids=lambda kind: kind.__name__)
def test_every_view_shows_it(kind):
    make, headline, state = EXAMPLES[kind.__name__]
    standings = make()
    assert type(standings) is kind
    assert f"\n{headline}: " in printed(standings)
    assert f"\n{headline}: " in as_markdown(standings).decode()
    assert f"<strong>{headline}:</strong>" in render_report(standings)
    assert json.loads(json.dumps(as_json(standings)))["state"] == state


def test_the_exit_status(half_tuned):
    passed, failed = (ended("AB", chain(order), **SPRT) for order in ("AB", "BA"))
    assert [exit_status(each, Exit.FAILED) for each in (passed, failed)] == [0, 4]
    assert exit_status(failed) == 0
    assert exit_status(ended("AB", chain("AB"))) == 0
    assert exit_status(read_result(OLD_LOGS / "v2-tuning")) == 0
    for short in (ended("AB"), ended("AB", **SPRT), half_tuned):
        assert exit_status(short, Exit.FAILED) == 3
        assert exit_status(replace(short, state=State.INTERRUPTED), Exit.FAILED) == 130


def test_a_tuning_in_progress_shows_its_values_and_its_pace(half_tuned):
    frame, line = draw(Progress(half_tuned, (), 2, 50, 3600, 30), Screen(80, 23))
    screen = console()
    screen.print(frame)
    assert line == "[50 s] 8 of 8 games, roughly 30 s left: Skill = 76"
    assert "30 s left Option Start Tuned Path Skill 50 76" in unwrapped(screen.file.getvalue())

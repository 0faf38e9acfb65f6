import tomllib

import pytest

from tests.helpers import (
    Heard,
    journal_of,
    logged,
    mock,
    needs,
    tourney,
    tourney_json,
    write_config,
)
from tourney import read
from tourney.config.loading import ConfigSource
from tourney.errors import InputError
from tourney.runner.run import run_ranking
from tourney.runner.setup import RunOptions
from tourney.system import run
from tourney.tools.verify import verify
from tourney.tuning.run import run_tuning
from tourney.tuning.status import read_tuning
from tourney.views.json_output import as_json
from tourney.views.report import render_report

pytestmark = pytest.mark.slow

NAME = "<b>King Safety"
ENGINE = mock(
    "e",
    *("--resign", 0.6, "--option", f"{NAME} type spin default 40 min 0 max 100"),
    *("--option", "Book type check default false", "--option", "Scale type string default x"),
)
RANGE = {"min": 0, "max": 100, "step": 10}


def tuned(folder, engine=ENGINE, **tune):
    config = write_config(folder, [engine], concurrency=1, tune={"options": {NAME: RANGE}, **tune})
    return run_tuning(ConfigSource(config), RunOptions(), Heard(), run).standings


@needs("toga2")
def test_a_bad_setting_of_a_real_engine_is_repaired(tmp_path):
    engine = {"command": "toga2", "options": {"OwnBook": False, "Hash": 4}}
    material = {"start": 10, "min": 0, "max": 200, "step": 25}
    tune = {"games": 30, "match_games": 20, "options": {"Material": material}}
    config = write_config(tmp_path, [engine], game="chess", concurrency=1, tune=tune)
    result = tourney_json("tune", config)
    assert (result["games"], result["verdict"], result["match"]["games"]) == (30, "better", 20)
    assert result["options"]["Material"] > 15
    shown = tourney("status", config).stdout
    assert tomllib.loads(shown.splitlines()[5]) == {"options": result["options"]}
    assert shown.splitlines()[7].startswith("Better: the tuned values are +")
    assert "match:\nVerified: all 20 games" in tourney("verify", config).stdout
    assert "continue" not in tourney("status", *tmp_path.glob("logs/t/match-*")).stdout
    assert "takes only --json" in tourney("status", config, "--format", "csv", expect=2).stderr
    assert "Ready: 1 option to tune in 30 games" in tourney("check", config).stdout


def test_a_tuning_is_continued_and_checked_and_is_no_tournament(tmp_path):
    short = tuned(tmp_path, games=10, match_games=0)
    assert (short.path[0], short.complete, short.match) == ((0, {NAME: 40}), True, None)
    status, config = tuned(tmp_path, games=20, match_games=4), tmp_path / "t.toml"
    assert status.path[:6] == short.path
    assert status.games == len(logged(config)) == 20
    assert status.outcome == ("unchanged" if status.unchanged else "unclear")
    folder = journal_of(config).parent
    assert as_json(read_tuning(folder)) == as_json(status)
    assert verify(folder).problems == verify(status.match_folder).problems == ()
    page = render_report(status)
    assert ('<polyline class="path"' in page, NAME in page) == (True, False)

    with pytest.raises(InputError, match="King Safety changed"):
        tuned(tmp_path, options={NAME: RANGE | {"step": 5}})
    with pytest.raises(InputError, match="run with `tourney tune"):
        run_ranking(config, RunOptions(), Heard())
    with pytest.raises(InputError, match="has no ranking"):
        read(config)
    with pytest.raises(InputError, match="holds a tuning"):
        run_ranking(write_config(tmp_path, [mock("a"), mock("b")]), RunOptions(), Heard())


def test_options_that_do_not_fit_the_engine_are_refused_together(tmp_path):
    options = {NAME: RANGE | {"max": 101}, "Boook": RANGE, "Book": RANGE, "Scale": RANGE}
    with pytest.raises(InputError) as refused:
        tuned(tmp_path, options=options)
    endings = ("from 0 to 100", "did you mean 'Book'?", "a check option", "give a start")
    for problem, ending in zip(refused.value.problems, endings, strict=True):
        assert problem.endswith(ending)
    assert not list(tmp_path.glob("logs/*/journal.jsonl"))


def test_an_option_that_the_engines_own_file_fixes_is_refused(tmp_path):
    (tmp_path / "engine_options.txt").write_bytes(b"Scale 3\r\n")
    with pytest.raises(InputError, match=r"engine_options\.txt fixes this option"):
        tuned(tmp_path, options={"scale": RANGE | {"start": 3}})


def test_a_forced_engine_with_a_hidden_option_also_plays_its_match(tmp_path):
    hidden = {"Hidden": RANGE | {"start": 50.0}}
    engine = {"command": "builtin", "force": True}
    skill = {"Skill": RANGE | {"start": 50, "step": 50}}
    status = tuned(tmp_path, engine, options=hidden | skill, games=4, match_games=2)
    assert (status.complete, status.match.score.rounds) == (True, 1)

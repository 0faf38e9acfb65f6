import shutil
from datetime import datetime, timedelta

import pytest

from tests.helpers import (
    OLD_LOGS,
    ROOT,
    journal_of,
    ladder,
    mock,
    tourney,
    tourney_json,
    write_config,
)
from tourney.cli.local_time import next_time_of_day


@pytest.mark.slow
def test_a_run_and_its_status_give_the_promised_fields(tmp_path):
    config = write_config(tmp_path, ladder())
    result = tourney_json("run", config, "--traffic")
    assert result == tourney_json("status", journal_of(config).parent)
    released = {"state", "games", "order", "settled_pairs", "total_pairs", "engines"}
    added = {"assume", "certified_margin", "games_needed", "voided_rounds", "warnings"}
    assert result.keys() == released | added
    assert (result["state"], result["settled_pairs"], result["total_pairs"]) == ("certified", 3, 3)
    fields = ("name", "rank_best", "rank_worst", "forfeits")
    rows = [[engine[field] for field in fields] for engine in result["engines"]]
    assert rows == [["A", 1, 1, 0], ["B", 2, 2, 0], ["C", 3, 3, 0]]
    assert "Certified" in journal_of(config).with_name("report.html").read_text("utf-8")
    assert "< bestmove resign" in journal_of(config).with_name("traffic.log").read_text("utf-8")
    assert "already meet the goal" in tourney("estimate", config).stdout
    write_config(tmp_path, ladder(), seed=2)
    assert "seed has changed" in tourney("check", config, expect=2).stderr


@pytest.mark.slow
def test_until_ends_a_run_that_is_then_not_certified(tmp_path):
    config = write_config(tmp_path, ladder("--sleep", 600))
    soon = f"{datetime.now() + timedelta(seconds=8):%H:%M:%S}"
    assert "Not certified" in tourney("run", config, "--until", soon, expect=3).stdout


@pytest.mark.parametrize(
    ("text", "expected"),
    [("07:00", (2, 7, 0)), ("7am", (2, 7, 0)), ("11:30 PM", (1, 23, 30)), ("22:00", (2, 22, 0))],
)
def test_a_time_of_day_is_the_next_one(text, expected):
    now = datetime(2030, 1, 1, 22).timestamp()
    assert next_time_of_day(text, now) == datetime(2030, 1, *expected).timestamp()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["rnu"], "'run'"),
        (["run", "none.toml"], "none.toml: cannot be read"),
        (["run", "t.toml", "--delta", "3"], "error: delta: should be less than 1"),
        (["run", "t.toml", "--until", "25:00"], "not a time of day"),
        (["status", "t.toml"], "there is no log"),
        (["estimate", "t.toml", "--elo", "1,2"], "2 ratings for 3 engines"),
        (["simulate", "t.toml"], "t.toml"),
        (["rate", "t.toml"], "there is no log"),
        (["rate", "t.toml", "--format", "openbench"], "not one of 'csv', 'markdown'"),
        (["init", "-o", "t.toml"], "already exists"),
        (["init", "no-such-engine"], "no program 'no-such-engine'"),
        (["init", "--from", "t.toml"], "holds no fastchess or cutechess-cli command"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_input_exits_2_and_changes_nothing(tmp_path, args, expected):
    before = write_config(tmp_path, ladder()).read_bytes()
    done = tourney(*args, expect=2, cwd=tmp_path)
    assert (expected in done.stderr, done.stdout) == (True, "")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["check", "run"])
def test_an_engine_that_cannot_start_stops_everything_before_any_game(tmp_path, command):
    config = write_config(tmp_path, [mock("bad", "--fault", "no-network"), *ladder()])
    assert "cannot load nn.bin" in tourney(command, config, expect=2).stderr
    assert not journal_of(config).exists()


def test_the_list_of_commands_cuts_no_summary_short():
    summaries = tourney("--help").stdout.partition("Commands:")[2]
    assert "bisect" in summaries
    assert "..." not in summaries


def test_estimate_says_what_an_easier_goal_saves(tmp_path):
    config = write_config(tmp_path, ladder(), limits={"byoyomi": 1})
    lines = tourney("estimate", config, "--elo", "0,5,10").stdout.splitlines()
    as_set, wider = (int(line[33:43].replace(",", "")) for line in lines[1:3])
    assert "margin 20" in lines[2]
    assert "hours" in lines[1]
    assert as_set > 2 * wider > 1000


def test_simulate():
    matrix = ROOT / "benchmarks" / "data" / "matrices" / "netflix.csv"
    result = tourney_json("simulate", matrix, "--runs", 4, "--sorter", "pac")
    assert result.keys() == {"runs", "mean_games", "wrong_runs", "mean_settled", "mean_margin"}
    assert (result["runs"], result["wrong_runs"], result["mean_settled"]) == (4, 0, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("log", "format", "output"),
    [("v1-chess", "pgn", "g.pgn"), ("v1-shogi", "csa", "g.csa"), ("v1-shogi", "kif", "kif")],
)
def test_exported_games_are_rated_as_estimates(tmp_path, log, format, output):
    folder = shutil.copytree(OLD_LOGS / log, tmp_path / "log")
    ours = tourney_json("status", folder)
    tourney("export", folder, "--format", format, "-o", tmp_path / output)
    anchor = ("--anchor", ours["order"][-1], "--anchor-elo", 1500)
    rated = tourney_json("rate", tmp_path / output, *anchor, "-o", tmp_path / "r.html")
    assert (rated["state"], rated["settled_pairs"]) == ("estimated", 0)
    assert (rated["games"], rated["order"]) == (ours["games"], ours["order"])
    assert rated["engines"][-1]["elo"] == 1500
    assert "no certificate" in (tmp_path / "r.html").read_text("utf-8")

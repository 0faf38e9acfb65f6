"""`tourney test` with several candidates, with a second test, and from git."""

import asyncio
import json
import re
from collections import Counter

import pytest

from tests.helpers import Heard, mock, tourney, tourney_json, write_config
from tests.repositories import BUILD, PROGRAM, needs_git
from tourney.admission import examiner
from tourney.cli import candidates as ending
from tourney.engines.limits import TimeControl
from tourney.log.folder import locked
from tourney.log.reading import read_games
from tourney.runner.pool import Pool
from tourney.runner.progress import Overview
from tourney.runner.setup import RunOptions
from tourney.system import run
from tourney.tools.flag_config import GameFlags
from tourney.tools.patch_queue import run_tests
from tourney.tools.patch_test import prepare
from tourney.views import candidates
from tourney.views.terminal.candidates import draw_overview
from tourney.views.terminal.frame import Screen

pytestmark = pytest.mark.slow


@pytest.fixture
def config(tmp_path):
    """Against `main`, `good` wins every game, `bad` loses every game, and `even` half of them."""
    moves = {"good": 9, "bad": 2, "even": 3, "main": 3}
    engines = [mock(name, "--resign-at", at, "--seed", name) for name, at in moves.items()]
    engines.append(mock("broken", "--no-such-flag"))
    return write_config(tmp_path, engines, ranking={"elo1": 200}, concurrency=1)


def verdicts(data):
    return [(test["candidate"], test["sprt"]["verdict"]) for test in data["tests"]]


def games_by_log(folder):
    logs = (journal.parent for journal in folder.rglob("journal.jsonl"))
    return {log.name[:-9]: list(read_games(log)) for log in logs}


def test_a_night_is_continued_with_any_of_its_candidates(config, tmp_path):
    flags = "main", "--config", config
    data = tourney_json("test", "good", "bad", "good", *flags, "--max-games", 2, expect=3)
    assert verdicts(data) == [(name, "undecided") for name in ("good", "bad", "good")]
    assert [test["games"] for test in data["tests"]] == [2, 2, 2]
    assert data["passes_by_chance"] == 0.1
    assert tourney_json("test", "good", *flags)["sprt"]["verdict"] == "passed"
    before = games_by_log(tmp_path)
    assert (len(before), len(before["bad-vs-main"])) == (2, 2)

    table = tourney("test", "bad", "good", *flags, expect=4).stdout
    assert re.search(r"bad +Failed .*\ngood +Passed", table)
    assert "Failed: of 2 candidates, 1 passed and 1 failed." in table
    assert "up to 0.1 passes on average, for 2 candidates gaining" in table
    after = games_by_log(tmp_path)
    assert after["good-vs-main"] == before["good-vs-main"]
    assert after["bad-vs-main"][:2] == before["bad-vs-main"]
    assert len(list(tmp_path.glob("logs/*/report.html"))) == 2


def test_a_candidate_that_cannot_play_costs_only_itself(config, tmp_path):
    names = "broken", "./missing", "bad", "good", "main"
    busy = run(prepare(names[2::2], GameFlags(config), {}, print))[0].tests[0].config.log
    with locked(busy):
        done = tourney("test", *names, "--config", config, "--json", expect=2)
    data = json.loads(done.stdout)
    assert [verdict for _, verdict in verdicts(data)] == [*["untested"] * 3, "passed"]
    assert "does not start" in data["tests"][0]["error"]
    assert "already running" in data["tests"][2]["error"]
    assert data["passes_by_chance"] == 0.05
    assert "Incomplete: of 4 candidates, 1 passed and 3 untested." in done.stderr
    assert not list(tmp_path.glob("logs/broken*"))


def test_a_baseline_that_cannot_play_is_one_error(config):
    done = tourney("test", "good", "bad", "broken", "--config", config, expect=2)
    assert (done.stdout, done.stderr.count("does not start")) == ("", 1)


def test_all_are_checked_once_and_first_and_share_the_baseline(config, monkeypatch):
    steps, baselines, frames = [], set(), []
    examine, play = examiner.examine, Pool.play

    async def examining(specs, *args):
        steps.extend(spec.name for spec in specs)
        return await examine(specs, *args)

    async def playing(pool, slot, fixture):
        steps.append(pool)
        baselines.add(fixture.identities[fixture.job.second == "main"])
        return await play(pool, slot, fixture)

    class Watching(Heard):
        def emit(self, event):
            if isinstance(event, Overview):
                frames.append(event)

    monkeypatch.setattr(examiner, "examine", examining)
    monkeypatch.setattr(Pool, "play", playing)
    names = "good", "bad", "even", "main"
    queue = run(prepare(names, GameFlags(config), {"max_games": 2}, print))
    results = run(run_tests(queue, RunOptions(), Watching(show=print)))
    assert [result.deciding.games for result in results] == [2, 2, 2]
    assert Counter(steps[:4]) == {"good": 1, "bad": 1, "even": 1, "main": 1}
    assert len(set(steps[4:])) == len(baselines) == 1

    fullest = max(frames, key=lambda frame: len(frame.playing))
    lines = draw_overview(fullest, Screen(80, 24))[1].splitlines()
    assert [line.partition(":")[0] for line in lines] == ["good", "bad", "even"]
    for height in range(1, 7):
        assert len(draw_overview(fullest, Screen(80, height))[0].renderables) == min(height, 5)


def test_the_second_test_decides_and_has_openings_of_its_own(config, tmp_path):
    night = tmp_path / "night"
    flags = "main", "--config", config, "--log", night
    assert tourney_json("test", "good", *flags)["sprt"]["verdict"] == "passed"
    first = list(read_games(night))
    flags += "--then", "60+0.6"

    data = tourney_json("test", "good", *flags, "--max-games", 2, expect=3)
    assert data["sprt"]["verdict"] == "undecided"
    assert data["first_test"]["sprt"]["verdict"] == "passed"

    done = tourney("test", "good", "bad", *flags, "--format", "openbench", expect=4)
    conditions = re.findall(r"(?m)^(?:SPRT  \| (\S+)|(\w+: \w+)$)", done.stdout)
    expected = ["good: passed", "D=1", "60.0+0.60s", "bad: failed", "D=1"]
    assert list(map("".join, conditions)) == expected
    assert "up to 0.005 passes on average" in done.stderr
    assert list(read_games(night)) == first
    logs = games_by_log(night)
    assert logs.keys() == {"", "good-vs-main-then", "bad-vs-main"}

    def openings(games):
        return {tuple(game.moves[:8]) for game in games}

    assert not openings(first) & openings(logs["good-vs-main-then"])


def test_an_interruption_between_two_tests_is_no_pass(config, monkeypatch, capsys):
    from tourney.runner.ranking import RankingTournament

    conclude = RankingTournament.conclude
    then = TimeControl(60)
    queue = run(prepare(("good", "main"), GameFlags(config), {}, print, then=then))

    async def main():
        task = asyncio.current_task()

        async def interrupted(*args):
            task.cancel()
            return await conclude(*args)

        monkeypatch.setattr(RankingTournament, "conclude", interrupted)
        return await run_tests(queue, RunOptions(), Heard())

    results = run(main())
    assert [tested.outcome for tested in results[0].tests] == ["passed"]
    assert candidates.all_as_json(results)["sprt"]["verdict"] == "undecided"
    assert ending.end(results, False, None) == 130
    printed = capsys.readouterr().out
    assert "Undecided: good has not finished the second test." in printed
    assert "Passed" not in printed


def test_the_time_is_for_all_tests_together(config, tmp_path):
    flags = "--config", config, "--max-time", "0.2s", "--elo1", 1, "--log", tmp_path / "night"
    data = tourney_json("test", "even", "good", "main", *flags, expect=3)
    ends = []
    for test in data["tests"]:
        with open(f"{test['log']}/journal.jsonl", encoding="utf-8") as journal:  # noqa: PTH123
            session = json.loads(journal.readlines()[1])
        ends.append(session["time"] + session["ranking"]["max_time"])
    assert ends[0] == pytest.approx(ends[1], abs=0.25)


@needs_git
def test_revisions_are_built_and_tested(repo):
    def tested(*names, expect):
        flags = "--build", BUILD, "--program", PROGRAM, "--depth", 1, "--elo1", 200, "--json"
        return tourney("test", *flags, "--concurrency", 1, *names, expect=expect, cwd=repo.folder)

    repo.commit("Base\n\nBench: 1000", "base", args=["--only", "usi", "--resign-at", 3])
    repo.commit("Miscounts\n\nBench: 7", "miscounts", args=["--only", "usi"])
    repo.commit("Breaks", "breaks", in_build="sys.exit('no semicolon')")
    repo.git("checkout", "--detach", "miscounts")
    commit = repo.commit("Gains", "fix;x", args=["--only", "usi"], nodes=2000)
    data = json.loads(tested("miscounts", "breaks", "fix;x", "bsae", "base", expect=2).stdout)
    assert [verdict for _, verdict in verdicts(data)] == [*["untested"] * 2, "passed", "untested"]
    errors = [test["error"] for test in data["tests"]]
    assert "Bench: 7" in errors[0] and "no semicolon" in errors[1]
    assert "did you mean 'base'" in errors[3]
    (journal,) = repo.folder.glob("logs/*/journal.jsonl")
    assert commit.encode() in journal.read_bytes()
    assert not repo.git("status", "--porcelain")
    assert len(repo.builds) == 4

    said = tested("fix;x", "HEAD", "breaks", expect=2).stderr
    assert "fix;x lacks commits that breaks has" in said
    assert "HEAD is the same commit as fix;x" in said
    repo.write("base", "")
    assert "both a file and a revision" in tested("fix;x", "base", expect=2).stderr
    assert "no revision 'nothing'" in tested("fix;x", "nothing", expect=2).stderr
    assert len(repo.builds) == 5

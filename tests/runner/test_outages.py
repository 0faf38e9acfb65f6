"""An engine that stops working is set aside, and loses no game by it."""

import itertools
import json

import pytest

import tourney
from tests.helpers import (
    Heard,
    journal_of,
    logged,
    mock,
    running,
    tourney_json,
    wait_for,
    write_config,
)
from tests.runner.fakes import LADDER, FakePool, RunStopped, broken, config_for, fake_run
from tourney.errors import EngineUnavailable
from tourney.games.rules import Opening
from tourney.play.job import Job
from tourney.ranking.goal import State
from tourney.runner import outages, scheduler
from tourney.runner.outages import Outages
from tourney.runner.pool import Slot
from tourney.runner.stalls import StallWatch
from tourney.tools.verify import verify
from tourney.views.json_output import as_json
from tourney.views.terminal.frame import Screen, draw

ONE, TWO, REMOTE = Slot(None, 0), Slot(None, 1), Slot("far", 0)
JOB = Job("A", "B", 0, Opening("start", (), 0))
FAILURE = EngineUnavailable("A", "no GPU")


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(outages, "_FIRST_PAUSE", 0.01)
    monkeypatch.setattr(scheduler, "_PULSE", 0.01)
    monkeypatch.setattr(scheduler, "_PROGRESS_PAUSE", 0.01)
    monkeypatch.setattr(scheduler, "_PROGRESS_SHARE", 1)


def test_retries_come_one_at_a_time_at_growing_intervals():
    tracked, now, pauses = Outages(print), 0, []
    tracked.engine_failed(ONE, FAILURE, now)
    tracked.engine_failed(TWO, FAILURE, now)  # a game that was already going
    for _ in range(11):
        began = now
        while tracked.to_avoid(ONE, now):
            now += 1
        pauses.append(now - began)
        tracked.game_began(ONE, JOB)
        assert (tracked.to_avoid(TWO, now), tracked.to_avoid(REMOTE, now)) == ({"A"}, set())
        tracked.engine_failed(ONE, FAILURE, now)
    assert pauses == [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]
    assert (tracked.unavailable(workers=1), tracked.unavailable(workers=2)) == ({"A"}, set())


def test_only_a_retry_ends_an_outage():
    tracked = Outages(print)
    tracked.engine_failed(ONE, FAILURE, 0)
    tracked.game_finished(TWO, 1)
    assert tracked
    tracked.game_began(TWO, JOB)
    tracked.game_finished(TWO, 2)
    assert not tracked


@pytest.mark.parametrize("assume", ["no-cycles", "elo"])
def test_the_run_goes_on_when_the_engine_works_again(tmp_path, quick, assume):
    config, notices, shown = config_for(tmp_path), [], []
    failures = itertools.count()
    pool = FakePool(LADDER, 3, broken("A", lambda _: next(failures) in range(4, 11)))
    standings = fake_run(config, pool, notices, show=shown.append, assume=assume)
    assert (standings.state, standings.rows[0].name) == (State.CERTIFIED, "A")
    assert not standings.forfeits
    assert "its network file is gone" in as_json(standings)["warnings"][0]["text"]
    assert notices[-1].startswith("engine 'A' works again")
    assert any("engine 'A' is set aside" in draw(each, Screen(80, 23))[1] for each in shown)
    later = as_json(fake_run(config, FakePool(LADDER), assume=assume))
    assert [warning["kind"] for warning in later["warnings"]] == ["outage"]
    assert verify(journal_of(config).parent).problems == ()


@pytest.mark.slow
@pytest.mark.parametrize(
    "ranking", [{}, {"assume": "elo"}, {"sorter": "pac"}, {"sorter": "round-robin"}], ids=str
)
def test_the_others_are_ranked_before_the_run_gives_up(tmp_path, quick, ranking):
    elo = {"X": 0, "A": 240, "B": 120, "C": 0}
    config = config_for(tmp_path, elo, timeouts={"recovery": 0.5}, ranking=ranking | {"margin": 0})
    with pytest.raises(RunStopped, match=r"(?s)'X' is not working.*timeouts.recovery") as stopped:
        fake_run(config, FakePool(elo, 4, broken("X")))
    standings = stopped.value.standings
    assert "".join(row.name for row in standings.rows) == "ABCX"
    assert standings.summary.settled_pairs == 3
    assert not standings.is_placed(standings.rows[-1])

    assert fake_run(config, FakePool(elo | {"X": 900}, 4)).state is State.CERTIFIED
    assert verify(journal_of(config).parent).problems == ()


def test_an_engine_that_fails_on_one_worker_plays_on_the_other(tmp_path, quick):
    config = config_for(tmp_path, timeouts={"recovery": 60})
    before = broken("A", lambda slot: slot.worker == "bad")
    assert fake_run(config, FakePool(LADDER, 2, before, ("bad", "good"))).state == "certified"
    assert {g["worker"] for g in logged(config) if "A" in (g["first"], g["second"])} == {"good"}


def test_a_stall_is_reported_at_doubling_intervals_and_so_is_its_end():
    notices = []
    watch = StallWatch(Heard(notices).emit, None, 0)
    watch.game_finished(10, now=10)
    times = []
    for now in range(10, 300):
        watch.check(now, 2, 4)
        times += [now] * (len(notices) - len(times))
    assert times == [60, 110, 210]
    assert "no game has been recorded for 50 s, although a game has taken 10 s" in notices[0]
    watch.game_finished(290, now=300)
    assert notices[-1] == "games are being recorded again"


@pytest.mark.slow
def test_a_real_outage_ends_with_status_1_a_report_and_no_forfeit(tmp_path):
    flag = tmp_path / "no-gpu"
    strong = mock("strong", "--resign", 0.02, "--fault", "crash", "--broken-while", flag)
    weak = mock("weak", "--resign", 0.3, "--seed", "w", "--sleep", 0.01)
    config = write_config(tmp_path, [strong, weak], timeouts={"recovery": 1})
    with running(config, "--json", "--delta", 1e-30) as run:
        wait_for(lambda: logged(config))
        flag.touch()
        out, err = run.finish(1)
    assert "'strong' is not working" in err
    assert [engine["forfeits"] for engine in json.loads(out)["engines"]] == [0, 0]
    assert "go " in err  # the conversation is printed, and left out of the warnings
    assert not any("go " in warning["text"] for warning in json.loads(out)["warnings"])
    assert (journal_of(config).parent / "report.html").exists()
    flag.unlink()
    assert tourney_json("run", config)["order"] == ["strong", "weak"]


@pytest.mark.slow
def test_lost_games_that_end_in_an_outage_are_not_played_again_for_free(tmp_path, quick):
    """The weak engine wins every game that it finishes, and crashes in the others."""
    weak = mock("weak", "--fault", "crash", "--chance", 0.6, "--down", tmp_path / "down")
    config = write_config(tmp_path, [weak, mock("strong", "--resign-at", 3)], concurrency=1)
    result = tourney.run(config, max_games=12, delta=0.3)
    assert {game["forfeit"]["excuse"] for game in logged(config, "unfinished")} == {"outage"}
    assert result.state in ("budget", "unreliable")
    assert verify(journal_of(config).parent).problems == ()

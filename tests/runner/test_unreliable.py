"""Games that were not finished, or could not tell, decide nothing."""

import os
import random
import signal
import sys
from dataclasses import replace

import psutil
import pytest

from tests.helpers import journal_of, logged, mock, running, tourney, wait_for, write_config
from tests.runner.fakes import LADDER, FakePool, config_for, fake_run
from tests.views.support import decoded, ended, forfeit, game, log_of_results, write_log
from tests.views.support import session as session_record
from tourney.games.rules import Excuse, Reason
from tourney.log import journal
from tourney.log.decoder import decode_game
from tourney.runner import outages, scheduler
from tourney.runner.pool import PlayedGame
from tourney.standings.reading import read_standings
from tourney.system import processes
from tourney.tools.verify import verify
from tourney.tools.void import void_rounds
from tourney.views import wording
from tourney.views.json_output import as_json
from tourney.views.next_step import next_step
from tourney.views.report import render_report

SPRT = {"sorter": "sprt", "elo0": 0, "elo1": 20}
GOALS = [{}, {"assume": "elo"}, {"top": 1}, {"sorter": "pac"}, {"precision": 30}, SPRT]
posix = pytest.mark.skipif(sys.platform != "linux", reason="it sends signals")


def failing(name, chance):
    def before(slot, job):
        strikes = random.Random(f"fault {job!r}").random() < chance
        return (name, Reason.ILLEGAL_MOVE) if strikes and name in (job.first, job.second) else None

    return before


class Excusing(FakePool):
    """An engine fails where it would lose, and a replay is a new draw."""

    def __init__(self, elo, name, excuse, chance):
        super().__init__(elo, 2, self.draw)
        self.name, self.excuse, self.chance, self.lots = name, excuse, chance, random.Random(1)

    def draw(self, slot, job):
        gap = self.elo[job.first] - self.elo[job.second]
        loser = job.second if self.lots.random() < 1 / (1 + 10 ** (-gap / 400)) else job.first
        fails = loser == self.name and self.lots.random() < self.chance
        return loser, Reason.CRASH if fails else Reason.RESIGNATION

    async def play_now(self, slot, fixture):
        record = decode_game((await super().play_now(slot, fixture)).line)
        if record.forfeit:
            excused = replace(record.forfeit, excuse=Excuse(self.excuse), cause="it does not start")
            record = replace(record, forfeit=excused)
        return PlayedGame(journal.encode(record.as_json()))


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(outages, "_FIRST_PAUSE", 0.001)
    monkeypatch.setattr(outages, "_LONGEST_PAUSE", 0.001)
    monkeypatch.setattr(scheduler, "_PULSE", 0.001)
    monkeypatch.setattr(scheduler, "_SHORTEST_PAUSE", 0.001)


@pytest.mark.parametrize("ranking", GOALS, ids=str)
def test_a_weaker_engine_gains_nothing_from_its_opponents_faults(tmp_path, ranking):
    elo = {"patch": -60, "base": 0}
    config = config_for(tmp_path, elo, ranking=ranking)
    standings = fake_run(config, FakePool(elo, 2, failing("base", 0.7)), max_games=5000)
    assert standings.state == "unreliable"
    assert wording.verdict(standings).startswith(("Not certified", "Undecided"))
    assert standings.games < 300
    assert "base failed to finish" in wording.verdict(standings)
    assert "illegal move" in render_report(standings)
    assert "At this rate there are too many" in wording.verdict(standings)
    assert "--forfeits count" in next_step(standings).text
    assert next_step(standings).command.startswith("tourney run ")
    assert as_json(read_standings(journal_of(config).parent)) == as_json(standings)
    assert verify(journal_of(config).parent).problems == ()

    counted = fake_run(config, FakePool(elo, 2, failing("base", 0.7)), forfeits="count")
    assert counted.state in ("certified", "precise", "decided")
    assert counted.rows[0].name == "patch"


@pytest.mark.parametrize("assume", ["no-cycles", "elo"])
def test_a_rare_fault_does_not_stop_the_run(tmp_path, assume):
    config = config_for(tmp_path, ranking={"assume": assume, "delta": 1e-6})
    standings = fake_run(config, FakePool(LADDER, 2, failing("B", 0.04)))
    assert (standings.state, [row.name for row in standings.rows]) == ("certified", [*"ABC"])
    assert standings.forfeits


@pytest.mark.parametrize(("excuse", "suggested"), [(None, True), ("starved", False)])
def test_counting_forfeits_is_suggested_only_where_it_would_help(excuse, suggested):
    games = [forfeit(*"BA", number) for number in range(60)]
    for each in games:
        each["forfeit"]["excuse"] = excuse
    games += [game("A", "B", number, 1.0) for number in range(60)]
    step = next_step(ended("AB", records=games))
    assert ("--forfeits count" in step.text) == suggested
    assert ("quiet machine" in step.text) != suggested


def test_a_schedule_is_played_out_and_is_then_unreliable(tmp_path):
    config = config_for(tmp_path, ranking={"sorter": "round-robin", "rounds": 30})
    standings = fake_run(config, FakePool(LADDER, 2, failing("A", 1)))
    assert (standings.state, standings.games) == ("unreliable", 180)


def test_a_run_goes_on_once_the_faults_have_ceased(tmp_path):
    elo = {"A": 300, "B": 0}
    config = config_for(tmp_path, elo)
    assert fake_run(config, FakePool(elo, 2, failing("A", 1))).state == "unreliable"
    standings = fake_run(config, FakePool(elo))
    assert (standings.state, standings.rows[0].name) == ("certified", "A")


@pytest.mark.slow
@pytest.mark.parametrize("excuse", ["outage", "killed"])
def test_replaying_its_lost_games_does_not_make_an_engine_the_stronger(tmp_path, quick, excuse):
    elo = {"weak": -30, "strong": 0}
    config = config_for(tmp_path, elo)
    standings = fake_run(config, Excusing(elo, "weak", excuse, 0.8), max_games=5000)
    assert standings.state == "unreliable"
    assert "weak failed to finish" in wording.verdict(standings)
    attempts = [record["id"] for record in logged(config, "unfinished")]
    assert max(map(attempts.count, attempts)) <= 2
    folder = journal_of(config).parent
    assert verify(folder).problems == ()

    void_rounds(folder, "weak", "forfeit")
    assert not read_standings(folder).flaws.attempts


@pytest.mark.slow
def test_an_outage_is_a_loss_where_forfeits_count(tmp_path, quick):
    elo = {"weak": -200, "strong": 0}
    config = config_for(tmp_path, elo, ranking={"forfeits": "count"})
    standings = fake_run(config, Excusing(elo, "weak", "outage", 0.8))
    assert (standings.state, standings.rows[0].name) == ("certified", "strong")


def rounds(number, scores, **keys):
    return [
        game(*names, n, score, **keys)
        for n in range(number)
        for names, score in zip(("AB", "BA"), scores, strict=True)
    ]


def test_copies_count_once_whichever_ends_first_and_after_a_void(tmp_path):
    games = rounds(40, (1.0, 0.0))
    repeat = {"openings.repeat": True}
    assert ended("AB", records=games, **SPRT | {"elo1": 100}).decision == "H1"
    standings = ended("AB", records=games[::-1], conditions=repeat, **SPRT | {"elo1": 100})
    assert (standings.state, standings.flaws.copies) == ("unreliable", 78)
    assert standings.score.games == 2

    void = {"type": "void", "time": 1.0, "engine": "A", "rounds": [["A", "B", [0]]]}
    anew = rounds(1, (0.0, 1.0), moves="d2d4 d7d5 c2c4")
    write_log(tmp_path, [session_record("AB", conditions=repeat), *games, void, *anew])
    assert read_standings(tmp_path).flaws.copies == 76


@pytest.mark.parametrize(
    ("notes", "state"),
    [
        ("-900/5/1 950/5/1", "unreliable"),
        ("-150/5/1 150/5/1", "decided"),  # an unbalanced book
        ("-900/5/1 20/5/1", "decided"),
        ("/5/1 950/5/1", "unreliable"),  # one engine gives no scores
        ("-900/5/1 /5/1", "unreliable"),
        ("/5/1 /5/1", "decided"),
        ("900/5/1 -950/5/1", "decided"),  # the side that was behind won
    ],
)
def test_rounds_that_the_opening_decided_do_not_show_a_patch_to_be_harmless(notes, state):
    test = {"sorter": "sprt", "elo0": -10, "elo1": 0, "model": "logistic"}
    games = rounds(300, (1.0, 1.0), notes=notes)
    standings = ended("AB", records=games, conditions={"openings.file": "ab"}, **test)
    assert standings.state == state


@pytest.mark.parametrize("notes", ["//1 //1", "0/1/1 0/1/1"])
@pytest.mark.parametrize(
    ("back_rank", "state"), [("rnb1kbnr", "unreliable"), ("rnbqkbnr", "decided")]
)
def test_without_scores_the_material_shows_a_decided_opening(notes, back_rank, state):
    test = {"sorter": "sprt", "elo0": -10, "elo1": 0, "model": "logistic"}
    start = f"{back_rank}/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
    games = rounds(300, (1.0, 1.0), notes=notes, start=start)
    standings = ended("AB", records=games, conditions={"openings.file": "ab"}, **test)
    assert standings.state == state


@pytest.mark.parametrize(
    ("excuse", "state"), [(None, "certified"), ("outage", "certified"), ("killed", "unreliable")]
)
def test_a_forfeit_that_the_machine_caused_is_no_loss_even_where_forfeits_count(excuse, state):
    lost = {"engine": "B", "excuse": excuse}
    games = rounds(40, (1.0, 0.0), reason="crash", forfeit=lost)
    assert ended("AB", records=games, forfeits="count").state == state


def test_an_engine_that_cannot_play_keeps_the_goal_from_being_met():
    absent = {"type": "absent", "engines": {"best": "its network is gone"}}
    standings = ended("AB", {("A", "B"): bytes([4] * 40)}, [absent])
    assert standings.state == "unreliable"
    assert "best cannot play" in wording.verdict(standings)
    assert "its network is gone" in as_json(standings)["warnings"][0]["text"]
    cleared = ended("AB", {("A", "B"): bytes([4] * 40)}, [absent, absent | {"engines": {}}])
    assert cleared.state == "certified"


def test_the_verdict_of_an_old_log_allows_for_the_engines_that_joined():
    names = "ABCDEFGHIJ"
    log = log_of_results(names[:2])
    for size in range(2, 11):
        log.add(decoded(session_record(names[:size])))
        log.add(decoded(game(names[size - 2], names[size - 1], 0, 1.0)))
    assert log.growth.error(0.05) == 0.2  # δ·(1 + 2/3 + 2/4 + ... + 2/10) is 0.193


@pytest.mark.parametrize(("follow", "confidence"), [(True, "95%"), (False, "94.4%")])
def test_a_field_that_grows_states_its_true_confidence(tmp_path, follow, confidence):
    first = "AB"
    records = [
        session_record(first) | {"shares": {"pairs": 1 / 3 if follow else 1}},
        *rounds(1, (1, 0)),
    ]
    log = log_of_results("AB", records=records)
    shares = log.shares(LADDER, log.session.settings, follow=False)
    records += [session_record("ABC") | {"shares": vars(shares)}, game("B", "C", 0, 1.0)]
    records += [game("C", "B", 0, 0.0), *rounds(30, (1.0, 0.0))[2:]]
    verdict = wording.verdict(read_standings(write_log(tmp_path, records)))
    assert f"({confidence} confidence)" in verdict


def mock_process(run, name):
    def found():
        for process in run.family():
            try:
                words = process.cmdline()
                if name in words and process.status() != psutil.STATUS_ZOMBIE:
                    return process
            except psutil.Error:
                continue
        return None

    return wait_for(found)


@posix
@pytest.mark.slow
@pytest.mark.parametrize(("sent", "excuse"), [("SIGKILL", "killed"), ("SIGSTOP", "stopped")])
def test_a_game_that_a_signal_cut_short_is_played_again(tmp_path, sent, excuse):
    strong = mock("strong", "--seed", "target", "--sleep", 0.05)
    weak = mock("weak", "--resign-at", 3)
    limits = {"byoyomi": 0.1, "time_margin": 1.5}
    config = write_config(tmp_path, [strong, weak], concurrency=1, limits=limits)
    with running(config, "--delta", 1e-4) as run:
        wait_for(lambda: logged(config))
        for _ in range(5):  # between two games it would only be restarted
            if not logged(config, "unfinished"):
                games = len(logged(config))
                mock_process(run, "target").send_signal(getattr(signal, sent))
                wait_for(lambda games=games: len(logged(config)) > games)
        out, _ = run.finish(0)
    assert logged(config, "unfinished")[0]["forfeit"]["excuse"] == excuse
    assert not any("forfeit" in record for record in logged(config))
    assert f"{excuse} from outside" in " ".join(out.split())


@posix
def test_a_stop_is_noticed_after_the_process_has_been_continued():
    with psutil.Popen(["sleep", "60"]) as child:
        assert not processes.was_continued(child.pid)
        child.suspend()
        wait_for(lambda: processes.is_stopped(child.pid))
        child.resume()
        assert processes.was_continued(child.pid)
        assert not processes.was_continued(child.pid)
        child.kill()


@posix
def test_time_spent_waiting_for_a_cpu_is_measured():
    busy = [psutil.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(2)]
    try:
        for child in busy:
            child.cpu_affinity([min(os.sched_getaffinity(0))])
        wait_for(lambda: sum(processes.cpu_waits(busy[0].pid).values()) > 0.05, 20)
    finally:
        for child in busy:
            child.kill()
            child.wait()


@pytest.mark.slow
def test_test_exits_with_3_against_a_baseline_that_fails(tmp_path):
    base = mock("base", "--fault", "say", "--say", "(none)", "--chance", 0.9)
    config = write_config(tmp_path, [mock("patch", "--resign", 0.1), base])
    done = tourney("test", "patch", "base", "--config", config, "--log", tmp_path / "t", expect=3)
    assert "Undecided: the result is unreliable.\nThat is because base" in done.stdout

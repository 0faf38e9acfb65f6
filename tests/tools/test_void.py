import shlex
from datetime import datetime

import pytest

import tourney
from tests.helpers import journal_of, logged
from tests.runner.fakes import LADDER, FakePool, config_for, fake_run
from tourney.cli import output
from tourney.cli.app import tourney as command
from tourney.cli.local_time import past_moment
from tourney.errors import InputError
from tourney.games.rules import Reason
from tourney.log.folder import locked
from tourney.standings.reading import GrowingLog, read_standings
from tourney.text.commands import command_line
from tourney.tools.verify import verify
from tourney.tools.void import void_rounds
from tourney.views import wording
from tourney.views.json_output import as_json
from tourney.views.warnings import warnings


def forfeiting(name, reason, when=lambda job: True):
    def before(slot, job):
        return (name, reason) if name in (job.first, job.second) and when(job) else None

    return FakePool(LADDER, 2, before)


def warning(standings, kind):
    return next(each for each in warnings(standings) if each.kind == kind)


def run_as_printed(line):
    words = [word.strip("\"'") for word in shlex.split(line, posix=False)]
    command.main(words[1:], standalone_mode=False)


@pytest.mark.parametrize("assume", ["no-cycles", "elo"])
def test_a_certificate_from_forfeits_says_so_and_is_undone_by_a_void(tmp_path, assume):
    config = config_for(tmp_path, ranking={"assume": assume, "forfeits": "count"})
    folder = journal_of(config).parent
    wrong = fake_run(config, forfeiting("A", Reason.CRASH))
    assert wrong.rows[-1].name == "A"
    assert ". Forfeits decided " in wording.verdict(wrong)
    before = journal_of(config).read_bytes()

    said = str(warning(wrong, "decided_by_forfeits"))
    assert "--forfeits doubt" in said and "void" not in said
    void_rounds(folder, "A")
    assert journal_of(config).read_bytes().startswith(before)
    voided = read_standings(folder)
    assert (voided.state, voided.forfeits, voided.recent_forfeits) == ("interrupted", {}, ())
    assert (
        voided.games
        == len(list(tourney.read_games(folder)))
        == len(logged(config)) - wrong.rows[-1].games
    )
    assert verify(folder).problems == ()

    right = fake_run(config, FakePool(LADDER))
    assert (right.state, [row.name for row in right.rows]) == ("certified", ["A", "B", "C"])
    assert f"leaves out {right.voided_rounds} voided rounds" in wording.verdict(right)
    assert verify(folder).problems == ()


def test_the_saved_report_does_not_outlast_its_verdict(tmp_path):
    config = config_for(tmp_path)
    folder = journal_of(config).parent
    report = folder / "report.html"

    def certify():
        output.save_report(fake_run(config, FakePool(LADDER)))
        assert "<strong>Certified" in report.read_text("utf-8")

    certify()
    run_as_printed(command_line("void", folder, "--engine", "A"))
    assert "<strong>Not certified" in report.read_text("utf-8")
    certify()
    void_rounds(folder, "A")
    assert "The log has changed" in report.read_text("utf-8")
    certify()
    seen = []
    fake_run(config, FakePool(LADDER, 2, lambda *_: seen.append(report.read_bytes())), delta=1e-6)
    assert b"The log has changed" in seen[0]
    report.write_text("my notes", "utf-8")
    void_rounds(folder, "A")
    assert report.read_text("utf-8") == "my notes"


def test_whole_rounds_are_played_again_in_place_and_give_the_log_that_had_no_fault(tmp_path):
    keys = {"ranking": {"sorter": "round-robin", "rounds": 6}}
    clean, config = (config_for(tmp_path, name=f"{n}.toml", **keys) for n in ("clean", "faulty"))
    expected = as_json(fake_run(clean, FakePool(LADDER)))
    fake_run(config, forfeiting("B", Reason.TIME, lambda j: j.round in (1, 4) and j.first == "B"))
    folder, follower = journal_of(config).parent, GrowingLog(journal_of(config).parent)
    assert len(list(follower.read())) == 38
    follower.standings(running=False)

    assert void_rounds(folder, "A", "time").rounds == 0  # it won those games
    assert vars(void_rounds(folder, "B", "Time")) == {"rounds": 4, "games": 8, "games_left": 28}
    assert void_rounds(folder, "B", "time").rounds == 0
    found = as_json(fake_run(config, again := FakePool(LADDER)))
    assert sorted(job.round for _, job in again.begun) == [1] * 4 + [4] * 4
    assert found | {"warnings": [], "voided_rounds": 0} == expected
    assert set(tourney.read_games(config)) == set(tourney.read_games(clean))
    list(follower.read())
    assert as_json(follower.standings(running=False)) == found


def test_a_longer_move_timeout_names_the_hangs_that_the_old_one_decided(tmp_path):
    config = config_for(tmp_path, "AB", timeouts={"move": 0.4})
    first = fake_run(config, forfeiting("A", Reason.HANG, lambda job: job.round < 3), max_games=10)
    assert "timeout_changed" not in {each.kind for each in warnings(first)}
    config = config_for(tmp_path, "AB", timeouts={"move": 60})
    said = warning(fake_run(config, forfeiting("A", Reason.HANG), max_games=12), "timeout_changed")
    assert "A lost 6 games to B by a hang when timeouts.move was 0.4; it is now 60" in said.text
    run_as_printed(said.command)
    after = read_standings(journal_of(config).parent)
    assert after.games == 2  # the rounds that it finished then are voided too
    assert "timeout_changed" not in {each.kind for each in warnings(after)}


@pytest.mark.parametrize(("limits", "warned"), [({"byoyomi": 1}, 2), ({"depth": 1}, 0)])
def test_a_changed_concurrency_matters_only_under_a_clock(tmp_path, limits, warned):
    config = config_for(tmp_path, "AB", limits=limits)
    fake_run(config, forfeiting("A", Reason.TIME), max_games=4)
    standings = fake_run(config, FakePool(LADDER, 1), max_games=6)
    said = [str(each) for each in warnings(standings) if each.kind == "concurrency_changed"]
    assert len(said) == warned
    assert all("was 2 for 4 games" in text or "--since" in text for text in said)


def test_filters_by_time_and_mistakes(tmp_path):
    config = config_for(tmp_path, "AB")
    folder = journal_of(config).parent
    fake_run(config, FakePool(LADDER), max_games=4)
    fake_run(config, FakePool(LADDER), max_games=6)
    before = journal_of(config).read_bytes()
    for words, problem in ((("a",), "did you mean 'A'"), (("A", "crsh"), "did you mean 'crash'")):
        with pytest.raises(InputError, match=f"(?i){problem}"):
            void_rounds(folder, *words)
    with locked(folder), pytest.raises(InputError, match="already running"):
        void_rounds(folder, "A")
    assert journal_of(config).read_bytes() == before
    assert void_rounds(folder, "A", since=logged(config, "session")[1]["time"]).games_left == 4


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2025-01-30", "2025-01-30T00:00"),
        ("2025/01/30 03:15", "2025-01-30T03:15"),
        ("03:00", "2025-01-31T03:00"),
        ("11pm", "2025-01-30T23:00"),
        ("90 min ago", "2025-01-31T06:30"),
        ("2h", "2025-01-31T06:00"),
    ],
)
def test_times_as_people_type_them(text, expected):
    now = datetime(2025, 1, 31, 8).timestamp()
    assert past_moment(text, now) == datetime.fromisoformat(expected).timestamp()


def test_a_log_with_every_round_voided_may_use_its_openings_in_another_order(tmp_path):
    (tmp_path / "book.sfen").write_text("".join(f"startpos moves {n}g{n}f\n" for n in range(1, 7)))
    keys = {"openings": {"file": "book.sfen"}, "ranking": {"sorter": "round-robin", "rounds": 6}}
    folder = journal_of(config_for(tmp_path, "AB", **keys)).parent
    for seed in (1, 2):
        fake_run(config_for(tmp_path, "AB", seed=seed, **keys), FakePool(LADDER))
        assert void_rounds(folder, "A", None, None, None).rounds == 6
    assert verify(folder).problems == ()

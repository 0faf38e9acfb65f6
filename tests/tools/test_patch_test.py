import json
from pathlib import Path

import pytest

from tests.admission.support import scripted, traced
from tests.helpers import Heard, mock, tourney, write_config
from tests.tools.programs import program
from tourney.engines.limits import Limits, TimeControl
from tourney.errors import InputError
from tourney.ranking.sprt import Sprt
from tourney.runner.setup import RunOptions
from tourney.system import run
from tourney.tools.flag_config import GameFlags
from tourney.tools.patch_queue import run_tests
from tourney.tools.patch_test import prepare


def config_of(names, config, limits=(), overrides=(), **flags):
    games = GameFlags(config, dict(limits), **flags)
    return run(prepare(names, games, dict(overrides), print))[0].tests[0].config


def played(names, config, overrides, said):
    queue = run(prepare(names, GameFlags(config), overrides, print))
    return run(run_tests(queue, RunOptions(), Heard(said)))[0].deciding


@pytest.mark.slow
def test_it_is_continued_until_the_candidate_is_rebuilt(tmp_path):
    def tested(expect, *flags):
        command = "test", "./patch", "./master", "--depth", 1, "--elo1", 200, "--json"
        command += "--concurrency", 1, *flags
        done = tourney(*command, expect=expect, cwd=tmp_path)
        said.append(done.stderr)
        return json.loads(done.stdout)

    said = []
    program(tmp_path / "patch", "--only", "usi")
    program(tmp_path / "master", "--only", "usi", "--resign-at", 3)
    assert tested(3, "--max-games", 2)["sprt"]["verdict"] == "undecided"
    assert tested(0)["order"] == ["patch", "master"]
    (journal,) = tmp_path.glob("logs/patch-vs-master-*/journal.jsonl")
    assert journal.read_bytes().count(b'"type":"session"') == 2
    program(tmp_path / "patch", "--only", "usi", "--resign-at", 2)
    assert tested(4, "--log", journal.parent)["sprt"]["wins"] == 0
    assert len(list(journal.parent.glob("old-*"))) == 1
    assert b'"fresh":true' not in journal.read_bytes()  # or its advice would be to drop --fresh
    assert tested(3, "--log", journal.parent, "--nodes", 50, "--max-games", 0)["games"] == 0
    assert len(list(journal.parent.glob("old-*"))) == 2


def test_a_candidate_that_is_its_baseline_gets_a_warning(tmp_path):
    said = []
    config = write_config(tmp_path, [mock("a"), mock("b"), mock("c", "--seed", 2)])
    for pair in ("ab", "ac"):
        played(tuple(pair), config, {"max_games": 0}, said)
    assert [text for text in said if "same" in text] == [
        "warning: a and b are the same program with the same settings"
    ]
    (log,) = tmp_path.rglob("a-vs-b-*")
    assert "Warning: a and b are the same" in tourney("status", log).stdout


def prepared(tmp_path, flags=(), overrides=(), **keys):
    engines = [mock("unused"), mock("old"), mock("new", "--seed", 2, limits={"nodes": 9})]
    config = write_config(tmp_path, engines, **keys)
    return config_of(("new", "old"), config, flags, overrides)


def test_a_config_gives_the_engines_and_the_settings_and_flags_override_it(tmp_path):
    keys = {
        "ranking": {"margin": 20, "elo1": 9, "beta": 0.1, "forfeits": "count"},
        "limits": {"depth": 3, "time_margin": 2},
    }
    config = prepared(tmp_path, **keys)
    assert [(e.name, str(e.limits)) for e in config.engines] == [
        ("new", "nodes = 9"),
        ("old", "depth = 3"),
    ]
    assert config.ranking.method.sprt == Sprt(0, 9, beta=0.1)
    assert config.ranking.forfeits == "count"
    other = prepared(tmp_path, {"tc": "1+0.1"}, {"elo1": 3}, **keys)
    assert {engine.limits for engine in other.engines} == {
        Limits(TimeControl(1, 0.1), time_margin=2)
    }
    assert other.ranking.method.sprt.elo1 == 3
    assert other.log != config.log == prepared(tmp_path, (), {"max_games": 5}, **keys).log


def test_another_build_has_another_log(tmp_path):
    def log_of(script):
        (tmp_path / "e.py").write_bytes(script)
        engines = [{"name": "new", "command": "builtin", "args": ["e.py"]}]
        return config_of(("new", "builtin"), write_config(tmp_path, engines)).log

    assert log_of(b"1") != log_of(b"2") != log_of(b"1") == log_of(b"1")


def test_a_book_and_options_from_flags_replace_those_of_the_config(tmp_path, monkeypatch):
    engines = [mock("new", options={"hash": 1, "Skill": 3}), mock("old")]
    keys = {"each": {"options": {"HASH": 2}}, "openings": {"file": "none.sfen", "plies": 1}}
    file = write_config(tmp_path, engines, **keys)
    (tmp_path / "books").mkdir()
    monkeypatch.chdir(tmp_path / "books")
    Path("b.sfen").write_text("startpos moves 7g7f 3c3d\n", encoding="utf-8")
    config = config_of(("new", "old"), file, book=Path("b.sfen"), options={"Hash": "8"})
    assert [e.options for e in config.engines] == [{"Skill": "3", "Hash": "8"}, {"Hash": "8"}]
    assert (config.openings.book.samefile("b.sfen"), config.openings.plies) == (True, 1)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["a"], "give a candidate and then the baseline"),
        (["a", "b", "--option", "Hash"], "'Hash' is not a name and a value"),
        (["a", "b", "--option", "A=1\nquit"], "is not a name and a value"),
        (["a", "b", "--option", "A=1", "--option", "a=2"], "'a' is given twice"),
        (["a", "b", "--then", "long"], "'long' is not a time control"),
        (["a", "b", "--build", "make"], "--build and --program go together"),
        (["a", "b", "--book", "none.epd"], "does not exist"),
        (["a", "b", "--json", "--format", "openbench"], "--format cannot go with --json"),
    ],
)
def test_bad_arguments_are_refused(tmp_path, args, message):
    assert message in tourney("test", *args, expect=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_a_bad_flag_is_named(tmp_path):
    with pytest.raises(InputError, match=r"^--tc: 'fast' is not a time control"):
        prepared(tmp_path, {"tc": "fast"})


@traced
@pytest.mark.slow
def test_a_patch_that_is_weakened_through_a_module_does_not_keep_its_pass(tmp_path):
    def tested():
        return played(("patch", "master"), config, {"elo1": 200}, said)

    said = []
    patch = scripted(tmp_path, "import search", name="patch")
    config = write_config(tmp_path, [patch, mock("master", "--resign-at", 3)], concurrency=1)
    (tmp_path / "search.py").write_text("")
    assert tested().decision == "H1"
    (tmp_path / "search.py").write_text("import sys; sys.argv += ['--resign-at', '2']")
    assert tested().decision == "H0"
    assert any("a new test" in text and "search.py has changed" in text for text in said)


def test_no_secret_can_be_guessed_from_the_name_of_its_log_and_an_old_name_is_found(tmp_path):
    def log_of(pin):
        engines = [{"name": "new", "command": "builtin", "env": {"PIN": str(pin)}}]
        config = write_config(tmp_path, engines)
        return config_of(("new", "builtin"), config).log

    assert len({log_of(pin) for pin in range(300)}) <= 256
    released = tmp_path / "logs" / "new-vs-builtin-c14340ce"  # as 0.2.0 named it
    released.mkdir(parents=True)
    (released / "journal.jsonl").touch()
    assert log_of(314159) == released

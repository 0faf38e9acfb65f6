"""What a run assumes when its config does not say."""

import sys

import pytest

import tourney
from tests.helpers import journal_of, logged, mock, write_config
from tests.runner.fakes import LADDER, FakePool, fake_run, field_of
from tourney.admission.versions import Entrant, odd_one_out
from tourney.engines.limits import Limits
from tourney.engines.spec import EngineSpec
from tourney.tools.estimate import estimate
from tourney.tools.verify import verify
from tourney.views.report.repeat import config_lines
from tourney.views.warnings import warnings

ELO = LADDER | {"X": 900}
OTHER = {"name": "X", "command": sys.executable}


def entrant(title="", command="engine", args=(), family=None, **more):
    return Entrant(EngineSpec("e", command, Limits(depth=1), args=args, **more), title, family)


def are_alike(*field):
    return odd_one_out(field) is None


def config_of(folder, names="ABC", others=(), ranking=(), **keys):
    engines = [{"name": name, "command": "builtin"} for name in names]
    ranking = {"assume": None, **dict(ranking)}
    return write_config(folder, [*engines, *others], ranking=ranking, **keys)


def played(config, **keys):
    """The standings, and what was said of the assumption."""
    said = []
    standings = fake_run(config, FakePool(ELO), said, **keys)
    return standings, [line for line in said if "own games" in line or "pooled" in line]


@pytest.mark.parametrize(
    "titles",
    [
        ("Stockfish 15", "Stockfish 16.1", "stockfish dev-20261201-nogit", "Stockfish17"),
        ("Stockfish 11 64 POPCNT", "Stockfish 16 by the Stockfish developers"),
        ("MyEngine", "MyEngine-1.2", "MyEngine_v2", "MyEngine-dev", "MyEngine v3 (abcdefa)"),
        ("Lc0 v0.30.0", "Lc0 v0.31.0-rc1+git.abc"),
        ("4ku 2.0", "4ku 3.1"),
        ("Toga II 3.0", "Toga II 4.01 beta"),
    ],
)
def test_one_name_but_for_its_version(titles):
    assert are_alike(*(entrant(title, command=title) for title in titles))


@pytest.mark.parametrize(
    "titles",
    [
        ("Stockfish 15", "Fairy-Stockfish 15"),
        ("Fairy-Max 5.0", "Fairy-Stockfish 11"),
        ("Deep Fritz 10", "Deep Junior 10"),
        ("Bridge 1.0 (Toga)", "Bridge 1.0 (Fruit)"),
        ("Alpha 1", "Beta 1"),
        ("Stockfish 15", ""),
    ],
)
def test_other_names_are_other_engines_even_from_one_command(titles):
    assert not are_alike(*(entrant(title, "ssh") for title in titles))


def test_engines_with_no_name_of_their_own_must_be_started_alike(tmp_path):
    assert are_alike(entrant(), entrant(options={"Hash": "1"}))
    assert not are_alike(entrant(args=("one",)), entrant(args=("other",)))
    assert not are_alike(*(entrant("$ENGINE", env={"ENGINE": name}) for name in ("a", "b")))
    scripts = [tmp_path / name for name in ("one.py", "other.py")]
    for script in scripts:
        script.touch()
    assert not are_alike(*(entrant("Adapter 2", "adapter", (str(s),)) for s in scripts))
    assert not are_alike(*(entrant("", "python", (str(s),), "family") for s in scripts))
    assert are_alike(*(entrant("Mine", "python", (str(s),)) for s in scripts))


def test_a_family_is_one_engine_unless_it_is_a_folder_of_others():
    assert are_alike(*(entrant(f"Net {n}", args=(n,), family="f") for n in ("best", "last")))
    assert not are_alike(*(entrant(name, name, family="f") for name in ("Toga", "Fruit")))
    assert not are_alike(*(entrant(name, "ssh", (name,), "f") for name in ("Toga", "Fruit")))


@pytest.mark.parametrize(
    ("keys", "assume", "said"),
    [
        ({}, "elo", 'assume = "no-cycles"'),
        ({"others": [OTHER]}, "no-cycles", "'A' and 'X' seem to be different engines"),
        ({"names": "AB"}, "no-cycles", None),
        ({"ranking": {"assume": "no-cycles"}}, "no-cycles", None),
        ({"ranking": {"assume": "elo"}, "others": [OTHER]}, "elo", None),
        ({"ranking": {"sorter": "pac"}}, "no-cycles", None),
        ({"openings": {"swap": False}}, "no-cycles", "swap"),
        ({"openings": {"repeat": True, "file": "book.sfen"}}, "no-cycles", "repeat"),
    ],
)
def test_a_new_log_chooses_once_and_says_so(tmp_path, keys, assume, said):
    (tmp_path / "book.sfen").write_text("startpos moves 7g7f\n")
    config = config_of(tmp_path, **keys)
    standings, lines = played(config, max_games=4)
    assert standings.goal.assume == assume
    assert [said in line for line in lines] == ([True] if said else [])
    assert f'assume = "{assume}"' in config_lines(standings.session)
    standings, lines = played(config, max_games=8)
    assert (standings.goal.assume, lines) == (assume, [])


@pytest.mark.parametrize(("assume", "others"), [("no-cycles", []), ("elo", [OTHER])])
def test_a_log_keeps_what_it_was_given(tmp_path, assume, others):
    config = config_of(tmp_path, others=others)
    played(config, max_games=4, assume=assume)
    assert played(config, max_games=8)[0].goal.assume == assume


def test_an_unlike_engine_ends_the_pooling_at_no_cost_in_confidence(tmp_path):
    assert played(config_of(tmp_path, "AB"), follow=_no_change, max_games=6)[0].goal.assume == "elo"
    assert played(config_of(tmp_path), max_games=20)[0].goal.assume == "elo"
    config = config_of(tmp_path, others=[OTHER])
    standings, (line,) = played(config)
    assert line.startswith("no longer assuming Elo")
    assert (standings.state, standings.goal.assume) == ("certified", "no-cycles")
    assert (standings.error, list(warnings(standings))) == (0.05, [])
    assert verify(journal_of(config).parent).problems == ()
    assert played(config_of(tmp_path), max_games=1)[0].goal.assume == "no-cycles"


async def _no_change(run):
    for field in ():
        yield field


@pytest.mark.parametrize(("given", "assume"), [(None, "no-cycles"), ("elo", "elo")])
def test_an_unlike_engine_joins_during_a_run(tmp_path, given, assume):
    async def join(run):
        yield field_of(config_of(tmp_path, others=[OTHER]))

    config = config_of(tmp_path, ranking={"assume": given})
    played(config, follow=join, max_games=40)
    assert [each["ranking"]["assume"] for each in logged(config, "session")] == ["elo", assume]


def test_only_a_log_with_no_share_set_aside_warns_of_a_dropped_assumption(tmp_path):
    config = config_of(tmp_path)
    for games, assume in ((4, "no-cycles"), (8, "elo"), (12, "no-cycles")):
        standings, _ = played(config, max_games=games, assume=assume)
    assert "assumption_changed" in {warning.kind for warning in warnings(standings)}


@pytest.mark.slow
@pytest.mark.parametrize(("title", "assume"), [("Mock 2.1", "elo"), ("Other", "no-cycles")])
def test_estimate_chooses_as_a_run_does(tmp_path, title, assume):
    engines = [mock("a"), mock("b"), mock("c", "--title", title)]
    config = write_config(tmp_path, engines, ranking={"assume": None}, limits={"movetime": 1})
    (goal, _), *_ = estimate(config, {}).forecasts
    assert goal.assume == tourney.run(config, max_games=0).assume == assume

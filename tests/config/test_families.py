import pytest

from tourney.config.families import checkpoint_numbers
from tourney.config.loading import ConfigSource
from tourney.engines import locate
from tourney.engines.limits import Limits

OTHER = {"name": "other", "command": "builtin"}
NETS = {"command": "e", "files": "nets/*.nnue", "options": {"EvalFile": "{file}"}}


@pytest.fixture
def load(tmp_path):
    (tmp_path / "nets").mkdir()
    for name in ("v2-step10.nnue", "v2-step9.nnue", "V2-step100.nnue", "notes.txt"):
        (tmp_path / "nets" / name).write_text(name)

    def load(*engines, growing=False, **keys):
        table = {"limits": {"depth": 1}, "engine": engines, **keys}
        config, problems = ConfigSource(tmp_path / "t.toml", table).load(growing=growing)
        return "\n".join(problems) or config

    return load


def test_each_gives_defaults_and_merges_options_and_env(load):
    each = {"command": "e", "options": {"Hash": 16, "Threads": 1}, "env": {"A": 1}, "restart": True}
    own = {"name": "b", "options": {"hash": 64}, "env": {"B": 2}, "restart": False}
    a, b = load({"name": "a"}, own, each=each | {"limits": {"nodes": 5}}).engines
    assert (a.command, a.options, a.restart) == ("e", {"Hash": "16", "Threads": "1"}, True)
    assert (b.options, b.restart) == ({"Threads": "1", "hash": "64"}, False)
    assert (b.env, b.limits) == ({"A": "1", "B": "2"}, Limits(nodes=5))


def test_a_sweep_makes_an_engine_for_each_combination(load):
    sweep = {"King Safety": [70, 100], "Null": [True, False]}
    config = load(
        {"name": "t-{king safety}-{Null}", "command": "e", "sweep": sweep, "args": ["{Null}{x}"]},
        each={"options": {"null": 0, "Hash": 1}},
    )
    names = [engine.name for engine in config.engines]
    assert names == ["t-70-true", "t-70-false", "t-100-true", "t-100-false"]
    assert config.engines[1].options == {"Hash": "1", "King Safety": "70", "Null": "false"}
    assert config.engines[1].args == ("false{x}",)
    assert config.members["t-70-false"].values == {"King Safety": "70", "Null": "false"}


def test_a_family_needs_no_name(load):
    config = load({"command": "bin/toga", "sweep": {"Material": [1, 2]}})
    assert [engine.name for engine in config.engines] == ["toga Material=1", "toga Material=2"]


def test_files_come_in_natural_order_with_their_numbers(load):
    config = load(NETS)
    assert list(config.members) == ["v2-step9", "v2-step10", "V2-step100"]
    assert config.engines[0].options == {"EvalFile": "nets/v2-step9.nnue"}
    assert [m.values["checkpoint"] for m in config.members.values()] == ["9", "10", "100"]


def test_an_engine_with_its_own_working_folder_is_given_the_whole_path(load, tmp_path):
    engine = load(NETS | {"cwd": "nets"}).engines[0]
    assert engine.options["EvalFile"] == (tmp_path / "nets" / "v2-step9.nnue").as_posix()


def test_a_matched_program_is_never_looked_for_on_the_path(load, tmp_path):
    (tmp_path / "stockfish").touch()
    assert load({"command": "{file}", "files": "stock*"}, OTHER).engines[0].command == "./stockfish"


def test_braces_mean_nothing_outside_a_family(load):
    assert load({"name": "{stem}", "command": "e"}, OTHER).engines[0].name == "{stem}"


@pytest.mark.parametrize(
    ("paths", "numbers"),
    [
        (["e1-loss0.9", "e2-loss0.3"], [1, 2]),
        (["e1-s500", "e1-s1000", "e2-s1500"], [500, 1000, 1500]),
        (["best", "net7"], [1, 2]),
        (["run2/net7"], [7]),
    ],
)
def test_checkpoint_numbers(paths, numbers):
    assert checkpoint_numbers(paths) == numbers


@pytest.mark.parametrize(
    ("engine", "expected"),
    [
        ({"name": "t", "sweep": {"A": [1, 2]}}, "2 of its engines would be 't'; put {A} in"),
        ({"name": "{A}{B}", "sweep": {"A": [1, 11], "B": [1, 11]}}, "put a separator"),
        ({"name": "{Matrial}", "sweep": {"Material": [1, 2]}}, "did you mean 'Material'?"),
        ({"name": "{A}", "sweep": {"A": ["other", "b"]}}, "2 engines have the name 'other'"),
        ({"sweep": {"A": [1, 1]}}, "listed twice"),
        ({"sweep": {"A": [1], "a": [2]}}, "given twice"),
        ({"sweep": {"A": []}}, "should be a list"),
        ({"sweep": {"A": 5}}, "should be a list"),
        ({"sweep": {"A": ["1\nquit"]}}, "line break"),
        ({"sweep": {"A": range(1000)}}, "makes 1,000 engines, and the limit is 1000"),
        ({"sweep": {f"o{n}": range(9) for n in range(99)}}, "makes more than 1000 engines"),
        ({"sweep": {"A": range(900)}, "args": ["x" * 20_000]}, "limit of 16 MB"),
        (NETS | {"files": "nets/*.bin"}, "'nets/*.bin' matches nothing"),
        (NETS | {"name": "net"}, "put {stem} in the name"),
        (NETS | {"options": {}}, "nothing passes the file"),
        ({"name": "x", "command": None}, "engine 'x', command: missing"),
    ],
)
def test_a_mistake_is_named_once(load, engine, expected):
    said = load({"command": "e"} | engine, OTHER)
    assert expected in said
    assert len(said.splitlines()) == 1


def test_a_growing_field_may_be_empty(load):
    assert load(NETS | {"files": "later/*"}, growing=True).engines == ()


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ({"min": 5, "max": 5, "step": 1}, "min (5) should be below max (5)"),
        ({"min": 0, "max": 5, "step": 0}, "step (0) should be above 0"),
        ({"min": 0, "max": 5, "step": 1, "start": 6}, "start (6) should be from 0 to 5"),
        ({"min": 0, "max": 5}, "tune.options.Skill.step: missing"),
        ({"min": 0, "max": float("nan"), "step": 1}, "should be a number"),
        ({"min": 0, "max": 5, "step": 1, "c_end": 1}, "the keys are start, min, max, step"),
    ],
)
def test_a_tuned_option_is_checked(load, option, expected):
    said = load(OTHER, tune={"options": {"Skill": option}})
    assert expected in said
    assert len(said.splitlines()) == 1


def test_tuning_takes_one_engine_and_plays_it_against_itself(load):
    tune = {"options": {"Skill": {"Min": 0, "max": 5, "step": 1}}}
    assert [engine.name for engine in load(OTHER, tune=tune).engines] == ["other +", "other -"]
    assert "needs exactly one [[engine]], and this has 3" in load(NETS, tune=tune)


@pytest.mark.parametrize(
    "keys", [{"env": {"NET": "{file}"}}, {"args": ["{stem}"]}, {"args": ["--net={file}"]}], ids=str
)
def test_a_checkpoint_is_in_the_fingerprint_however_it_is_passed(load, tmp_path, keys):
    spec, _ = load({"command": "builtin", "files": "nets/*.txt", **keys}, OTHER).engines
    before = locate.fingerprint(spec)
    (tmp_path / "nets" / "notes.txt").write_bytes(b"trained further")
    assert locate.fingerprint(spec) != before


def test_checkpoints_that_differ_only_in_their_folder(load, tmp_path):
    for step in ("epoch10", "epoch9"):
        (tmp_path / "eval" / step).mkdir(parents=True)
        (tmp_path / "eval" / step / "nn.bin").write_bytes(step.encode())
    family = {"command": "builtin", "files": "eval/*/nn.bin", "options": {"EvalDir": "eval/{dir}"}}
    config = load(family)
    assert [(spec.name, spec.options["EvalDir"]) for spec in config.engines] == [
        ("epoch9", "eval/epoch9"),
        ("epoch10", "eval/epoch10"),
    ]
    assert "put {dir} in the name" in load(family | {"name": "{stem}"})

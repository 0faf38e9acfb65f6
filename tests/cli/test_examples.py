"""The shipped configs, run as the README says."""

import shutil
import tomllib

import pytest

from tests.helpers import ROOT, mock, needs, tourney, tourney_json, tourney_process, write_config

pytestmark = pytest.mark.slow

CHESS = needs("stockfish", "glaurung", "toga2", "fairy-stockfish", "sjaakii", "ethereal-chess")


def test_the_first_run_needs_no_system_engine(tmp_path):
    done = tourney_process("run", shutil.copy(ROOT / "engines.toml", tmp_path))
    rows = [line.split()[1] for line in done.stdout.splitlines() if line[:1].isdigit()]
    assert rows == ["Expert", "Amateur", "Novice", "Random"]
    assert "Certified: Expert is first" in done.stdout


@CHESS
def test_debians_engines_are_certified(tmp_path):
    config = shutil.copy(ROOT / "examples" / "chess.toml", tmp_path)
    result = tourney_json("run", config)
    assert (result["state"], result["order"][0]) == ("certified", "Stockfish")
    assert not any(engine["forfeits"] for engine in result["engines"])
    tourney("verify", config)


@needs("fairy-stockfish")
def test_the_shogi_example_plays_and_pools(tmp_path):
    config = shutil.copy(ROOT / "examples" / "shogi.toml", tmp_path)
    result = tourney_json("run", config, "--max-games", 6, expect=3)
    assert (result["games"], result["assume"]) == (6, "elo")
    assert not any(engine["forfeits"] for engine in result["engines"])
    tourney("verify", config)


@needs("stockfish", "glaurung", "fairy-stockfish", "ethereal-chess")
def test_the_overnight_config_passes_check():
    assert "Ready" in tourney("check", ROOT / "examples" / "overnight.toml").stdout


@pytest.mark.parametrize(
    "name",
    [
        "checkpoints",
        pytest.param("sprt", marks=needs("stockfish")),
        pytest.param("place", marks=needs("stockfish", "glaurung", "toga2", "fairy-stockfish")),
        pytest.param("sweep", marks=needs("toga2")),
    ],
)
def test_the_other_examples_play(tmp_path, name):
    config = ROOT / "examples" / f"{name}.toml"
    assert tourney_json("run", config, "--log", tmp_path, "--max-games", 2, expect=3)["games"] == 2


@needs("toga2")
def test_the_tuning_example_passes_check():
    assert "Ready" in tourney("check", ROOT / "examples" / "tune.toml").stdout


@pytest.mark.parametrize(
    ("name", "pattern", "options", "told"),
    [
        (
            "lc0",
            "networks/{}.pb.gz",
            [
                "WeightsFile type string",
                "BackendOptions type string",
                "Threads type spin default 0",
            ],
            {"BackendOptions value gpu=0"},
        ),
        (
            "dlshogi",
            "models/{}/model.onnx",
            [
                "DNN_Model type string",
                "UCT_Threads type spin default 2",
                "Time_Margin type spin default 1000",
            ],
            {"Time_Margin value 0"},
        ),
    ],
)
def test_the_gpu_examples_pass_check_on_a_mock(tmp_path, name, pattern, options, told):
    table = tomllib.loads((ROOT / "examples" / f"{name}.toml").read_text(encoding="utf-8"))
    for network in ("new", "old"):
        path = tmp_path / pattern.format(network)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(network, encoding="utf-8")
    (engine,) = table.pop("engine")
    args = ("--record", tmp_path / "told", *(f"--option={option}" for option in options))
    table |= {"game": table.get("game", "chess")}
    config = write_config(tmp_path, [engine | mock(engine["name"], *args)], **table)
    assert "2 " + table["game"] in tourney("check", config).stdout
    lines = (tmp_path / "told").read_text(encoding="utf-8").splitlines()
    assert told <= {line.removeprefix("setoption name ") for line in lines}

"""The shipped configs, run as the README says."""

import shutil

import pytest

from tests.helpers import ROOT, needs, tourney, tourney_json

pytestmark = pytest.mark.slow

CHESS = needs("stockfish", "glaurung", "toga2", "fairy-stockfish", "sjaakii", "ethereal-chess")


def test_the_first_run_needs_no_system_engine(tmp_path):
    done = tourney("run", shutil.copy(ROOT / "engines.toml", tmp_path))
    rows = [line.split()[1] for line in done.stdout.splitlines() if line[:1].isdigit()]
    assert rows == ["Expert", "Amateur", "Novice", "Random"]
    assert "Certified: Expert is first" in done.stdout


@pytest.mark.parametrize(
    ("name", "strongest"),
    [
        pytest.param("chess", "Stockfish", marks=CHESS),
        pytest.param("shogi", "Fairy 5000", marks=needs("fairy-stockfish")),
    ],
)
def test_debians_engines_are_certified(tmp_path, name, strongest):
    config = shutil.copy(ROOT / "examples" / f"{name}.toml", tmp_path)
    result = tourney_json("run", config)
    assert (result["state"], result["order"][0]) == ("certified", strongest)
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
        pytest.param("sweep", marks=needs("toga2")),
    ],
)
def test_the_other_examples_play(tmp_path, name):
    config = ROOT / "examples" / f"{name}.toml"
    assert tourney_json("run", config, "--log", tmp_path, "--max-games", 2, expect=3)["games"] == 2


@needs("toga2")
def test_the_tuning_example_passes_check():
    assert "Ready" in tourney("check", ROOT / "examples" / "tune.toml").stdout

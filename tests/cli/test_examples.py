"""The shipped configs, run as the README says."""

import shutil

import pytest

from tests.helpers import ROOT, needs, tourney, tourney_json, tourney_process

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
        pytest.param("sweep", marks=needs("toga2")),
    ],
)
def test_the_other_examples_play(tmp_path, name):
    config = ROOT / "examples" / f"{name}.toml"
    assert tourney_json("run", config, "--log", tmp_path, "--max-games", 2, expect=3)["games"] == 2


@needs("toga2")
def test_the_tuning_example_passes_check():
    assert "Ready" in tourney("check", ROOT / "examples" / "tune.toml").stdout

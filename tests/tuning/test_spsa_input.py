from dataclasses import replace

import pytest

from tests.helpers import gather, mock, tourney, unchecked_field, write_config
from tourney.engines.options import Option
from tourney.errors import InputError
from tourney.tuning.settings import refuse_other_options, resolve_tuning
from tourney.tuning.spsa import Spsa

LINES = """
Margin, int, 80.0, 0.0, 200.0, 10.0, 0.002
LMR Base, FLOAT, 1, 0, 2, 1, 2e-2,

# a comment
Depth, int, 5, 1, 9, 0.25, 0.002
"""


def tuning_of(folder, options, **keys):
    config = gather(write_config(folder, [mock("e")], tune={"options": options, **keys}))[0]
    engine = unchecked_field(config).engines[0]
    offered = tuple(Option(name, "string") for name in config.tune.options)
    engine = replace(engine, check=replace(engine.check, options=offered))
    return config, resolve_tuning(config, engine)


def test_a_file_and_pasted_lines_give_the_same_options(tmp_path):
    (tmp_path / "spsa.txt").write_bytes(LINES.replace("\n", "\r\n").encode("utf-8-sig"))
    options = tuning_of(tmp_path, "spsa.txt")[1].options
    assert options == tuning_of(tmp_path, LINES)[1].options
    assert [(name, each.start, each.whole) for name, each in options.items()] == [
        ("Margin", 80, True),
        ("LMR Base", 1, False),
        ("Depth", 5, True),
    ]


@pytest.mark.parametrize(
    ("name", "c_end", "r_end", "k"),
    [("Margin", 10, 0.002, 1), ("LMR Base", 1, 0.02, 700), ("Depth", 0.25, 0.002, 5000)],
)
def test_a_round_moves_each_option_as_openbench_would(tmp_path, name, c_end, r_end, k):
    tuning = tuning_of(tmp_path, LINES, games=10_000, rate=0.5)[1]
    start = {name: option.start for name, option in tuning.options.items()}
    c = max(c_end * (5000 / k) ** 0.101, 0.5 * tuning.options[name].whole)
    r = r_end * c_end**2 * (5500 / (500 + k)) ** 0.602 / c**2
    moved = Spsa(tuning, seed=1).moved(start, k - 1, lead=2)
    assert abs(moved[name] - start[name]) == pytest.approx(2 * r * c)


def test_the_games_suit_the_rates_and_a_rate_may_change(tmp_path):
    config, slow = tuning_of(tmp_path, "A, int, 5, 1, 9, 1, 0.002")
    fast = tuning_of(tmp_path, "A, int, 5, 1, 9, 1, 0.2")[1]
    assert (2 * slow.rounds, 2 * fast.rounds) == (68_000, 2000)
    refuse_other_options(config, slow, fast)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("B, int, 1, 0, 2", "should be: name, int or float"),
        ("B, spin, 1, 0, 2, 1, 0.1", "should be: name, int or float"),
        ("B, int, one, 0, 2, 1, 0.1", "start should be a number, not 'one'"),
        ("B, int, 1, 0, nan, 1, 0.1", "max should be a number"),
        ("B, int, 1, 0, 2.5, 1, 0.1", "should be whole"),
        ("B, int, 3, 0, 2, 1, 0.1", "start .3. should be from 0 to 2"),
        ("B, int, 1, 0, 2, 1, 0", "rate should be greater than 0"),
        ("A, int, 1, 0, 2, 1, 0.1", "'A' is given twice"),
    ],
)
def test_a_mistake_has_its_line(tmp_path, line, problem):
    with pytest.raises(InputError, match=f"tune.options, line 2: .*{problem}"):
        tuning_of(tmp_path, f"A, int, 1, 0, 2, 1, 0.1\n{line}")


def test_an_input_with_no_option_is_named(tmp_path):
    (tmp_path / "spsa.txt").write_text("# none yet\n,,,,,,\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"spsa\.txt has no option"):
        tuning_of(tmp_path, "spsa.txt")


def test_the_input_in_place_of_a_config_is_recognised(tmp_path):
    (tmp_path / "spsa.txt").write_text(LINES, encoding="utf-8")
    assert "this is SPSA input" in tourney("tune", tmp_path / "spsa.txt", expect=2).stderr

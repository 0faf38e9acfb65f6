"""The options that tourney sets, and how it writes them."""

import pytest
from rsshogi.initial_positions import HANDICAP_TO_SFEN

from tests.helpers import checked, mock_spec, play
from tourney.engines.limits import Limits, TimeControl
from tourney.games.registry import start_position
from tourney.games.rules import Rules

SHOGI = Rules("shogi")
TWO_PIECES = "lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"
MOVE_101 = start_position(SHOGI).replace("- 1", "- 101")
YANEURAOU = (
    "NetworkDelay type spin default 120 min 0 max 10000",
    "NetworkDelay2 type spin default 1120 min 0 max 10000",
    "MinimumThinkingTime type spin default 2000 min 1000 max 100000",
    "RoundUpToFullSecond type check default true",
    "EnteringKingRule type combo default CSARule27 var CSARule24 var CSARule27 var CSARule27H",
    "BookDir type string default book",
)


def options_set(folder, offered, *args, options=None, limits=None, **conditions):
    told = folder / "told"
    offered = (f"--option={option}" for option in offered)
    keys = {"options": options or {}, "limits": limits or Limits(byoyomi=9)}
    engine = mock_spec("a", "--record", told, *offered, *args, **keys)
    outcome = play(engine, mock_spec("b"), "shogi", **{"max_plies": 2, **conditions})
    lines = told.read_text(encoding="utf-8").splitlines()
    pairs = (line.removeprefix("setoption name ").partition(" value") for line in lines)
    return {name: value.strip() for name, found, value in pairs if found}, outcome


def test_yaneuraous_delays_are_set_unless_the_user_has(tmp_path):
    assert TWO_PIECES in HANDICAP_TO_SFEN.values()
    chosen = {"networkdelay": "7", "BookDir": ""}
    assert options_set(tmp_path, YANEURAOU, options=chosen, start=TWO_PIECES)[0] == {
        "NetworkDelay": "7",
        "NetworkDelay2": "0",
        "MinimumThinkingTime": "1000",
        "RoundUpToFullSecond": "false",
        "EnteringKingRule": "CSARule27H",
        "BookDir": "<empty>",
    }


def test_without_a_margin_some_time_is_kept_back_and_an_even_game_keeps_its_rule(tmp_path):
    values, _ = options_set(tmp_path, YANEURAOU, limits=Limits(byoyomi=9, time_margin=0))
    assert (values["NetworkDelay2"], values.get("EnteringKingRule")) == ("50", None)


@pytest.mark.parametrize(
    ("limits", "values"),
    [
        (Limits(tc=TimeControl(9, 1)), {"Time_Margin": "0"}),
        (Limits(byoyomi=9, time_margin=0), {"Byoyomi_Margin": "50"}),
    ],
)
def test_dlshogis_margins_are_set(tmp_path, limits, values):
    offered = ["Time_Margin type spin default 1000", "Byoyomi_Margin type spin default 0"]
    assert options_set(tmp_path, offered, limits=limits)[0] == values


def test_the_threads_of_each_gpu_count():
    offered = (f"--option=UCT_Threads{gpu} type spin default 2 min 0 max 9" for gpu in ("", "2"))
    assert checked(mock_spec("a", *offered, options={"UCT_Threads": "3"}), SHOGI).threads == 5


@pytest.mark.parametrize(("by_number", "plies", "cap"), [(False, 104, "204"), (True, 4, "104")])
def test_the_ply_cap_can_count_from_the_move_number(tmp_path, by_number, plies, cap):
    offered = ["MaxMovesToDraw type spin default 0 min 0 max 100000"]
    keys = {"start": MOVE_101, "max_plies": 104, "use_move_number": by_number}
    values, outcome = options_set(tmp_path, offered, **keys)
    assert (values["MaxMovesToDraw"], len(outcome.moves)) == (cap, plies)


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
def test_an_option_is_set_in_the_encoding_of_its_name(tmp_path, encoding):
    offered = ["定跡表 type combo default 標準 var 標準 var ソート"]
    chosen = {"定跡表": "ソート"}
    assert options_set(tmp_path, offered, "--encoding", encoding, options=chosen)[0] == chosen


def test_a_latin_name_passes_the_check():
    offered = ("--encoding", "cp1252", "--option", "Stärke type spin default 1 min 0 max 9")
    assert checked(mock_spec("a", *offered, options={"stärke": "3"})).objections == ()

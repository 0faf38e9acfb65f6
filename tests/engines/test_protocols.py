import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tourney.engines.limits import Clock, Limits, TimeControl
from tourney.engines.options import Option
from tourney.engines.protocols.uci import UciEngine
from tourney.engines.protocols.uci_text import highest, parse_option, read_search
from tourney.engines.protocols.usi import UsiEngine
from tourney.games.record import MATE, MoveInfo
from tourney.games.rules import Side

DIALECTS = {"chess": UciEngine, "shogi": UsiEngine}
seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)


@pytest.mark.parametrize(
    ("text", "control"),
    [
        ("10+0.1", TimeControl(10, 0.1)),
        (" 10 + .1 ", TimeControl(10, 0.1)),
        ("10s+0.1s", TimeControl(10, 0.1)),
        ("40/60", TimeControl(60, 0, 40)),
        ("40/1:30+1", TimeControl(90, 1, 40)),
        ("0+2", TimeControl(0, 2)),
    ],
)
def test_time_controls(text, control):
    assert TimeControl.parse(text) == TimeControl.parse(str(control)) == control


@pytest.mark.parametrize("text", ["", "0", "10+", "-1", "inf", "1e9", "10,5", "1 0", "9" * 400])
def test_bad_time_controls(text):
    with pytest.raises(ValueError, match="time"):
        TimeControl.parse(text)


@seeded
@given(st.text("0123456789+/:. s-e", max_size=14))
def test_a_time_control_is_refused_or_gives_time(text):
    with contextlib.suppress(ValueError):
        control = TimeControl.parse(text)
        assert control.base + control.increment > 0


def clock(game, **limits):
    return Clock(Limits(time_margin=0, **limits), increment_first=DIALECTS[game].increment_first)


@pytest.mark.parametrize(
    ("game", "limits", "allowance", "words"),
    [
        ("chess", {"tc": TimeControl(10, 1)}, 10, "wtime 10000 btime 10000 winc 1000 binc 1000"),
        ("chess", {"tc": TimeControl(60, 0, 40)}, 60, "wtime 60000 btime 60000 movestogo 40"),
        ("chess", {"movetime": 0.1, "depth": 3}, 0.1, "movetime 100 depth 3"),
        ("shogi", {"tc": TimeControl(10, 1)}, 11, "btime 10000 wtime 10000 binc 1000 winc 1000"),
        (
            "shogi",
            {"tc": TimeControl(10), "byoyomi": 1},
            11,
            "btime 10000 wtime 10000 byoyomi 1000",
        ),
        ("shogi", {"movetime": 0.5}, 0.5, "btime 0 wtime 0 byoyomi 500"),
        ("shogi", {"nodes": 9}, 0, "nodes 9"),
    ],
)
def test_go(game, limits, allowance, words):
    own = clock(game, **limits)
    assert DIALECTS[game].limit_words(Side.FIRST, (own, clock(game, depth=1))) == words
    assert own.allowance() == allowance


def test_sente_owns_btime_and_white_wtime():
    for game, words in (("shogi", "btime 1000 wtime 2000"), ("chess", "wtime 1000 btime 2000")):
        first, second = clock(game, tc=TimeControl(1)), clock(game, tc=TimeControl(2))
        assert DIALECTS[game].limit_words(Side.SECOND, (first, second)).startswith(words)


def test_byoyomi_does_not_accumulate():
    own = clock("shogi", tc=TimeControl(3), byoyomi=2)
    own.spend(4)
    own.spend(0.1)
    assert (own.left, own.allowance()) == (0, 2)


def test_increments_and_periods_are_added():
    own = clock("chess", tc=TimeControl(10, 1, 2))
    own.spend(3)
    assert (own.left, own.moves_to_go) == (8, 1)
    own.spend(3)
    assert (own.left, own.moves_to_go) == (16, 2)
    usi = clock("shogi", tc=TimeControl(1, 5))
    usi.spend(4)
    assert usi.left == 2


@pytest.mark.parametrize(
    ("line", "option"),
    [
        (
            "Skill Level type spin default 20 min -2 max 20",
            Option("Skill Level", "spin", "20", -2, 20),
        ),
        ("Path type string default a min b", Option("Path", "string", "a min b")),
        (
            "S type combo default A b var A b var C",
            Option("S", "combo", "A b", choices=("A b", "C")),
        ),
        (
            "S type combo default default var min var default var max",
            Option("S", "combo", "default", choices=("min", "default", "max")),
        ),
        ("S type combo default var A var B", Option("S", "combo", "", choices=("A", "B"))),
        ("Eval type name\ttype string default <empty>", Option("Eval type name", "string")),
        ("Clear Hash type button", Option("Clear Hash", "button")),
    ],
)
def test_options(line, option):
    assert parse_option(f"option name {line}\r") == option


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        ("depth 3 seldepth 9 score cp -12 pv e2e4", (-12, 3)),
        ("seldepth 9 score mate 2", (MATE - 2, None)),
        ("depth 1 score mate - pv resign", (-MATE, 1)),
        ("depth 1 score mate +", (MATE, 1)),
        ("depth 1 score mate 0", (-MATE, 1)),
        ("depth 1 score cp 1;depth 2 score cp 9 upperbound;nodes 5", (1, 1)),
        ("depth 4 multipv 1 score cp 7;depth 4 multipv 2 score cp -90", (7, 4)),
        ("string score cp 5", (None, None)),
        ("depth 1 score cp", (None, 1)),
    ],
)
def test_last_exact_score(lines, found):
    output = "".join(f"info {line}\r\n" for line in lines.split(";")) + "bestmove e2e4\n"
    info = read_search(output.encode(), "e2e4", 0)
    assert (info.score, info.depth, info.bound) == (*found, None)


@pytest.mark.parametrize(
    ("lines", "info"),
    [
        ("depth\t2\tscore\tcp\t7\tnodes\t9\tpv\te2e4", MoveInfo(7, 2, 0, 9, ("e2e4",))),
        ("depth 2 score cp 7 string score cp 1 nodes 5 pv a2a3", MoveInfo(7, 2, 0)),
        ("depth 2 score cp 7 lowerbound", MoveInfo(7, 2, 0, bound="lower")),
        ("score cp 7 lowerbound;score cp 3 upperbound", MoveInfo(3, None, 0, bound="upper")),
        (
            "score cp 1 nodes 4 pv 7g7f P*5e rep_draw;nodes 8",
            MoveInfo(1, None, 0, 8, ("7g7f", "P*5e")),
        ),
        ("score cp 1 pv d2d4;score cp 9 lowerbound pv e2e4", MoveInfo(1, None, 0, None, ("e2e4",))),
        ("multipv 1 pv e2e4 <b>;multipv 2 pv d2d4", MoveInfo(None, None, 0, None, ("e2e4",))),
    ],
)
def test_info_lines(lines, info):
    output = "".join(f"info {line}\r\n" for line in lines.split(";")) + "bestmove e2e4\n"
    assert read_search(output.encode(), "e2e4", 0) == info
    assert read_search(output.encode(), "e2e4", 0, with_pv=False).pv == ()


@pytest.mark.parametrize("centipawns", [95_000, -99_000, 100_000, 10**12])
def test_a_huge_score_is_no_mate(centipawns):
    info = read_search(f"info score cp {centipawns}\n".encode(), "", 0)
    assert (info.mate, abs(info.score)) == (None, min(abs(centipawns), 99_000))


WORDS = "info score cp mate depth nodes option name type spin var min max default - + 7 \n \xff"
salad = st.lists(
    st.sampled_from([*WORDS.split(" "), "9" * 5000]) | st.text(max_size=3), max_size=14
)


@pytest.mark.slow
@seeded
@given(salad)
def test_any_output_can_be_parsed(words):
    text = " ".join(words)
    data = text.encode(errors="replace")
    assert abs(read_search(data, "", 0).score or 0) <= MATE
    assert (highest(data, "nodes") or 0) >= 0
    if option := parse_option(f"option name x type {text}"):
        assert option.objection(text) != ""


@pytest.mark.parametrize("increment_first", [False, True])
def test_the_margin_is_not_extra_time_on_every_move(increment_first):
    fischer = Clock(Limits(tc=TimeControl(1, 0.01)), increment_first=increment_first)
    byoyomi = Clock(Limits(byoyomi=0.01), increment_first=increment_first)
    for _ in range(14):
        fischer.spend(0.085)
        byoyomi.spend(0.085)
    assert fischer.allowance() < 0.085 < byoyomi.allowance()

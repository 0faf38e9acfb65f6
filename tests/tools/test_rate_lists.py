"""`rate` on a list: its time controls, several anchors, and the gaps."""

import pytest

from tests.helpers import OLD_LOGS, tourney, tourney_json
from tests.tools.test_rate import pgn, rated
from tourney.errors import InputError
from tourney.games.time_controls import spelling

CSA = "N+A\nN-B\n{}\nPI\n+\n%TORYO\n"
KIF = "先手：A\n後手：B\n{}\n手数----指手--\n1 投了\n"


@pytest.mark.parametrize(
    ("usual", "others"),
    [
        ("60+0.6", ["60.0+0.60", "1:00+0.6", "0:01:00+.6", " 60 + 0,6", "1m+600ms", "60+0+0.6"]),
        ("40/900", ["40/15:00", "40/900+0", "40/900:40/900:40/900", "40/15min"]),
        ("40/7200:20/3600:900+30", ["40/7200+0:20/3600:900+30.0"]),
        ("40/120:20/60", ["40/2:00:20/60"]),
        ("0.5/move", ["0.50/move", "0+0.5+0", "500ms/move"]),
        ("600+10/move", ["600+10+0", "10分秒読み10秒"]),
        ("30+0.3 vs 60", ["1:00 vs 30.0+0.3"]),
        ("60", ["60+0", "60 vs 1:00", "1'"]),
        ("none", ["-", "inf", "None", "0+0"]),
        ("unknown", ["", "?"]),
        ("*180", [" *180"]),
    ],
)
def test_spellings(usual, others):
    assert {spelling(written) for written in [usual, *others]} == {usual}


@pytest.mark.parametrize(
    ("name", "text", "control"),
    [
        ("a.pgn", pgn("A", "B", WhiteTimeControl="60", BlackTimeControl="30"), "30 vs 60"),
        ("a.pgn", pgn("A", "B", timecontrol="1:00"), "60"),
        ("a.csa", CSA.format("$TIME:600+0+5"), "600+5"),
        ("a.csa", CSA.format("$TIME+:60+1+0\n$TIME-:0+2+0"), "2/move vs 60+1/move"),
        ("a.csa", CSA.format("$TIME_LIMIT:00:25+30"), "1500+30/move"),
        ("a.csa", CSA.format("$EVENT:wdoor+floodgate-300-10F+A+B+20240101000000"), "300+10"),
        ("a.kif", KIF.format("持ち時間：各１時間30分"), "5400"),
        ("a.kif", KIF.format("持ち時間：10分切れ負け"), "600"),
        ("a.kif", KIF.format("持ち時間：15分+60秒"), "900+60/move"),
        ("a.kif", KIF.format("持ち時間：15分\n秒読み：60秒"), "900+60/move"),
        ("a.kif", KIF.format("持ち時間：5分+5秒加算"), "300+5"),
        ("a.kif", KIF.format("先手持ち時間：10+0+0.1\n後手持ち時間：40/60"), "10+0.1 vs 40/60"),
    ],
)
def test_headers(tmp_path, name, text, control):
    (tmp_path / name).write_text(text * 2, "utf-8")
    assert rated(tmp_path / name).time_controls == {control: 2}


@pytest.fixture
def mixed(tmp_path):
    games = [pgn("A", "B", TimeControl="60+0.6"), pgn("B", "A", TimeControl="1:00+0.60")]
    games += [pgn("A", "C", "1/2-1/2", TimeControl="40/900"), pgn("C", "B", "1/2-1/2")]
    (tmp_path / "a.pgn").write_text("".join(games), "utf-8")
    return tmp_path / "a.pgn"


def test_a_mixture_is_named(mixed):
    result = tourney_json("rate", mixed)
    assert result["time_controls"] == {"60+0.6": 2, "40/900": 1, "unknown": 1}
    assert "60+0.6 (2 games), 40/900 (1 game)" in result["warnings"][0]["text"]


def test_tc_selects(mixed):
    result = tourney_json("rate", mixed, "--tc", "60.0+.6", "--tc", "unknown")
    assert result["time_controls"] == {"60+0.6": 2, "unknown": 1}
    assert (result["games"], result["games_left_out"], result["warnings"]) == (3, 1, [])


def test_tc_with_no_match_lists_those_that_there_are(mixed):
    with pytest.raises(InputError, match=r"'60\+1'.*60\+0.6 \(2 games\), 40/900 .* and unknown"):
        rated(mixed, time_controls=["60+1"])


@pytest.mark.parametrize(("log", "form"), [("v1-chess", "pgn"), ("v1-shogi", "kifu")])
def test_a_log_and_its_export_have_the_same_clocks(tmp_path, log, form):
    tourney("export", OLD_LOGS / log, "--format", form, "-o", tmp_path / f"out.{form}")
    logged, exported = (rated(path).time_controls for path in (OLD_LOGS / log, tmp_path))
    assert list(logged.values()) == list(exported.values())
    assert logged == exported or (*logged, *exported) == ("none", "unknown")


def test_anchors_are_repeated_in_pairs(mixed):
    anchors = ["--anchor", "A", "--anchor-elo", 2800, "--anchor", "B", "--anchor-elo", 2600]
    engines = tourney_json("rate", mixed, *anchors)["engines"]
    assert {each["name"]: each["elo"] for each in engines} == {"A": 2800, "C": 2700, "B": 2600}


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--anchor A --anchor B --anchor-elo 1", "one --anchor-elo for each"),
        ("--anchor A --anchor-elo 1 --anchor A --anchor-elo 2", "both 1 and 2"),
    ],
)
def test_anchors_that_do_not_pair_up(mixed, flags, words):
    result = tourney("rate", mixed, *flags.split(), expect=2)
    assert words in result.stderr


def test_every_view_has_the_gap_to_the_next_engine(tmp_path):
    """A and B know each other well, and the rest only through a few games."""
    games = [pgn("A", "B")] * 60 + [pgn("A", "B", "0-1")] * 40 + [pgn("B", "C")] * 3
    games += [pgn("C", "B"), pgn("A", "D")]
    (tmp_path / "a.pgn").write_text("".join(games), "utf-8")
    rate = ("rate", tmp_path / "a.pgn", "--anchor", "C")
    engines = {each["name"]: each for each in tourney_json(*rate)["engines"]}
    first = engines["A"]
    assert (first["gap_to_next"], first["gap_error"]) == pytest.approx((70.4, 69.5), abs=0.5)
    assert first["elo_error"] > 300
    assert engines["D"]["gap_to_next"] is engines["D"]["gap_error"] is None
    assert f"{first['gap_to_next']},{first['gap_error']}" in tourney(*rate, "--format=csv").stdout
    shown = [
        tourney(*rate, "-o", tmp_path / "r.html").stdout,
        tourney(*rate, "--format=markdown").stdout,
    ]
    for text in [*shown, (tmp_path / "r.html").read_text("utf-8")]:
        assert "+70 ±69" in text

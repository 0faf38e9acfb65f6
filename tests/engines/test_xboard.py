import sys

import chess
import pytest

from tests.helpers import ONE_PLY, ROOT, checked, mock_spec, needs, play
from tourney import system
from tourney.engines.check.detection import WELL_KNOWN, detect_protocols
from tourney.engines.limits import Clock, Limits, TimeControl, WholeSecondLimits
from tourney.engines.options import Option
from tourney.engines.protocols import xboard
from tourney.engines.protocols.xboard_edit import editable_line
from tourney.engines.protocols.xboard_limits import clock_commands, limit_commands, move_now_after
from tourney.engines.protocols.xboard_text import features, parse_option, read_search
from tourney.engines.spec import EngineSpec
from tourney.errors import StartError
from tourney.games.chess.variants import new_board
from tourney.games.record import MATE, MoveInfo
from tourney.games.rules import Ending, Reason, Rules

UCI = mock_spec("uci")
CAPPED = Ending(0.5, Reason.MAX_PLIES)
CHESS960 = Rules("chess", chess960=True)
NO_CASTLING = chess.STARTING_FEN.replace("KQkq", "-")
WALLED_IN = "4k3/8/8/8/8/8/2PPPPPP/3BKBBR w - - 0 1"  # neither king nor rook can ever have moved
CASTLED = ["e2e4", "e7e5", "g1f3", "g8f6", "f1c4", "f8c5", "e1g1"]


def mock(*args, limits=ONE_PLY, **more):
    args = (str(ROOT / "tests" / "mock_xboard.py"), *map(str, args))
    return EngineSpec("x", sys.executable, limits, args=args, protocol="xboard", **more)


def told(folder):
    return (folder / "told").read_text(encoding="utf-8").splitlines()


def test_the_conversation(tmp_path):
    features = 'done=0 ping=1 usermove=1 memory=1 smp=1 ics=1;option="Own Book -check 1" done=1'
    engine = mock(
        *("--features", features, "--record", tmp_path / "told"),
        limits=Limits(tc=TimeControl(90, 0.5), depth=4),
        options={"own book": "false", "Hash": "8"},
    )
    assert play(UCI, engine, moves=["e2e4"], max_plies=2).moves == ("e2e4", "a7a5")
    accepted = [f"accepted {name}" for name in ("done", "ping", "usermove", "memory", "smp")]
    assert told(tmp_path) == [
        *("xboard", "protover 2", *accepted, "rejected ics", "accepted option", "accepted done"),
        *("memory 8", "cores 1", "option Own Book=0", "new", "force", "post", "hard", "easy"),
        *("ping 1", "usermove e2e4", "level 0 1:30 0.5", "sd 4", "ping 2"),
        *("force", "time 9000", "otim 9000", "go", "result 1/2-1/2 {max_plies}", "force", "quit"),
    ]


@pytest.mark.parametrize(
    ("limits", "commands"),
    [
        (Limits(tc=TimeControl(300, 0, 40)), ["level 40 5 0"]),
        (Limits(tc=TimeControl(0.5, 0.01)), ["level 0 0:01 0.01"]),
        (Limits(movetime=2), ["st 2"]),
        (Limits(movetime=0.25), ["level 1 0:01 0"]),
        (WholeSecondLimits(tc=TimeControl(10, 0.1)), ["level 0 0:13 0"]),
        (WholeSecondLimits(tc=TimeControl(60, 1.5, 40)), ["level 40 1 1"]),
        (WholeSecondLimits(movetime=0.25), ["st 1"]),
        (Limits(nodes=500), ["nps 500", "st 1"]),
        (Limits(depth=3), ["st 3600", "sd 3"]),
    ],
    ids=str,
)
def test_limits(limits, commands):
    assert limit_commands(limits) == commands


@pytest.mark.parametrize(("left", "shown"), [(10, 1300), (0.1, 80)])
def test_the_fraction_of_an_increment_is_shown_on_the_clock(left, shown):
    clock = Clock(WholeSecondLimits(tc=TimeControl(left, 0.1)), increment_first=False)
    assert clock_commands(clock, clock) == [f"time {shown}", f"otim {shown}"]
    assert move_now_after(clock) < left


@pytest.mark.slow
@pytest.mark.parametrize(
    ("features", "answer", "keys"),
    [
        ("", "7. ... {san}", {}),
        ("san=1 usermove=1 reuse=0 done=1", "# junk;offer draw;move {san}", {}),
        ("ping=1 done=1", "move {uci}", {"ponder": True, "limits": Limits(tc=TimeControl(60))}),
    ],
)
def test_engines_of_every_age_play_from_a_set_up_position(monkeypatch, features, answer, keys):
    monkeypatch.setattr(xboard, "_FEATURE_WAIT", 0.3)
    start = "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R b Kq - 0 1"
    engine = mock("--features", features, "--answer", answer, **keys)
    for outcome in play(UCI, engine, start=start, games=2, max_plies=6):
        assert (outcome.ending, outcome.moves[0]) == (CAPPED, "e8c8")


@pytest.mark.slow
def test_done_0_extends_the_wait_for_features(monkeypatch):
    monkeypatch.setattr(xboard, "_FEATURE_WAIT", 0.2)
    engine = mock("--features", 'done=0;myname="Late one" ping=1 done=1', "--pause", 0.6)
    assert checked(engine).title == "Late one"


@pytest.mark.slow
def test_an_engine_that_loads_slowly_is_detected_and_keeps_its_features(monkeypatch):
    monkeypatch.setattr(xboard, "_FEATURE_WAIT", 0.2)
    args = ("--features", 'myname="Slow one" ping=1;nps=1 done=1', "--load", 0.8)
    assert system.run(detect_protocols(mock(*args)))["chess"].title == "Slow one"
    assert not checked(mock(*args, limits=Limits(nodes=99))).objections


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "ending", "plies"),
    [
        ("resign", Ending(0, Reason.RESIGNATION), 2),
        ("move {uci};0-1 {{White resigns}}", Ending(0, Reason.RESIGNATION), 4),
        ("1-0 {{White mates}}", Ending(0, Reason.FALSE_DECLARATION), 2),
        ("White wins", Ending(0, Reason.FALSE_DECLARATION), 2),
        ("Black wins", Ending(0, Reason.RESIGNATION), 2),
        ("move {uci};Black to move;White (2):", CAPPED, 6),
        ("1/2-1/2 {{Repetition}}", Ending(0, Reason.FALSE_DECLARATION), 2),
        ("Illegal move (in check): e7e5", Ending(0, Reason.FALSE_DECLARATION), 2),
        ("move --", Ending(0, Reason.ILLEGAL_MOVE), 2),
        ("1/2-1/2 {{Repetition}};move {uci};1-0 {{I win}}", CAPPED, 6),
        ("Illegal move: otim;move {uci}", CAPPED, 6),
    ],
)
def test_claims(answer, ending, plies):
    outcome = play(mock("--answer", answer, "--at", 2), UCI, max_plies=6)
    assert (outcome.ending, len(outcome.moves)) == (ending, plies)


def test_chess960_castles_by_name():
    engine = mock(
        "--features", 'variants="fischerandom" setboard=1 ping=1 done=1', "--answer", "move {san}"
    )
    start = "1r2k1r1/pppppppp/8/8/8/8/PPPPPPPP/1R2K1R1 w GBgb - 0 1"
    outcome = play(UCI, engine, rules=CHESS960, start=start, moves=["e1g1"], max_plies=2)
    assert outcome.moves == ("e1g1", "e8b8")


def test_the_openings_moves_do_not_count_towards_a_time_control(tmp_path):
    engine = mock("--record", tmp_path / "told", limits=Limits(tc=TimeControl(60, 0, 40)))
    play(engine, UCI, moves=["g1f3", "g8f6"], max_plies=3)
    assert "setboard rnbqkb1r/pppppppp/5n2/8/8/5N2/PPPPPPPP/RNBQKB1R w KQkq - 2 1" in told(tmp_path)


@pytest.mark.parametrize(
    "fen",
    [
        "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w Qk - 0 1",
        "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R b - - 0 1",
        "r3k2r/ppp1pppp/8/3pP3/8/2N5/PPPP1PPP/R3K2R w KQq d6 0 1",
        "4k3/8/8/8/3pP3/8/8/4K3 b - e3 0 1",
        NO_CASTLING,
        "rnbqk2r/pppp1ppp/4pn2/8/1bPP4/5N2/PP2PPPP/RNBQKB1R w Qq - 0 9",  # in check
    ],
)
def test_moves_after_edit_give_the_right_castling_and_en_passant(fen):
    line = editable_line(chess.Board(fen))
    board = chess.Board(f"{line.board.board_fen()} {'w' if line.board.turn else 'b'} KQkq - 0 1")
    for move in line.moves:
        board.push_uci(move.uci())
    assert board.epd() == chess.Board(fen).epd()


@pytest.mark.parametrize(
    ("keys", "fen", "can"),
    [
        ({}, WALLED_IN, False),
        ({}, "4k3/8/8/8/3pP3/8/8/4K2r b - e3 0 1", False),  # White was in check before e4
        ({"variant": "crazyhouse"}, "4k3/8/8/8/8/8/8/4K3[] w - - 0 1", True),
        ({"variant": "crazyhouse"}, "4k3/8/8/8/8/8/8/4K3[Q] w - - 0 1", False),
        ({"variant": "3check"}, "4k3/8/8/8/8/8/8/3QK3 w - - 2+3 0 1", False),
        ({"chess960": True}, "7k/8/8/8/8/8/PPPPP3/BRKB4 w B - 0 1", True),
        ({"chess960": True}, "7k/8/8/8/8/8/PPPPP3/BRKB4 w - - 0 1", False),
    ],
)
def test_what_edit_cannot_give(keys, fen, can):
    assert bool(editable_line(new_board(Rules("chess", **keys), fen))) == can


@pytest.mark.slow
@needs("fairymax")
def test_fairy_max_does_not_castle_without_the_right(tmp_path):
    engine = debian("fairymax", Limits(depth=4), tmp_path)
    moves = CASTLED[:-1]
    assert play(engine, UCI, moves=moves, max_plies=30).moves.count("e1g1") == 1
    assert play(engine, UCI, start=NO_CASTLING, moves=moves, max_plies=30).forfeit is None


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ('option="Skill Percent -slider 80 1 100\r', ["Skill Percent -slider 80 1 100"]),
        ('option="A -check 1 option="B -string x=1" done=1', ["A -check 1", "B -string x=1", "1"]),
        ('myname=Old one\tegt= variants="a, b"ping=1', ["Old one", "", "a, b", "1"]),
    ],
)
def test_features_with_stray_or_missing_quotes(line, read):
    assert [value for _, value in features(f"feature\t{line}\n")] == read


def test_features_are_answered_as_they_come(tmp_path):
    lines = 'done=0;option="Skill Percent -slider 80 1 100;egt="syzygy, gaviota";ping=1 done=1'
    options = {"Skill Percent": "50", "SyzygyPath": "s", "egtpath gaviota": "g"}
    engine = mock("--features", lines, "--waits", "--record", tmp_path / "told", options=options)
    assert play(engine, UCI, max_plies=1, startup_timeout=20).ending == CAPPED
    assert {"option Skill Percent=50", "egtpath syzygy s", "egtpath gaviota g"} < {*told(tmp_path)}


@pytest.mark.parametrize(
    ("scores", "is_found", "searches"),
    [("white", True, 4), ("eager", True, 4), ("own", False, 2), ("hopeful", False, 4)],
)
def test_the_check_finds_scores_from_whites_side(tmp_path, scores, is_found, searches):
    result = checked(mock("--scores", scores, "--record", tmp_path / "told"))
    assert (result.scores_for_white, result.objections) == (is_found, ())
    boards = [line for line in told(tmp_path) if line.startswith("setboard")]
    assert sum(line.lower().count("r") == 4 for line in boards) == searches  # one is the command's


@pytest.mark.parametrize(
    ("output", "info"),
    [
        (" 3 -15 0 44 1. e4 e5 2.Nf3 <HT> a6", MoveInfo(-15, 3, 0, 44, ("e2e4", "e7e5", "g1f3"))),
        ("2 9 0 40 4 138500 0\t g1f3", MoveInfo(9, 2, 0, 40, ("g1f3",))),
        ("\t2\t9\t0\t40\t4\t0\te2e4\te7e5", MoveInfo(9, 2, 0, 40, ("e2e4", "e7e5"))),
        ("2\n9 0 40 e4", MoveInfo(None, None, 0)),
        ("4. 15 0 50 Ng1-f3\n5 90 1 70 e4!", MoveInfo(15, 4, 0, 70, ("g1f3",))),
        ("5 -90 1 70 e4?", MoveInfo(-90, 5, 0, 70, ("e2e4",), "upper")),
        ("9 100003 1 7", MoveInfo(MATE - 3, 9, 0, 7)),
        ("9 -999997 1 7", MoveInfo(-MATE, 9, 0, 7)),
        ("0 0 0 0 (e4 64%)\nNodes: 5", MoveInfo(None, None, 0)),
    ],
)
def test_thinking(output, info):
    assert read_search(output, chess.Board(), 0, True) == info


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Multi-PV Margin -slider 3 0 9", Option("Multi-PV Margin", "spin", "3", 0, 9)),
        ("Style -combo A b /// *C", Option("Style", "combo", "C", choices=("A b", "C"))),
        ("Ini File -file a -spin b", Option("Ini File", "string", "a -spin b")),
        ("nonsense", None),
    ],
)
def test_options(text, option):
    assert parse_option(text) == option


def test_the_check_names_what_the_engine_cannot_do():
    engine = mock("--features", 'variants="normal" nps=0 ping=1 done=1', limits=Limits(nodes=99))
    assert [text.split(":")[0] for text in checked(engine, CHESS960).objections] == [
        "cannot play fischerandom",
        "cannot keep the limit nodes = 99",
    ]


@pytest.mark.parametrize(
    ("args", "objections"),
    [
        ((), []),
        (("--features", 'variants="normal, fischerandom" setboard=1 ping=1 done=1'), []),
        (("--ignores", "nps"), ["cannot keep the limit nodes = 9999"]),
        (("--ignores", "variant"), ["cannot play fischerandom"]),
        (("--refuses", "variant"), ["cannot play fischerandom"]),
    ],
)
def test_variants_and_nps_are_tried_if_the_engine_does_not_say(args, objections):
    result = checked(mock("--scores", "own", *args, limits=Limits(nodes=9999)), CHESS960)
    assert [text.split(":")[0] for text in result.objections] == objections


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
def test_an_engine_is_sent_its_own_name_for_a_variant(tmp_path, protocol):
    record = ("--record", tmp_path / "told")
    option = "UCI_Variant type combo default chess var chess var threecheck"
    engine, sent = {
        "uci": (mock_spec("a", *record, "--option", option), "UCI_Variant value threecheck"),
        "xboard": (
            mock(*record, "--features", 'variants="threecheck" ping=1 done=1'),
            "variant threecheck",
        ),
    }[protocol]
    play(engine, UCI, rules=Rules("chess", variant="3check"), max_plies=0)
    assert any(line.endswith(sent) for line in told(tmp_path))


@pytest.mark.slow
@needs("stockfish")
def test_a_uci_engine_is_refused_as_one(monkeypatch):
    monkeypatch.setattr(xboard, "_FEATURE_WAIT", 1)
    with pytest.raises(StartError, match="it speaks UCI"):
        checked(EngineSpec("s", "stockfish", ONE_PLY, protocol="xboard"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        pytest.param(name, marks=needs(name))
        for name in ("fairymax", "phalanx", "hoichess", "sjeng")
    ],
)
def test_debians_engine_is_detected_passes_the_check_and_plays_a_uci_engine(command, tmp_path):
    keys = {"args": WELL_KNOWN[command], "env": {"HOME": str(tmp_path)}, "folder": str(tmp_path)}
    engine = EngineSpec(command, command, Limits(depth=3), protocol="xboard", **keys)
    assert system.run(detect_protocols(engine))["chess"].protocol == "xboard"
    result = checked(engine)
    assert (result.objections, result.bad_answer, result.scores_for_white) == ((), None, False)
    start = "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 9"
    assert play(UCI, engine, start=start, moves=["e5d6"], max_plies=2).ending == CAPPED
    for pair in ((engine, UCI), (UCI, engine)):
        outcome = play(*pair, moves=CASTLED, max_plies=120)
        assert outcome.forfeit is None
        assert any(len(info.pv) > 1 and info.nodes for info in outcome.move_infos)


def debian(command, limits, folder, **options):
    keys = {"env": {"HOME": str(folder)}, "folder": str(folder), "options": options}
    return EngineSpec(command, command, limits, protocol="xboard", **keys)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "limits"),
    [
        pytest.param("hoichess", Limits(tc=TimeControl(10, 0.1)), marks=needs("hoichess")),
        pytest.param("phalanx", Limits(movetime=0.2, time_margin=1), marks=needs("phalanx")),
    ],
)
def test_an_engine_that_drops_fractions_is_told_whole_seconds(command, limits, tmp_path):
    result = checked(debian(command, limits, tmp_path))
    assert (result.form, result.objections) == (WholeSecondLimits, ())


@pytest.mark.slow
@needs("hoichess", "fairymax")
@pytest.mark.parametrize(
    ("command", "movetime", "works"),
    [("hoichess", 0.2, "movetime = 1"), ("hoichess", 1.5, "movetime = 2"), ("fairymax", 0.2, "tc")],
)
def test_a_fraction_that_cannot_be_conveyed_is_refused(command, movetime, works, tmp_path):
    limits = Limits(movetime=movetime, time_margin=1)
    (objection,) = checked(debian(command, limits, tmp_path)).objections
    assert f"give it {works}" in objection


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", [pytest.param(name, marks=needs(name)) for name in ("hoichess", "phalanx")]
)
def test_own_book_turns_the_book_off_in_every_game(command, tmp_path):
    def searched(**options):
        engine = debian(command, Limits(depth=3), tmp_path, **options)
        games = play(engine, UCI, games=2, max_plies=1)
        return [bool(game.move_infos[0].depth) for game in games]

    assert searched() == [False, False]
    assert searched(OwnBook="false") == [True, True]

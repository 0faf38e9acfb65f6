"""The writers, read back by other libraries and tools and by our own reader."""

import io
import os
import shutil
import subprocess
from dataclasses import replace

import chess.pgn
import cshogi
import pytest
from cshogi import CSA, KIF
from rsshogi.record import Record

from tourney.games.chess.pgn_writer import write_pgn
from tourney.games.imported import read_results
from tourney.games.record import MATE, GameRecord, MoveInfo
from tourney.games.registry import start_position
from tourney.games.rules import Reason, Rules
from tourney.games.shogi.csa_writer import write_csa
from tourney.games.shogi.kif_writer import with_loser_to_move, write_kif
from tourney.text.safe import distinct_line

CHESS = GameRecord(
    id="g1",
    rules=Rules("chess"),
    first="Ann",
    second="Bob",
    round=0,
    start=start_position(Rules("chess")),
    moves=("e2e4", "e7e5", "f1c4", "b8c6", "d1h5", "g8f6", "h5f7"),
    move_infos=(
        MoveInfo(31, 12, 250),
        MoveInfo(None, None, 2000),
        MoveInfo(MATE, None, 0),
        MoveInfo(1 - MATE, 3, 10_000),
        MoveInfo(MATE - 1, 1, 1),
    ),
    score=1,
    reason=Reason.CHECKMATE,
    offender=None,
    detail="",
    time=1_700_000_000,
    worker=None,
    time_controls=("10+0.1", "10+0.1"),
    seconds=20,
)
SHOGI = replace(
    CHESS,
    rules=Rules("shogi"),
    start=start_position(Rules("shogi")),
    moves=("7g7f", "3c3d", "8h2b+", "3a2b", "B*5e"),
    move_infos=(MoveInfo(31, 12, 250), MoveInfo(None, None, 61_000), MoveInfo(-MATE, 3, 0)),
    reason=Reason.RESIGNATION,
)
CHESS960 = replace(
    CHESS,
    rules=Rules("chess", chess960=True),
    start="rk5r/p7/8/8/8/8/P7/RK5R b HAha - 0 9",
    moves=("b8h8", "b1a1"),
    move_infos=(),
    reason=Reason.ADJUDICATED_WIN,
)
HANDICAP = "lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"
AWKWARD = [
    'a"]\n[Result "0-1"]\n\n1. d4 0-1',
    "} 1. d4 {[%clk 1]; %",
    "back\\slash\\",
    "x,%TORYO\n/\n+7776FU\r%KACHI",
    "先手：偽\nまで1手で後手の勝ち\u2028   1 投了",
    "<b>=1+1\x00\x1b[31m\x85\ud800.",
]


def read_back(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return [result[:5] for result in read_results(tmp_path / name)]


def expected(record):
    names = map(distinct_line, (record.first, record.second))
    return record.rules.game, *names, record.score, record.reason


def awkward(record):
    changes = ("first", "id", "offender", "detail", "worker")
    return [replace(record, second=f" {text}", **dict.fromkeys(changes, text)) for text in AWKWARD]


def test_pgn():
    assert write_pgn(CHESS, "Cup") == (
        '[Event "Cup"]\n[Site "?"]\n[Date "2023.11.14"]\n[Round "1"]\n[White "Ann"]\n'
        '[Black "Bob"]\n[Result "1-0"]\n[TimeControl "10+0.1"]\n[Termination "normal"]\n'
        '[PlyCount "7"]\n[GameStartTime "2023-11-14T22:13:00+00:00"]\n'
        '[GameEndTime "2023-11-14T22:13:20+00:00"]\n[GameId "g1"]\n\n'
        "1. e4 {book} e5 {book} 2. Bc4 {+0.31/12 0.25s} Nc6 {2s} 3. Qh5 {+M 0s} Nf6\n"
        "{-M1/3 10s} 4. Qxf7# {+M1/1 0.001s} {ending: checkmate} 1-0\n\n"
    )


def test_pgn_of_chess960_with_black_to_move_and_time_odds():
    text = write_pgn(replace(CHESS960, time_controls=("60", "-")), "Cup")
    assert '[WhiteTimeControl "60"]\n[BlackTimeControl "-"]' in text
    assert "9... O-O {book} 10. O-O-O" in text


def chess_records():
    unplayed = replace(CHESS, moves=(), move_infos=())
    ended = [replace(unplayed, reason=reason, score=n % 3 / 2) for n, reason in enumerate(Reason)]
    return [CHESS, CHESS960, *ended, *awkward(CHESS)]


def test_pgn_is_read_back(tmp_path):
    records = chess_records()
    text = "".join(write_pgn(record, record.id) for record in records)
    assert read_back(tmp_path, "a.pgn", text) == [expected(record) for record in records]
    file = io.StringIO(text)
    for record in records:
        game = chess.pgn.read_game(file)
        assert not game.errors
        assert tuple(move.uci() for move in game.mainline_moves()) == record.moves
        assert game.headers["Result"] == ["0-1", "1/2-1/2", "1-0"][int(2 * record.score)]


def test_pgn_extract_accepts_every_game(tmp_path):
    program = shutil.which("pgn-extract") or shutil.which("pgn-extract", path="/usr/games")
    if not program and os.environ.get("CI") != "true":
        pytest.skip("pgn-extract is not installed")
    assert program, "pgn-extract is not installed"
    records = chess_records()
    (tmp_path / "a.pgn").write_text("".join(write_pgn(r, r.id) for r in records), encoding="utf-8")
    done = subprocess.run([program, "-s", "--quiet", tmp_path / "a.pgn"], capture_output=True)
    assert (done.stderr, done.stdout.count(b"\n[PlyCount ")) == (b"", len(records))


def shogi_records(reason):
    """Every result, with either side to move, from an even and a handicap start."""
    for start, moves in (SHOGI.start, SHOGI.moves), (HANDICAP, ("3c3d", "7g7f", "4a3b", "8h3c+")):
        for played in (), moves[:-1], moves:
            for score in 0, 0.5, 1:
                move_infos = SHOGI.move_infos[: len(played)]
                yield replace(
                    SHOGI,
                    start=start,
                    moves=played,
                    move_infos=move_infos,
                    score=score,
                    reason=reason,
                )


def check_with_cshogi(game, record):
    assert cshogi.Board(game.sfen).sfen() == record.start
    assert tuple(map(cshogi.move_to_usi, game.moves)) == record.moves
    assert game.win == {1: cshogi.BLACK_WIN, 0: cshogi.WHITE_WIN, 0.5: cshogi.DRAW}[record.score]
    assert game.names == [distinct_line(record.first), distinct_line(record.second)]


def check_with_rsshogi(game, record):
    assert cshogi.Board(game.init_position_sfen).sfen().split()[:3] == record.start.split()[:3]
    assert tuple(entry.move.to_usi() for entry in game.moves) == record.moves
    outcomes = [game.result.is_white_win(), game.result.is_draw(), game.result.is_black_win()]
    assert outcomes.index(True) / 2 == record.score


@pytest.mark.parametrize(
    "records", [*(list(shogi_records(r)) for r in Reason), awkward(SHOGI)], ids=[*Reason, "awkward"]
)
def test_kif_and_csa_are_read_back(tmp_path, records):
    kifs = [write_kif(record, record.id) for record in records]
    csas = [write_csa(record, record.id) for record in records]
    for record, kif, csa in zip(records, kifs, csas, strict=True):
        in_kif = with_loser_to_move(record)
        check_with_cshogi(KIF.Parser.parse_str(kif), in_kif)
        check_with_cshogi(*CSA.Parser.parse_str(csa), record)
        check_with_rsshogi(Record.from_kif_str(kif), in_kif)
        check_with_rsshogi(Record.from_csa_str(csa), record)
    results = [expected(record) for record in records]
    assert read_back(tmp_path, "a.kif", "".join(kifs)) == results
    assert read_back(tmp_path, "a.csa", "/\n".join(csas)) == results


def test_a_shogi_game_from_a_diagram(tmp_path):
    start = "l3k4/9/9/9/9/9/4+P4/9/4K1S1+r w G2Pb 31"
    record = replace(SHOGI, start=start, moves=("B*4e", "G*5b"), move_infos=())
    kif, csa = write_kif(record, "Cup"), write_csa(record, "Cup")
    check_with_rsshogi(Record.from_kif_str(kif), record)  # cshogi does not read KIF's diagrams
    check_with_rsshogi(Record.from_csa_str(csa), record)
    check_with_cshogi(*CSA.Parser.parse_str(csa), replace(record, start=start[:-2] + "1"))
    assert read_back(tmp_path, "a.kif", kif) == read_back(tmp_path, "a.csa", csa)


def test_shogi_searches_are_written_as_shogihome_writes_a_players():
    infos = (
        MoveInfo(30, 5, 900, 1234, ("7g7f", "3c3d", "8h2b+", "3a2b", "9a1a")),
        MoveInfo(40, 6, 2500, pv=("8c8d", "2g2f")),
        MoveInfo(MATE - 7, None, 1),
    )
    record = replace(SHOGI, moves=SHOGI.moves[:3], move_infos=infos)
    assert (
        "+7776FU\nT0.9\n'** 30 -3334FU +8822UM -3122GI #1234\n-3334FU\nT2.5\n'** -40\n"
        "+8822UM\nT0.001\n'** 30000\n'**詰み=先手勝ち:7手\n"
    ) in write_csa(record, "Cup")
    [game] = CSA.Parser.parse_str(write_csa(record, "Cup"))
    assert (game.scores, len(game.comments)) == ([30, -40, 30000], 3)
    kif = write_kif(record, "Cup")
    assert "**評価値=30\n**読み筋=△３四歩▲２二角成△同　銀\n**深さ=5\n**ノード数=1234\n" in kif
    assert "**評価値=-40\n**深さ=6\n" in kif and "\n**詰み=先手勝ち:7手\n   4 投了" in kif


@pytest.mark.parametrize(("score", "word"), [(0, "%+ILLEGAL_ACTION"), (1, "%TORYO")])
def test_an_adjudicated_shogi_win_has_the_right_winner(score, word):
    record = replace(SHOGI, score=score, reason=Reason.ADJUDICATED_WIN)
    kif, csa = write_kif(record, "Cup"), write_csa(record, "Cup")
    assert f"{5 + score} 投了\n" in kif
    assert ("after the loser's move B*5e" in kif) == (score == 0)
    assert "+0055KA" in csa and csa.endswith(f"'*ending: adjudicated_win\n{word}\n")
    assert CSA.Parser.parse_str(csa)[0].win == [cshogi.WHITE_WIN, cshogi.BLACK_WIN][score]


def test_a_foul_by_the_side_that_moved_last_names_the_loser():
    record = replace(SHOGI, score=0, reason=Reason.PERPETUAL_CHECK, detail="why")
    assert write_csa(record, "Cup").endswith("'*ending: perpetual_check, why\n%+ILLEGAL_ACTION\n")
    assert "6 反則勝ち" in write_kif(record, "Cup")


def test_the_ply_cap_record():
    record = replace(SHOGI, score=0.5, reason=Reason.MAX_PLIES)
    assert write_csa(record, "Cup").endswith("\n%MAX_MOVES\n")


@pytest.mark.parametrize(
    ("controls", "per_move", "csa", "kif"),
    [
        (("10+0.1", "10+0.1"), (0, 0), "$TIME:10+0+0.1\n", "持ち時間：10+0+0.1\n"),
        (
            ("600", "0.5/move"),
            (10, 0.5),
            "$TIME+:600+10+0\n$TIME-:0+0.5+0\n",
            "先手持ち時間：600+10",
        ),
        (("-", "40/60"), (0, 0), "'game", "後手持ち時間：40/60\n"),
    ],
)
def test_shogi_times(controls, per_move, csa, kif):
    record = replace(SHOGI, time_controls=controls, seconds_per_move=per_move)
    start, end = "2023/11/14 22:13:00", "2023/11/14 22:13:20"
    assert f"$START_TIME:{start}\n$END_TIME:{end}\n{csa}" in write_csa(record, "Cup")
    assert f"開始日時：{start}\n終了日時：{end}\n{kif}" in write_kif(record, "Cup")


def test_a_name_cannot_hold_a_csa_statement(tmp_path):
    record = replace(SHOGI, first="a,N-b")
    [result] = read_back(tmp_path, "a.csa", write_csa(record, "Cup"))
    assert result[1:3] == (r"a\x2cN-b", "Bob")

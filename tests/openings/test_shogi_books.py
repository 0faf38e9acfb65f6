"""Books made of KIF and CSA records, folders of them, and YaneuraOu's book."""

import gzip

import pytest
from rsshogi.core import Board

from tourney.errors import InputError
from tourney.games.registry import start_position
from tourney.games.rules import Rules
from tourney.openings.book import load_book

SHOGI = Rules("shogi")
START = start_position(SHOGI)
MOVES = "7g7f 3c3d 8h2b+ 3a2b B*4e"
KIF = """#KIF version=2.0
手合割：平手
先手：太郎
手数----指手---------消費時間--
   1 ７六歩(77)   ( 0:01/00:00:01)
*定跡
   2 ３四歩(33)+
   3 ２二角成(88)
   4 同　銀(31)
   5 ４五角打     ( 0:01/00:00:02)
   6 投了

変化：2手
   2 ８四歩(83)
"""
CSA = "V2.2\nN+太郎\nPI\n+\n+7776FU,T1\n'** 3\n-3334FU\nT1\n+8822UM,-3122GI\n+0045KA\n%TORYO\n"
DIAGRAM = "l3k4/9/9/9/9/9/4+P4/9/4K1S1+r w G2Pb 1"


@pytest.fixture
def load(tmp_path):
    def load(name, content, plies=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_book(tmp_path / name, SHOGI, plies)

    return load


def lines(book):
    book.validate(None)
    return [(line.start, " ".join(line.moves)) for line in map(book.line, range(len(book)))]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.kif", KIF), ("a.KIFU", KIF), ("a.txt", KIF), ("a.csa", CSA), ("b.txt", CSA)],
    ids=range(5),
)
@pytest.mark.parametrize("encoding", ["cp932", "utf-8", "utf-8-sig", "utf-16"])
def test_a_record_is_the_same_book_as_its_usi_line(load, name, content, encoding):
    book = load(name, content.replace("\n", "\r\n").encode(encoding))
    assert lines(book) == [(START, MOVES)]
    assert book.fingerprint == load("a.sfen", f"startpos moves {MOVES}").fingerprint


def test_other_spellings_of_kif_moves(load):
    content = "1 ▲76歩(77)\n2 △３四歩(33)\n3 ２二角不成(88)\n4 同銀(31)\n5 ４五角\n"
    assert lines(load("a.kif", content)) == [(START, MOVES.replace("+", ""))]


def test_handicaps_and_diagrams(load):
    no_rook = START.replace("1r5b1", "7b1").replace(" b ", " w ")
    assert lines(load("a.kif", "手合割：飛車落ち\n1 ３四歩(33)\n")) == [(no_rook, "3c3d")]
    assert lines(load("a.csa", "PI82HI\n-\n-3334FU\n")) == [(no_rook, "3c3d")]
    kif = f"{Board(DIAGRAM).to_bod()}\n手数----指手--\n1 ４五角打\n"
    assert lines(load("a.kif", kif)) == [(DIAGRAM, "B*4e")]
    empty = "".join(f"P{rank}{' * ' * 9}".rstrip() + "\n" for rank in range(2, 9))
    csa = f"P1-KY *  *  * -OU *  *  *  *\n{empty}P9 *  *  *  * +OU *  *  *  *\nP-00KA\n-\n-0045KA"
    assert lines(load("a.csa", csa)) == [("l3k4/9/9/9/9/9/9/9/4K4 w b 1", "B*4e")]


def test_plies_cuts_off_a_foul(load):
    assert lines(load("a.kif", KIF.replace("４五角", "４五飛"), 2)) == [(START, "7g7f 3c3d")]
    assert lines(load("a.csa", CSA.replace("0045KA", "0045HI"), 2)) == [(START, "7g7f 3c3d")]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.kif", KIF + KIF.replace("４五角", "４五飛"), "line 16: move 5, R*4e, is not legal"),
        ("a.kif", KIF.replace("３四歩", "hello"), "line 7: not a KIF move"),
        ("a.kif", KIF.replace("平手", "その他"), "needs a diagram"),
        ("a.kif", "hello", "no position and no moves"),
        ("a.csa", CSA.replace("-3334FU", "-3335FU"), "line 1: move 2, -3335FU, is not legal"),
        ("a.csa", CSA.replace("-3334FU", "-3334KI"), "move 2, -3334KI, is not legal"),
        ("a.csa", CSA.replace("-3334FU", "-33"), "line 7: not CSA"),
        ("a.db", "#YANEURAOU-DB2016 1.00\nhello\n", "line 2: not a line of YaneuraOu's book"),
        ("a.db", "#YANEURAOU-DB2016 1.00\n", "holds no openings"),
    ],
    ids=range(9),
)
def test_mistakes(load, name, content, words):
    with pytest.raises(InputError) as caught:
        load(name, content).validate(None)
    assert name in str(caught.value) and words in str(caught.value)


def test_a_folder(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "a.kif").write_bytes(KIF.encode("cp932"))
    (tmp_path / "more" / "b.csa.gz").write_bytes(
        gzip.compress(b"PI\n+\n+2726FU\n/\nPI\n+\n+5756FU")
    )
    (tmp_path / "._a.kif").write_bytes(b"\0\5\26\7")  # macOS leaves these in archives
    (tmp_path / "README.txt").write_text("notes")
    found = lines(load_book(tmp_path, SHOGI, None))
    assert [moves for _, moves in found] == [MOVES, "2g2f", "5g5f"]
    (tmp_path / "c.sfen").write_text("\nstartpos moves 7g7e")
    with pytest.raises(InputError, match=r"c\.sfen, line 2: move 1"):
        lines(load_book(tmp_path, SHOGI, None))
    (tmp_path / "d.ki2").write_text("")
    with pytest.raises(InputError, match=r"d\.ki2: this is a KI2 record"):
        load_book(tmp_path, SHOGI, None)


def sfen_after(moves):
    board = Board()
    for move in moves.split():
        board.push_usi(move)
    return board.to_sfen()


def yaneuraou(positions):
    blocks = (f"sfen {sfen_after(moves)}\n{replies}\n" for moves, replies in positions.items())
    return "#YANEURAOU-DB2016 1.00\n" + "".join(blocks)


@pytest.mark.parametrize("name", ["a.db", "a.txt"])
def test_yaneuraous_book_gives_its_good_lines(load, name):
    content = yaneuraou(
        {
            "": "7g7f 3c3d 50 30 9\n// a comment\n2g2f none 20 30 0\n8g8f none -90 30 1",
            "7g7f": "3c3d none none none\n8c8d\nresign none 0 0 1",
            "7g7f 3c3d": "8h2b none 0 1 1",
        }
    )
    assert [moves for _, moves in lines(load(name, content))] == [
        "2g2f",
        "7g7f 3c3d 8h2b",
        "7g7f 8c8d",
    ]
    assert lines(load(name, content, 1)) == [(START, "2g2f"), (START, "7g7f")]


def test_yaneuraous_book_of_separate_positions_gives_each(load):
    positions = {"7g7f 3c3d": "2g2f none 0 1 1", "2g2f 8c8d": "2f2e none 0 1 1"}
    assert lines(load("a.db", yaneuraou(positions))) == [(sfen_after(m), "") for m in positions]


def test_yaneuraous_book_may_list_only_sentes_turns(load):
    content = f"""#YANEURAOU-DB2016 1.00
sfen {START}
7g7f None 0 1 1
sfen lnsgkgsnl/1r5b1/pppppp1pp/6p2/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 2
7g7f none 0 1 1
sfen {sfen_after("7g7f 3c3d")}
8h2b+ none 0 1 1
sfen lnsgkgsnl/1r7/pppppp1pp/6p2/9/2P6/PP1PPPPPP/1+b5R1/LNSGKGSNL b b 4
7i8h none 0 1 1
None none 0 1 1
"""
    assert lines(load("a.db", content)) == [(START, "7g7f 3c3d 8h2b+ 3a2b")]


def test_a_time_after_the_closing_word_of_an_unfinished_csa_record(load):
    assert lines(load("a.csa", "PI\n+\n+7776FU\nT1\n%CHUDAN\nT0\n")) == [(START, "7g7f")]


def test_a_book_too_wide_to_follow_to_its_end_is_still_read_as_lines(load, monkeypatch):
    monkeypatch.setattr("tourney.games.book_syntax.MAX_POSITIONS", 3)
    monkeypatch.setattr("tourney.games.shogi.yaneuraou_book.MANY_POSITIONS", 2)
    moves = ["7g7f", "3c3d", "2g2f", "8c8d", "2f2e", "8d8e", "6i7h", "4a3b"]
    content = yaneuraou({" ".join(moves[:n]): move for n, move in enumerate(moves)})
    assert lines(load("a.db", content)) == [(START, "7g7f 3c3d 2g2f")]


@pytest.mark.parametrize(
    ("hands", "sfen"),
    [
        ("P+00KI\nP-00AL", "4k4/9/9/9/9/9/9/9/4K4 b G2r2b3g4s4n4l18p 1"),
        ("P-00FU00AL\nP+00KI", "4k4/9/9/9/9/9/9/9/4K4 b G2r2b3g4s4n4l18p 1"),
        ("P-11RY13TO\nP+00AL", "4k3+r/9/8+p/9/9/9/9/9/4K4 b R2B4G4S4N4L17P 1"),
    ],
)
def test_csa_gives_a_side_all_the_other_pieces(load, hands, sfen):
    assert lines(load("a.csa", f"V2.2\nP-51OU\nP+59OU\n{hands}\n+\n")) == [(sfen, "")]


def test_kif_does_too(load):
    ranks = ["v玉", *[" ・"] * 7, " 玉"]
    board = [
        f"|{' ・' * 4}{man}{' ・' * 4}|{n}"
        for man, n in zip(ranks, "一二三四五六七八九", strict=True)
    ]
    edge = "+---------------------------+"
    kif = [
        "後手の持駒：残り全部",
        "  ９ ８ ７ ６ ５ ４ ３ ２ １",
        edge,
        *board,
        edge,
        "先手の持駒：金",
    ]
    assert lines(load("a.kif", "\n".join(kif))) == [
        ("4k4/9/9/9/9/9/9/9/4K4 b G2r2b3g4s4n4l18p 1", "")
    ]


def test_a_book_is_read_in_its_declared_encoding(load):
    declared = f"#KIF version=2.0 encoding=EUC-JP\n{KIF}"
    assert lines(load("a.kif", declared.encode("euc-jp"))) == lines(load("b.kif", KIF))

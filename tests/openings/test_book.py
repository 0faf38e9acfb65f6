import gzip
import pickle
import struct
from itertools import count

import chess
import chess.polyglot
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import gzip_in_pieces
from tourney.errors import InputError
from tourney.games import book_syntax
from tourney.games.registry import start_position
from tourney.games.rules import Rules
from tourney.openings import book_formats
from tourney.openings.book import MAX_PROBLEMS, load_book

CHESS, SHOGI = Rules("chess"), Rules("shogi")
E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3"
D4 = "rnbqkbnr/pppppppp/8/8/3P4/8/PPP1PPPP/RNBQKBNR b KQkq -"
MATED = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3"
START, HIRATE = start_position(CHESS), start_position(SHOGI)
HANDICAP = "lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"
SAMPLES = {
    "a.epd": (CHESS, f"{E4}\n{D4} 0 1\n"),
    "a.pgn": (CHESS, '[Event "?"]\n\n1. e4 e5 *\n\n[Event "?"]\n\n1. d4\nd5 *\n'),
    "a.sfen": (SHOGI, f"startpos moves 7g7f\nsfen {HANDICAP}\n"),
}
SAVED_AS = {
    "crlf": lambda s: s.replace("\n", "\r\n").encode(),
    "cr": lambda s: s.replace("\n", "\r").encode(),
    "bom": lambda s: s.encode("utf-8-sig"),
    "utf-16": lambda s: s.encode("utf-16"),
    "gzip": lambda s: gzip.compress(s.encode()),
    "blank lines": lambda s: ("\n" + s.replace("\n", "\n \n")).encode(),
    "comments": lambda s: f"# 定跡\n{s}; the end\n".encode("cp932"),
    "spaces": lambda s: s.replace(" ", " \t").replace("\n", " \n ").encode(),
    "no last newline": lambda s: s.rstrip().encode(),
    "ctrl-z": lambda s: s.encode() + b"\x1a",
}


@pytest.fixture
def load(tmp_path):
    def load(name, content, rules=CHESS, plies=None):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_book(path, rules, plies)

    return load


def lines(book):
    assert book.validate(None) == len(book)
    return [(line.start, " ".join(line.moves)) for line in map(book.line, range(len(book)))]


def problems(load, *args, seconds=None):
    with pytest.raises(InputError) as caught:
        load(*args).validate(seconds)
    return caught.value.problems


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("way", SAVED_AS)
def test_however_it_was_saved_a_book_is_the_same(load, name, way):
    rules, content = SAMPLES[name]
    clean = load(name, content, rules)
    book = load(name + ".gz" * (way == "gzip"), SAVED_AS[way](content), rules)
    assert (len(book), book.fingerprint, lines(book)) == (2, clean.fingerprint, lines(clean))


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("way", [way for way in SAVED_AS if way != "gzip"])
def test_a_line_ending_or_a_letter_may_be_cut_between_two_reads(load, name, way):
    rules, content = SAMPLES[name]
    book = load(f"{name}.gz", gzip_in_pieces(SAVED_AS[way](content), 3), rules)
    assert book.fingerprint == load(name, content, rules).fingerprint


def test_other_openings_have_another_fingerprint(load):
    content = SAMPLES["a.pgn"][1]
    assert load("a.pgn", content).fingerprint != load("a.pgn", content, CHESS, 1).fingerprint


@pytest.mark.parametrize(
    ("line", "start", "moves"),
    [
        (E4, f"{E4} 0 1", ""),
        (f"{E4};", f"{E4} 0 1", ""),
        (f'{E4} bm e5; id "a # b";', f"{E4} 0 1", ""),
        (f"{D4} 3 7", f"{D4} 3 7", ""),
        (f"{D4} 3 7 ;", f"{D4} 3 7", ""),
        (f"{D4} 3 7 # closed", f"{D4} 3 7", ""),
        (f"{D4} 3", f"{D4} 3 1", ""),
        (f'{D4} id "x"; hmvc 3; fmvn 7;', f"{D4} 3 7", ""),
        (f'"{D4} 3 7"', f"{D4} 3 7", ""),
        (f"{D4} 0 1 moves d7d5", f"{D4} 0 1", "d7d5"),
        ("position startpos moves g1f3 d7d5", START, "g1f3 d7d5"),
    ],
)
def test_chess_lines(load, line, start, moves):
    assert lines(load("a.epd", line)) == [(start, moves)]


@pytest.mark.parametrize(
    ("line", "start", "moves"),
    [
        ("startpos", HIRATE, ""),
        ("startpos moves", HIRATE, ""),
        ("position startpos moves 7g7f 3c3d resign", HIRATE, "7g7f 3c3d"),
        ("startpos moves 7g7f 3c3d 2g2f 8c8d 2f2e", HIRATE, "7g7f 3c3d 2g2f"),
        (f"position sfen {HANDICAP} moves 3c3d", HANDICAP, "3c3d"),
        (f"sfen {HANDICAP}", HANDICAP, ""),
        (HANDICAP, HANDICAP, ""),
        (HANDICAP.removesuffix(" 1"), HANDICAP, ""),
    ],
)
def test_shogi_lines(load, line, start, moves):
    assert lines(load("a.txt", line, SHOGI, 3)) == [(start, moves)]


def test_pgn_keeps_only_the_main_line(load):
    content = f"""% an escape line
[Event "The "Open" [A]"]
[Site "C:\\games\\"]

1.e4! $1 {{a comment

[Event "in a comment"] ( }} e5 (1... c5 (1... e6) 2. Nf3) 2. Nf3 ; Nc3
2... Nf6?! 3. Be2 Be7 4. 0-0 O-O 5. d3 1/2-1/2
[FEN "{D4} 0 1"]

1... d5 *
"""
    assert lines(load("a.pgn", content, CHESS, 8)) == [
        (START, "e2e4 e7e5 g1f3 g8f6 f1e2 f8e7 e1g1 e8g8"),
        (f"{D4} 0 1", "d7d5"),
    ]


def test_pgn_without_tags_or_extension(load):
    assert lines(load("a.txt", "1. e4 *\n1. d4 1-0\n")) == [(START, "e2e4"), (START, "d2d4")]


def test_chess960_books_need_chess960(load):
    content = '[Variant "Chess960"]\n[FEN "rk5r/p7/8/8/8/8/P7/RK5R w KQkq - 0 1"]\n\n1. O-O *'
    book = load("a.pgn", content, Rules("chess", chess960=True))
    assert lines(book) == [("rk5r/p7/8/8/8/8/P7/RK5R w HAha - 0 1", "b1h1")]
    assert "set chess960 = true" in problems(load, "a.pgn", content)[0]


def test_repeated_entries_count_once(load):
    assert len(load("a.pgn", "1. e4 e5 *\n1. e4 c5 *\n1. d4 *\n", CHESS, 1)) == 2


def polyglot_book(*games):
    entries = set()
    for game in games:
        board = chess.Board()
        for move in map(chess.Move.from_uci, game.split()):
            entries.add(
                (chess.polyglot.zobrist_hash(board), move.from_square << 6 | move.to_square)
            )
            board.push(move)
    return b"".join(struct.pack(">QHHI", key, move, 1, 0) for key, move in sorted(entries))


def test_polyglot(load, monkeypatch):
    castles = "e2e4 e7e5 g1f3 g8f6 f1e2 f8e7 "
    content = polyglot_book(castles + "e1h1", "e2e4 c7c5", "d2d4 d7d5 c2c4")
    expected = ["d2d4 d7d5 c2c4", "e2e4 c7c5", castles + "e1g1"]
    assert [moves for _, moves in lines(load("a.bin", content))] == expected
    assert lines(load("a.bin.gz", gzip.compress(content), CHESS, 1)) == [
        (START, "d2d4"),
        (START, "e2e4"),
    ]
    monkeypatch.setattr(book_syntax, "MAX_POSITIONS", 2)
    assert lines(load("a.bin", content)) == [(START, "d2d4 d7d5"), (START, "e2e4")]


def test_polyglot_that_goes_round_in_a_circle(load):
    book = load("a.bin", polyglot_book("g1f3 g8f6 f3g1 f6g8"))
    assert lines(book) == [(START, "g1f3 g8f6 f3g1")]


def test_all_mistakes_are_named_at_once(load, tmp_path):
    content = f"# mine\r\n{E4}\r\n\r\n{MATED}\r\nhello\r\n{D4.replace('K', 'Q')}\r\n"
    found = [p.removeprefix(f"{tmp_path / 'a.epd'}, ") for p in problems(load, "a.epd", content)]
    assert found[:2] == [
        "line 4: the game is already over (checkmate)",
        "line 5: not a FEN or EPD position",
    ]
    assert found[2].startswith("line 6: not a legal position") and len(found) == 3


def test_the_list_of_mistakes_is_capped(load):
    found = problems(load, "a.epd", "".join(f"junk {n}\n" for n in range(99)))
    assert len(found) == MAX_PROBLEMS + 1
    assert "line 1:" in found[0] and "more mistakes" in found[-1]


@pytest.mark.parametrize(
    ("name", "content", "rules", "words"),
    [
        ("a.pgn", '[Event "?"]\n\n1. e4 *\n[Event "?"]\n\n1. e4 e4 *', CHESS, "line 6: 1...e4 is"),
        ("a.pgn", "1. e4 -- *", CHESS, "line 1: 1...-- is not"),
        ("a.pgn", "1. e4 (1. d4 e5 *", CHESS, "line 1: 1...( is not"),
        ("a.pgn", "1. f3 e5 2. g4 Qh4# 0-1", CHESS, "already over (checkmate); `plies`"),
        ("a.pgn", '[Event "?"]\n\n1. e4 {oops\n', CHESS, "line 3: a comment is never closed"),
        ("a.pgn", '[Event "?"]\n[Site ?]\n', CHESS, "line 2: not a PGN tag"),
        ("a.pgn", '[Variant "Atomic"]\n1. e4 *', CHESS, 'needs variant = "atomic"'),
        ("a.pgn", '[Variant "Gothic"]\n1. e4 *', CHESS, "Gothic is not supported"),
        ("a.sfen", "startpos\nstartpos moves 7g7f 7f7e", SHOGI, "line 2: move 2, 7f7e, is not"),
        ("a.sfen", "startpos moves" + " 2h3h 8b7b 3h2h 7b8b" * 4, SHOGI, "over (sennichite)"),
        ("a.epd", f"{E4}\n".encode() + b"\x89PNG\0", CHESS, "line 2: this is binary"),
        ("a.epd", "# nothing\n", CHESS, "holds no openings"),
        ("a.epd.gz", gzip.compress(E4.encode())[:-9], CHESS, "damaged gzip"),
        ("a.epd", E4, SHOGI, "a chess book, but the game is shogi"),
        ("a.pgn", "1. e4 *", SHOGI, "a chess book, but the game is shogi"),
        ("a.bin", b"", SHOGI, "an Apery book"),
        ("a.sbk", b"\0", SHOGI, "a ShogiGUI book, which tourney does not read"),
        ("a.ctg", b"\0", CHESS, "a ChessBase book"),
        ("a.pgn.zip", b"PK", CHESS, "an archive; unpack it"),
        ("a.txt", f"sfen {HIRATE}", CHESS, "a shogi book, but the game is chess"),
        ("a.txt", "startpos moves 7g7f", CHESS, "a shogi book, but the game is chess"),
        ("a.kif", "", CHESS, "a shogi book, but the game is chess"),
        ("a.bin", b"x" * 17, CHESS, "not a Polyglot book"),
        ("a.bin", b"x" * 32, CHESS, "not a Polyglot book"),
        ("a.bin", b"", CHESS, "not a Polyglot book"),
    ],
    ids=count(),
)
def test_mistakes(load, name, content, rules, words):
    [problem] = problems(load, name, content, rules)
    assert name in problem and words in problem


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.epd: cannot be read") as caught:
        load_book(tmp_path / "absent.epd", CHESS, None)
    assert pickle.loads(pickle.dumps(caught.value)).problems == caught.value.problems


def test_limits(load, monkeypatch):
    assert "line 2: longer than" in problems(load, "a.epd", f"{E4}\n" + "x" * 1_000_001)[0]
    monkeypatch.setattr(book_formats, "MAX_LINES", 5)
    assert "limit of 5 lines" in problems(load, "a.epd", "\n" * 6)[0]
    monkeypatch.setattr(book_formats, "MAX_BYTES", 1_000_000)
    assert "limit of 1 MB" in problems(load, "a.epd.gz", gzip.compress(b" " * 1_000_001))[0]


@pytest.mark.parametrize(
    ("rules", "last"),
    [
        (CHESS, "garbage"),
        (CHESS, D4[:30]),
        (CHESS, D4.replace("3P4", "3P5")),
        (CHESS, D4.replace("KBNR", "KBN")),
        (CHESS, D4.replace("rnbqk", "rnbqq")),
        (CHESS, D4.replace("RNBQ", "KNBQ")),
        (CHESS, D4.replace("rnbq", "pnbq")),
        (CHESS, D4.replace("3P4", "3X4")),
        (CHESS, D4.replace("/8/8/3P4", "/7/9/3P4")),
        (CHESS, f"{D4} 100 90"),
        (CHESS, f"{D4} 0 1{D4} 0 1"),
        (SHOGI, HANDICAP.replace("1B5", "1B4")),
        (SHOGI, "startpos moves 7g7f 3c3"),
    ],
)
def test_the_last_line_is_screened_even_with_no_time(load, rules, last):
    position = f"{D4} 0" if rules is CHESS else HANDICAP.removesuffix(" 1")
    content = "".join(f"{position} {n % 5000 + 1}\n" for n in range(10_010))
    [problem] = problems(load, "a.txt", content + last, rules, seconds=0)
    assert "line 10011:" in problem


def test_validation_says_how_far_it_got(load):
    assert load("a.epd", f"{E4}\n{D4}\n{MATED}\n").validate(-1) == 1


FRAGMENTS = [*' \n\r;#{}()[]"\\/-+*.~019Kkpwbé\0', "moves", "startpos", "sfen", "--", "1-0", "e4"]


@pytest.mark.slow
@pytest.mark.parametrize("name", [*SAMPLES, "a.bin"])
@settings(derandomize=True, deadline=None, database=None, max_examples=120)
@given(data=st.data())
def test_damage_gives_a_book_or_a_book_error(tmp_path_factory, name, data):
    rules, sample = SAMPLES.get(name, (CHESS, None))
    content = bytearray(sample.encode() if sample else polyglot_book("e2e4 e7e5", "d2d4"))
    patches = st.sampled_from(FRAGMENTS).map(str.encode) | st.binary(max_size=3)
    for _ in range(data.draw(st.integers(1, 4))):
        at, patch = data.draw(st.integers(0, len(content))), data.draw(patches)
        content[at : at + data.draw(st.sampled_from([0, len(patch), 9]))] = patch
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content)
    try:
        assert lines(load_book(path, rules, None))
    except InputError as error:
        assert all(name in problem and problem.isprintable() for problem in error.problems)


@pytest.mark.parametrize(
    "end", [" 0 1;", "", ";", " 3", " hmvc 2; fmvn 9;", " bm e4;", "  0  1 # x"]
)
def test_a_fen_tag_is_read_as_a_line_of_epd_is(load, end):
    fen = f"rkbbnqnr/pppppppp/8/8/8/8/PPPPPPPP/RKBBNQNR w HAha -{end}"
    rules = Rules("chess", chess960=True)
    from_pgn = lines(load("a.pgn", f'[FEN "{fen}"]\n\n1/2-1/2\n', rules))
    assert from_pgn == lines(load("a.epd", fen, rules)) != []


@pytest.mark.parametrize(
    ("variant", "board"),
    [
        ("horde", "rnbqkbnr/pppppppp/8/1PPPPPP1/PPPPPPPP/PPPPPPPP/PPPPPPPP/PPPPPPPP"),
        ("racingkings", "8/8/8/8/8/8/krbnNBRK/qrnnNNRQ"),
        ("crazyhouse", "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR[Nn]"),
    ],
)
def test_a_variant_may_have_more_men_than_its_usual_start(load, variant, board):
    [(start, _)] = lines(load("a.epd", f"{board} w - - 0 1;", Rules("chess", variant=variant)))
    assert start.split()[0] == board

"""Books that leave the engines nothing to decide are refused, and unbalanced ones are not."""

import random
from itertools import islice

import chess
import pytest
from rsshogi.core import Board

from tourney.engines.conditions import Conditions
from tourney.errors import InputError
from tourney.games.registry import read_opening
from tourney.games.rules import Rules
from tourney.openings.book import load_book
from tourney.openings.sequences import OpeningSequences

CHESS, SHOGI = Rules("chess"), Rules("shogi")
OPERA = (
    "e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5+ Nbd7 "
    "O-O-O Rd8 Rxd7 Rxd7 Rd1 Qe6 Bxd7+ Nxd7 Qb8+ Nxb8"
)
BERLIN = "e4 e5 Nf3 Nc6 Bb5 Nf6 O-O Nxe4 d4 Nd6 Bxc6 dxc6 dxe5 Nf5 h3 h6 Qxd8+"
KNIGHT_ODDS = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/R1BQKBNR w KQkq - 0 1"
TWO_PIECES = "lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"


def quiet(rules, plies, seed, entry="startpos"):
    """A line to which no capture is added."""
    rng, line = random.Random(seed), read_opening(rules, entry)
    while len(line.moves) < plies:
        moves = line.quiet_moves()
        rng.shuffle(moves)
        line.add(next(filter(line.is_calm_after, moves), moves[0]))
    return line.moves


def pgn(moves, result):
    board = chess.Board()
    text = board.variation_san(map(chess.Move.from_uci, moves))
    return f'[Event "?"]\n[Result "{result}"]\n\n{text} {result}\n\n'


def csa(moves, closing):
    board, lines = Board(), []
    for move in moves:
        found = next(each for each in board.legal_moves_move32() if each.to_usi() == move)
        lines.append("+-"[len(lines) % 2] + found.to_csa().lstrip("+-"))
        board.push_usi(move)
    return "\n".join(["V2.2", "PI", "+", *lines, closing, "/\n"])


def kif(moves, closing):
    def square(text):
        return f"{text[0]}{ord(text[1]) - ord('a') + 1}"

    written = [f"{square(move[2:])}歩({square(move)})" for move in moves]
    numbered = (f"{n} {text}" for n, text in enumerate(filter(None, [*written, closing]), 1))
    return "\n".join(["手合割：平手", "手数----指手--", *numbered, ""])


def listed(moves, closing):
    return f"startpos moves {' '.join(moves)} {closing}\n"


FORMATS = [
    (CHESS, "a.pgn", pgn, "1-0"),
    (CHESS, "a.pgn", pgn, "1/2-1/2"),
    (CHESS, "a.pgn", pgn, "*"),
    (CHESS, "a.txt", listed, ""),
    (SHOGI, "a.sfen", listed, ""),
    (SHOGI, "a.sfen", listed, "resign"),
    (SHOGI, "a.csa", csa, "%TORYO"),
    (SHOGI, "a.csa", csa, ""),
    (SHOGI, "a.kif", kif, "投了"),
    (SHOGI, "a.kif", kif, ""),
]


@pytest.fixture
def load(tmp_path):
    def load(text, rules=CHESS, plies=None, name="a.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        book = load_book(tmp_path / name, rules, plies)
        book.validate(None)
        return book

    return load


@pytest.mark.parametrize(("rules", "name", "write", "closing"), FORMATS)
def test_in_every_format_whole_games_need_plies(load, rules, name, write, closing):
    game = quiet(rules, 64, 1)
    with pytest.raises(InputError, match=r"line \d+: this looks like a whole game.*`plies`"):
        load(write(game, closing), rules, name=name)
    for plies in (10, 200):
        assert load(write(game, closing), rules, plies, name).line(0).moves == game[:plies]
    opening = game[: 16 if rules is CHESS else 36]
    assert load(write(opening, closing), rules, name=name).line(0).moves == opening


def test_a_short_game_is_known_by_the_material_won(load):
    with pytest.raises(InputError, match="whole game"):
        load(f"startpos moves {OPERA}")
    bishop_up = quiet(SHOGI, 40, 1, "startpos moves 7g7f 3c3d 8h2b+ 4a3b 2b8h")
    with pytest.raises(InputError, match="whole game"):
        load(listed(bishop_up, ""), SHOGI)


@pytest.mark.parametrize(
    ("rules", "entry", "plies"),
    [
        (CHESS, f"startpos moves {BERLIN}", 0),  # it stops before the queen is taken back
        (CHESS, "startpos moves e4 e5 Nf3 Qh4 Nxh4", 16),
        (CHESS, KNIGHT_ODDS, 24),
        (CHESS, "8/8/4k3/8/8/3K4/3R4/8 w - - 12 93", 0),
        (SHOGI, TWO_PIECES, 44),
    ],
)
def test_unbalanced_openings_are_kept(load, rules, entry, plies):
    moves = quiet(rules, plies, 1, entry)
    position = entry.partition(" moves ")[0]
    assert load(f"{position} moves {' '.join(moves)}", rules).line(0).moves == moves


def test_a_book_is_judged_by_its_share_of_whole_games(load):
    openings = [listed(quiet(CHESS, 6, seed), "") for seed in range(10)]
    whole = f"startpos moves {OPERA}\n"
    assert len(load("".join([*openings, whole]))) == 11
    with pytest.raises(InputError, match=r"line 4: .* 25% of the book's lines"):
        load("".join([*openings[:3], whole]))


def sequences(book, rules=CHESS, **limit):
    limit = Conditions(rules, **limit)
    return OpeningSequences(
        rules, book, seed=1, plies=None, repeat=False, emit=lambda _: None, limit=limit
    )


def test_every_line_must_leave_a_move(load):
    book = load("startpos moves e4\nstartpos moves d4 d5 c4 e6\nstartpos moves c4\n")
    sequences(book, max_plies=5).refuse_long_openings()
    with pytest.raises(InputError, match=r"line 2: adjudication.max_plies = 4 .* no move"):
        sequences(book, max_plies=4).refuse_long_openings()


@pytest.mark.parametrize(
    ("rules", "position", "before"),
    [(CHESS, "8/8/4k3/8/8/3K4/3R4/8 b - - 12 93", 185), (SHOGI, f"{TWO_PIECES}20", 119)],
)
def test_a_move_number_counts_where_the_config_says_so(load, rules, position, before):
    book = load(position, rules)
    sequences(book, rules, max_plies=before).refuse_long_openings()
    sequences(book, rules, max_plies=before + 1, use_move_number=True).refuse_long_openings()
    with pytest.raises(InputError, match="counts from move 1"):
        sequences(book, rules, max_plies=before, use_move_number=True).refuse_long_openings()


def test_random_openings_must_leave_a_move():
    sequences(None, max_plies=9).refuse_long_openings()
    with pytest.raises(InputError, match="no move after 8 random plies"):
        sequences(None, max_plies=8).refuse_long_openings()


def test_an_opening_that_has_grown_to_the_limit_is_not_played(load):
    openings = sequences(load("startpos moves e4 e5"), max_plies=4).sequence("a", "b", ())
    assert [opening.moves for opening in islice(openings, 1)] == [("e2e4", "e7e5")]
    with pytest.raises(InputError, match="grown to 4 plies"):
        next(openings)

"""Both referees: the common contract, then each game's own rules."""

import gc
import json
import subprocess
import sys
import threading
import weakref
from itertools import cycle, islice, pairwise
from pathlib import Path
from random import Random

import chess
import cshogi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tourney.games.registry import new_referee, start_position
from tourney.games.rules import Ending, Reason, Rules, Side

CHESS, CHESS960, SHOGI = Rules("chess"), Rules("chess", chess960=True), Rules("shogi")
CASES = json.loads(Path(__file__).with_name("shogi-referee-cases.json").read_bytes())["cases"]
both = pytest.mark.parametrize("rules", [CHESS, SHOGI], ids=["chess", "shogi"])


def verdict(rules, start, moves):
    """The ending after the last move. No earlier move may end the game."""
    referee = new_referee(rules, start or start_position(rules))
    ending = referee.ending()
    for move in moves.split() if isinstance(moves, str) else moves:
        assert ending is None
        if (ending := referee.claim(move)) is None:
            legal = referee.play(move)
            ending = referee.ending() if legal else Ending.loss(referee.turn, Reason.ILLEGAL_MOVE)
    return ending


@pytest.mark.parametrize(("rules", "move"), [(CHESS, "e2e4"), (SHOGI, "7g7f")])
def test_a_move_passes_the_turn(rules, move):
    referee = new_referee(rules, start_position(rules))
    assert (referee.turn, referee.position()) == (Side.FIRST, start_position(rules))
    assert referee.flag() == Ending(0, Reason.TIME)
    assert referee.play(move) == move
    assert (referee.ending(), referee.claim(move)) == (None, None)
    assert referee.flag() == Ending(1, Reason.TIME)
    assert new_referee(rules, referee.position()).turn is Side.SECOND


@both
@pytest.mark.parametrize(
    "text",
    [
        *["", "0000", "a1a1", "e2e2", "(none)", "null", "pass", "e2e4 ", "e2e4\n", "e2e4q", "e7e5"],
        *["Q@e4", "E2E4", "7g7g", "7g7g+", "7g7f\n", "7g7f++", "K*5e", "B@5e", "\ud800", "７g７f"],
    ],
    ids=ascii,
)
def test_a_bad_move_is_refused_and_changes_nothing(rules, text):
    referee = new_referee(rules, start_position(rules))
    assert referee.play(text) is None
    assert referee.position() == start_position(rules)


@pytest.mark.slow
@both
@settings(derandomize=True, deadline=None, database=None)
@given(text=st.text("abefghiq12345789+*@P0 ", max_size=6) | st.text(max_size=6))
def test_any_text_is_either_played_or_refused(rules, text):
    referee = new_referee(rules, start_position(rules))
    assert (referee.play(text) is None) == (referee.position() == start_position(rules))


@pytest.mark.parametrize(
    ("rules", "start", "words"),
    [
        (CHESS, "8/8/8/8/8/8/8/K7 w - - 0 1", "missing king"),
        (CHESS, "k7/8/8/8/8/8/8/RK6 w - - 0 1", "opposite check"),
        (CHESS, "rk5r/8/8/8/8/8/8/RK5R w KQkq - 0 1", "chess960 = true"),
        (SHOGI, "9/9/9/9/9/9/9/9/4K4 b - 1", "king is missing"),
        (SHOGI, "4k4/9/9/9/9/9/9/4R4/4K4 b - 1", "not to move is in check"),
        (SHOGI, "4k4/9/9/9/9/9/9/9/4K4 b - 65535", "move number"),
        (SHOGI, "nonsense", "not an SFEN"),
    ],
)
def test_an_illegal_start_is_refused(rules, start, words):
    with pytest.raises(ValueError, match=words):
        new_referee(rules, start)


@pytest.mark.parametrize(("game", "others"), [("chess", "rsshogi numpy"), ("shogi", "chess")])
def test_a_referee_imports_only_its_own_library(game, others):
    script = (
        "import sys; from tourney.games.registry import *\n"
        f"new_referee(Rules({game!r}), start_position(Rules({game!r})))\n"
        f"assert not set({others.split()}) & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])


@pytest.mark.parametrize(
    ("start", "moves", "ending"),
    [
        (None, "f2f3 e7e5 g2g4 d8h4", Ending(0, Reason.CHECKMATE)),
        ("k7/8/8/1Q6/8/8/8/K7 w - - 0 1", "b5b6", Ending(0.5, Reason.STALEMATE)),
        ("k7/8/8/8/8/8/1r6/KN6 w - - 0 1", "a1b2", Ending(0.5, Reason.INSUFFICIENT_MATERIAL)),
        ("k7/7P/8/8/8/8/8/K7 w - - 0 1", "h7h8n", Ending(0.5, Reason.INSUFFICIENT_MATERIAL)),
        (None, "g1f3 g8f6 f3g1 f6g8 " * 2, Ending(0.5, Reason.REPETITION)),
        (None, "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1", None),
        ("4k3/8/8/8/8/8/8/4K2R w K - 0 1", "h1h2 e8d8 h2h1 d8e8 " * 2, None),
        ("k7/8/1K6/8/8/8/8/7R w - - 99 80", "h1h2", Ending(0.5, Reason.FIFTY_MOVES)),
        ("k7/8/1K6/8/8/8/8/7R w - - 99 80", "h1h8", Ending(1, Reason.CHECKMATE)),
        (None, "resign", Ending(0, Reason.RESIGNATION)),
        (None, "win", Ending(0, Reason.FALSE_DECLARATION)),
    ],
)
def test_chess_endings(start, moves, ending):
    assert verdict(CHESS, start, moves) == ending


@pytest.mark.parametrize(
    ("rules", "text", "canonical"),
    [
        (CHESS, "e1g1", "e1g1"),
        (CHESS, "e1h1", "e1g1"),
        (CHESS, "e1a1", "e1c1"),
        (CHESS, "e1g1q", None),
        (CHESS, "b7b8Q", "b7b8q"),
        (CHESS, "b7b8", None),
        (CHESS, "b7b8k", None),
        (CHESS960, "e1h1", "e1h1"),
        (CHESS960, "e1g1", "e1h1"),
    ],
)
def test_chess_moves_are_returned_as_engines_expect_them(rules, text, canonical):
    assert new_referee(rules, "7k/1P5p/8/8/8/8/8/R3K2R w KQ - 0 1").play(text) == canonical


@pytest.mark.parametrize(
    ("start", "first", "plies"),
    [
        ("4k3/8/8/8/8/8/4P3/4K3 w - - 0 1", "e2e4", 8),
        ("4k3/8/8/8/3p4/8/4P3/4K3 w - - 0 1", "e2e4", 9),  # the first allowed en passant
        ("4k3/8/8/8/8/8/P7/4K2R w K - 0 1", "a2a3", 10),  # the first two allowed castling
    ],
)
def test_a_position_with_other_rights_is_not_a_repetition(start, first, plies):
    referee = new_referee(CHESS, start)
    referee.play(first)
    for move in (["e8d8", "e1d1", "d8e8", "d1e1"] * 3)[:plies]:
        assert referee.ending() is None
        referee.play(move)
    assert referee.ending() == Ending.draw(Reason.REPETITION)


def test_a_flag_against_a_bare_king_is_a_draw():
    assert new_referee(CHESS, "k7/8/8/8/8/8/8/1R5K w - - 0 1").flag() == Ending(0.5, Reason.TIME)
    assert new_referee(CHESS, "k7/8/8/8/8/8/8/1R5K b - - 0 1").flag() == Ending(1, Reason.TIME)


def plain_chess_ending(board):
    if board.is_checkmate():
        return Ending(float(not board.turn), Reason.CHECKMATE)
    draws = {
        Reason.STALEMATE: board.is_stalemate(),
        Reason.INSUFFICIENT_MATERIAL: board.is_insufficient_material(),
        Reason.FIFTY_MOVES: board.halfmove_clock >= 100,
        Reason.REPETITION: board.is_repetition(3),
    }
    return next((Ending(0.5, reason) for reason, holds in draws.items() if holds), None)


@pytest.mark.slow
def test_the_chess_shortcuts_agree_with_plain_python_chess(games=40):
    random, reasons = Random(1), set()
    for game in range(games):
        board = chess.Board.from_chess960_pos(random.randrange(960)) if game % 2 else chess.Board()
        referee = new_referee(CHESS960 if game % 2 else CHESS, board.fen())
        while (ending := plain_chess_ending(board)) is None:
            assert referee.ending() is None
            legal = list(board.legal_moves)
            men = list(chess.SquareSet(board.occupied))
            wild = [chess.Move(random.choice(men), random.randrange(64)) for _ in range(3)]
            wild += [chess.Move(m.from_square, m.to_square) for m in legal if m.promotion]
            for move in {*board.pseudo_legal_moves, *wild}.difference(legal):
                if not board.is_castling(move):  # which has a second spelling
                    assert referee.play(move.uci()) is None, (board.fen(), move)
            move = random.choice(legal)
            if game % 5 == 0 and board.ply() > 30 and random.random() < 0.5:
                earlier = board.move_stack[-2]
                back = chess.Move(earlier.to_square, earlier.from_square)
                move = back if back in legal else move
            assert referee.play(move.uci()) == move.uci()
            board.push(move)
            assert referee.board == board
        assert referee.ending() == ending
        reasons.add(ending.reason)
    assert len(reasons) >= 4


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_shogi_cases(case):
    score = {"black_wins": 1, "draw": 0.5, "white_wins": 0}.get(case["result"])
    expected = None if score is None else Ending(score, Reason(case["reason"]))
    assert verdict(SHOGI, case["sfen"], case["moves"]) == expected


@pytest.mark.slow
def test_shogi_moves_agree_with_cshogi(games=20):
    random = Random(1)
    for _ in range(games):
        board, referee, tried = cshogi.Board(), new_referee(SHOGI, start_position(SHOGI)), []
        while legal := [cshogi.move_to_usi(move) for move in board.legal_moves]:
            assert referee.ending() is None
            tried += [*legal, *(move[:4] + "+" for move in legal)]
            for move in set(random.sample(tried[-2000:], 30)).difference(legal):
                assert referee.play(move) is None, (board.sfen(), move)
            move = random.choice(legal)
            assert referee.play(move) == move
            board.push_usi(move)
        assert referee.ending() == Ending(board.turn, Reason.NO_LEGAL_MOVE)


def king_tour(width, ranks):
    files = range(1, width + 1)
    squares = [f"{f}{ranks[0]}" for f in files] + [f"{f}{ranks[1]}" for f in reversed(files)]
    return cycle(a + b for a, b in zip(squares, squares[1:] + squares[:1], strict=True))


@pytest.mark.parametrize(("sente", "gote", "plies"), [(5, 5, 20), (9, 7, 252)])
def test_sennichite_over_a_long_cycle(sente, gote, plies):
    turns = zip(king_tour(sente, "ih"), king_tour(gote, "ab"), strict=True)
    moves = islice((move for turn in turns for move in turn), 3 * plies)
    assert verdict(SHOGI, "8k/9/9/9/9/9/9/9/8K b - 1", moves) == Ending(0.5, Reason.SENNICHITE)


def test_perpetual_check_that_the_checker_completes():
    start = "8k/9/9/9/9/9/9/9/K7R w - 1"
    assert verdict(SHOGI, start, "1a2a 1i2i 2a1a 2i1i " * 3) == Ending(0, Reason.PERPETUAL_CHECK)


def test_perpetual_check_over_a_long_cycle():
    tour = pairwise(["1a", "2a", "3a", "4a", "5a", "6a", "7b", "6b", "5b", "4b", "3b", "2b", "1a"])
    moves = "".join(f"{a}{b} {a[0]}i{b[0]}i " for a, b in tour) * 3
    assert verdict(SHOGI, "8k/9/9/9/9/9/9/9/K7R w - 1", moves) == Ending(0, Reason.PERPETUAL_CHECK)


def test_the_same_board_with_other_hands_is_not_a_repetition():
    gift = "P*1b 1a1b 9i9h 1b2a 9h8i 2a1a 8i9i 1a2a 9i9h 2a2b 9h9i 2b1a "
    assert verdict(SHOGI, "8k/9/9/9/9/9/9/9/K8 b 5P 1", gift * 4) is None


ENTERED = "RBGGSS3/4K4/PPPP5/9/9/9/9/9/8k b {} 1"  # ten pieces in the zone, worth 18 points


@pytest.mark.parametrize(
    ("impasse", "start", "score", "reason"),
    [
        ("27-point", "4K4/9/9/9/9/9/5pppp/4k4/3ssggbr w r4p 1", 0, Reason.DECLARATION),
        ("27-point", "+R+BGGSS3/4K4/+PPPP5/9/9/9/9/9/4k4 b RB 1", 1, Reason.DECLARATION),
        ("27-point", "RBGGSS3/4K4/PPP6/9/9/9/9/9/4k4 b RB9P 1", 0, Reason.FALSE_DECLARATION),
        ("27-point", "RBGGSS3/4K3r/PPPP5/9/9/9/9/9/4k4 b B9P 1", 0, Reason.FALSE_DECLARATION),
        ("27-point", "RBGGSS3/9/PPPPP4/4K4/9/9/9/9/4k4 b RB 1", 0, Reason.FALSE_DECLARATION),
        ("24-point", ENTERED.format("RB3P"), 1, Reason.DECLARATION),
        ("24-point", ENTERED.format("RB2P"), 0.5, Reason.DECLARATION),
        ("24-point", ENTERED.format("RP"), 0.5, Reason.DECLARATION),
        ("24-point", ENTERED.format("R"), 0, Reason.FALSE_DECLARATION),
        ("try", ENTERED.format("RB9P"), 0, Reason.FALSE_DECLARATION),
    ],
)
def test_declarations(impasse, start, score, reason):
    assert verdict(Rules("shogi", impasse=impasse), start, "win") == Ending(score, reason)


def test_the_pieces_of_a_handicap_count_for_gote():
    # Rook and bishop were given, so gote needs 17 points where it would need 27.
    start = "K8/9/9/9/9/9/3pppppp/4k4/5ssgg w RB2G2S4N4L{}P{}p 1"
    assert verdict(SHOGI, start.format(5, 7), "win") == Ending(0, Reason.DECLARATION)
    assert verdict(SHOGI, start.format(6, 6), "win") == Ending(1, Reason.FALSE_DECLARATION)


def test_the_try_rule():
    rules, start = Rules("shogi", impasse="try"), "9/4K4/9/9/9/9/9/4k4/9 b - 1"
    assert verdict(rules, start, "5b5a") == Ending(1, Reason.TRY)
    assert verdict(rules, start, "5b4a 5h5i") == Ending(0, Reason.TRY)
    assert verdict(SHOGI, start, "5b5a") is None


def test_gote_starts_a_handicap_game_and_may_resign():
    start = "lnsgkgsnl/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"
    assert verdict(SHOGI, start, "resign") == Ending(1, Reason.RESIGNATION)
    assert verdict(SHOGI, start, "3c3d resign") == Ending(0, Reason.RESIGNATION)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_shogi_referee_may_be_collected_by_another_thread():
    referee = new_referee(Rules("shogi"), start_position(Rules("shogi")))
    referee.cycle, alive = referee, weakref.ref(referee)
    del referee
    collector = threading.Thread(target=gc.collect)
    collector.start()
    collector.join()
    assert alive() is None

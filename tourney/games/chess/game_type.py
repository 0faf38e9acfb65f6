"""Chess, as the registry knows it."""

import random
from dataclasses import replace

import chess

from tourney.games.chess.opening_builder import read_entry
from tourney.games.chess.referee import ChessReferee, VariantReferee
from tourney.games.chess.variants import board_class
from tourney.games.registry import GameType, TrialPositions, positions_after
from tourney.games.rules import Opening, Rules

# Neither line has castling, so both are legal in Chess960 too.
_OPENING = "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 c2c3 g8f6"
_MIDDLE_GAME = "r1bq1rk1/1pp1bpp1/p1np1n1p/4p3/P1B1P3/2NP1N1P/1PPB1PP1/R2Q1RK1 w - - 0 1"
# Stockfish 15.1 scores each position of this game within 0.7 pawns of level.
_LEVEL_GAME = """
    a4a5 f8e8 c3d5 f6d5 c4d5 e7f8 b2b4 c6e7 d5c4 c7c6 f3h4 g7g5 h4f3 d6d5 c4a2 e7g6 f1e1 f8g7
    c2c3 c8e6 d2e3 a8c8 f3h2 f7f5 h2f1 f5f4 d1h5 g6h4 e3b6 d8d6 b6c5 d6d8 c3c4 d5e4 d3e4 e6f7
    h5d1 d8d1 a1d1 f7e6 f1h2 g8f7 c5b6 h6h5 d1a1 h4g6 c4c5 e6a2 a1a2 g6f8 h2f3 f8e6 e1d1 g5g4
    h3g4 h5g4 d1d7 e8e7 d7e7 f7e7 f3h2 e6d4 h2g4 c8h8 a2a3 d4e2 g1f1 e2d4 a3h3 h8h3 g2h3 d4f3
    h3h4 f3h4 f1e2 e7d7
"""
_LEVEL_PLIES = (7, 16, 25, 32, 43, 52, 63, 76)
_ENDING = "8/5pk1/8/r7/8/8/5PK1/1R6 w - - 0 1"
_SHARP_LINES = ("a1a3 d8e8 d2e3 d6d5", "c3d5 c6b4 d2f4 b7b5 a1a2 c8g4 f3g5 g4f3")
_VARIANT_PLIES = (9, 16, 23, 30, 37, 44)


def _plies_before(fen: str) -> int:
    fields = fen.split()
    return 2 * (int(fields[-1]) - 1 if len(fields) > 5 else 0) + (fields[1] == "b")


GAME_TYPE = GameType(
    name="chess",
    start=chess.STARTING_FEN,
    first_side="w",
    plies_before=_plies_before,
    new_referee=ChessReferee,
    read_opening=read_entry,
    test_opening=Opening(_MIDDLE_GAME, (), 0),
    trial_positions=TrialPositions(
        positions_after(chess.STARTING_FEN, _OPENING, range(9)),
        (*positions_after(_MIDDLE_GAME, _LEVEL_GAME, _LEVEL_PLIES), Opening(_ENDING, (), 0)),
        tuple(Opening(_MIDDLE_GAME, tuple(line.split()), 0) for line in _SHARP_LINES),
    ),
    protocol="uci",
    own_keys=frozenset({"chess960", "variant", "adjudication.syzygy"}),
    typical_draw_rate=0.3,
)


def variant_type(rules: Rules) -> GameType:
    start = board_class(rules)().fen()
    return replace(
        GAME_TYPE,
        start=start,
        new_referee=VariantReferee,
        test_opening=Opening(start, (), 0),
        trial_positions=_random_positions(rules, start),
        typical_draw_rate=0.05,
    )


def _random_positions(rules: Rules, start: str) -> TrialPositions:
    """From one game of random moves, none of which ends it."""
    lot = random.Random(0)  # only `random` gives the same numbers in every version of Python
    board = board_class(rules)(start)
    while len(board.move_stack) < _VARIANT_PLIES[-1]:
        moves = sorted(board.legal_moves, key=chess.Move.uci)
        moves.sort(key=lambda _: lot.random())
        move = next((move for move in moves if not _ends_game(board, move)), None)
        if move is None:
            break
        board.push(move)
    line = " ".join(move.uci() for move in board.move_stack)
    openings = positions_after(start, line, (1, 4))
    return TrialPositions(openings, positions_after(start, line, _VARIANT_PLIES), level=False)


def _ends_game(board: chess.Board, move: chess.Move) -> bool:
    board.push(move)
    ends = board.is_game_over() or board.is_repetition(2)
    board.pop()
    return ends

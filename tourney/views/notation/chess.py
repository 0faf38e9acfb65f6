"""Chess in SAN."""

import re
from collections.abc import Iterator, Sequence

import chess
import chess.svg

from tourney.games.chess.variants import new_board
from tourney.games.rules import Rules, Side
from tourney.views.notation import Frame, Notation, Square, as_entry

_EN_PASSANT_ROWS = range(3, 5)


def _square(square: chess.Square) -> Square:
    return chess.square_file(square), 7 - chess.square_rank(square)


def _squares(move: str) -> tuple[Square, ...]:
    return tuple(_square(chess.parse_square(name)) for name in re.findall("[a-h][1-8]", move))


def _check(board: chess.Board) -> tuple[Square, ...]:
    king = board.king(board.turn)
    return (_square(king),) if king is not None and board.is_check() else ()


def _frames(rules: Rules, start: str, moves: Sequence[str], first: int) -> Iterator[Frame]:
    board = new_board(rules, start)
    if not first:
        yield Frame(start, _check(board))
    for ply, text in enumerate(moves, 1):
        try:
            move = board.parse_uci(text)
        except ValueError:
            return
        if not move:
            return
        if ply < first:
            board.push(move)
            continue
        mover, number = Side(not board.turn), board.fullmove_number
        san = board.san_and_push(move)
        yield Frame(
            position=board.fen(shredder=rules.chess960),
            check=_check(board),
            sent=text,
            move=san,
            number=number,
            prefix=f"{number}{'…' if mover else '.'}",
            mover=mover,
            squares=_squares(text),
        )


NOTATION = Notation(
    frames=_frames,
    book_entry=lambda text: as_entry(re.sub(r"\b\d+(\.+|…)", " ", text)),
    squares=_squares,
    side_effect_rows=lambda rules: range(8) if rules.variant == "atomic" else _EN_PASSANT_ROWS,
    sides=("White", "Black"),
    colours=("white", "black"),
    position_format="FEN",
    numbers_in_lines=True,
    score_format=lambda score: f"{score / 100:+.2f}",
    score_scale=400,
    score_marks=(200, 500),
    example_opening="1. e4 c5, or a FEN",
    pieces="".join(chess.svg.PIECES.values()),
)

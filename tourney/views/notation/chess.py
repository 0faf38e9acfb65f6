"""Chess in SAN."""

import re
from collections.abc import Iterator, Sequence

import chess
import chess.svg
import chess.variant

from tourney.games.rules import Rules, Side
from tourney.views.notation.frames import Frame, Notation, Square, as_entry


def _square(square: chess.Square) -> Square:
    return chess.square_file(square), 7 - chess.square_rank(square)


def _check(board: chess.Board) -> Square | None:
    king = board.king(board.turn)
    return _square(king) if king is not None and board.is_check() else None


def _frames(rules: Rules, start: str, moves: Sequence[str]) -> Iterator[Frame]:
    board = chess.variant.find_variant(rules.variant or "chess")(start, chess960=rules.chess960)
    yield Frame(start, _check(board))
    for text in moves:
        try:
            move = board.parse_uci(text)
        except ValueError:
            return
        if not move:
            return
        mover = Side.FIRST if board.turn else Side.SECOND
        number = f"{board.fullmove_number}{'.' if board.turn else '…'}"
        san = board.san_and_push(move)
        squares = tuple(map(_square, {move.from_square, move.to_square}))
        position = board.fen(shredder=rules.chess960)
        yield Frame(position, _check(board), text, san, number, mover, squares)


NOTATION = Notation(
    frames=_frames,
    book_entry=lambda text: as_entry(re.sub(r"\b\d+(\.+|…)", " ", text)),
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

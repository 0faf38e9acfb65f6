"""Shogi in Japanese notation."""

from collections.abc import Iterator, Sequence

from rsshogi.core import Board, Move

from tourney.games.rules import Rules
from tourney.games.shogi.referee import ShogiReferee
from tourney.views.notation.frames import Frame, Notation, Square, as_entry


def _square(usi: str) -> Square:
    return 9 - int(usi[0]), "abcdefghi".index(usi[1])


def _check(board: Board) -> Square | None:
    return _square(board.king_square(board.turn).to_usi()) if board.is_in_check() else None


def _frames(rules: Rules, start: str, moves: Sequence[str]) -> Iterator[Frame]:
    referee = ShogiReferee(rules, start)
    board = referee.board
    yield Frame(start, _check(board))
    for text in moves:
        mover, number = referee.turn, f"{board.game_ply}."
        if referee.play(text) is None:
            return
        board.pop()  # the notation depends on the position before the move
        written = Move.from_usi(text).to_ki2(board) or text
        referee.play(text)
        squares = tuple(_square(usi) for usi in (text[:2], text[2:4]) if "*" not in usi)
        written = written.replace("\u3000", "")
        yield Frame(referee.position(), _check(board), text, written, number, mover, squares)


NOTATION = Notation(
    frames=_frames,
    book_entry=as_entry,
    sides=("Sente", "Gote"),
    colours=("black", "white"),
    position_format="SFEN",
    numbers_in_lines=False,
    score_format="{:+}".format,
    score_scale=1200,
    score_marks=(500, 1500),
    example_opening="7g7f 3c3d, or an SFEN",
)

"""Shogi in Japanese notation."""

from collections.abc import Iterator, Sequence

from rsshogi.core import Board, Move

from tourney.games.rules import Rules
from tourney.games.shogi.referee import ShogiReferee
from tourney.views.notation import Frame, Notation, Square, as_entry


def _square(usi: str) -> Square:
    return 9 - int(usi[0]), "abcdefghi".index(usi[1])


def _check(board: Board) -> tuple[Square, ...]:
    return (_square(board.king_square(board.turn).to_usi()),) if board.is_in_check() else ()


def _frames(rules: Rules, start: str, moves: Sequence[str], first: int) -> Iterator[Frame]:
    referee = ShogiReferee(rules, start)
    board = referee.board
    if not first:
        yield Frame(start, _check(board))
    for ply, text in enumerate(moves, 1):
        mover, number = referee.turn, board.game_ply
        if referee.play(text) is None:
            return
        if ply < first:
            continue
        board.pop()  # the notation depends on the position before the move
        written = Move.from_usi(text).to_ki2(board) or text
        referee.play(text)
        yield Frame(
            position=referee.position(),
            check=_check(board),
            sent=text,
            move=written.replace("\u3000", ""),
            number=number,
            prefix=f"{number}.",
            mover=mover,
            squares=tuple(_square(usi) for usi in (text[:2], text[2:4]) if "*" not in usi),
        )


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

"""Writes a shogi game as CSA, version 2.2."""

from collections.abc import Iterator

from rsshogi.core import Board
from rsshogi.types import Color, Square

from tourney.games.ending_comment import write_ending_comment
from tourney.games.record import GameRecord
from tourney.games.rules import FORFEITS, Reason
from tourney.text.safe import one_line

SEPARATOR = "/\n"  # goes between the games of one file

_SIGNS = "+-"
_PIECES = {
    **{"P": "FU", "L": "KY", "N": "KE", "S": "GI", "G": "KI", "B": "KA", "R": "HI", "K": "OU"},
    **{"+P": "TO", "+L": "NY", "+N": "NK", "+S": "NG", "+B": "UM", "+R": "RY"},
}
_DRAWS = {Reason.SENNICHITE: "%SENNICHITE", Reason.DECLARATION: "%HIKIWAKE"}


def write_csa(record: GameRecord, event: str) -> str:
    """To be saved as UTF-8, which the first line declares."""
    board = Board(record.start)
    lines = [
        "'CSA encoding=UTF-8",
        "V2.2",
        f"N+{one_line(record.first)}",
        f"N-{one_line(record.second)}",
        f"$EVENT:{one_line(event)}",
        f"$END_TIME:{record.ended:%Y/%m/%d %H:%M:%S}",
        f"'game: {one_line(record.id)}",
        *_position(board),
        _SIGNS[board.turn.value],
    ]
    for move, info in record.moves_with_info():
        sign = 1 if board.turn.is_black() else -1
        lines.append(str(board.push_usi(move).to_csa()))
        lines.append(f"T{info.millis // 1000 if info else 0}")
        if info and info.score is not None:
            lines.append(f"'** {sign * info.score}")  # floodgate's form; the score is sente's
    lines += [f"'{write_ending_comment(record)}", _last_word(record)]
    return "\n".join(lines) + "\n"


def _position(board: Board) -> Iterator[str]:
    """rsshogi's own diagram has its columns out of line, which other readers refuse."""
    if board.to_sfen().split()[:3] == Board().to_sfen().split()[:3]:
        yield "PI"
        return
    for rank in range(9):
        squares = (Square.from_file_rank(file, rank) for file in reversed(range(9)))
        yield f"P{rank + 1}" + "".join(_cell(board, square) for square in squares)
    for sign, color in zip(_SIGNS, (Color.BLACK, Color.WHITE), strict=True):
        hand = board.hand_counts(color)
        if pieces := "".join(f"00{_PIECES[kind]}" * hand[kind] for kind in "RBGSNLP"):
            yield f"P{sign}{pieces}"


def _cell(board: Board, square: Square) -> str:
    if board.is_square_empty(square):
        return " * "
    piece = board.piece_on(square)
    return _SIGNS[piece.color.value] + _PIECES[piece.piece_type.to_usi()]


def _last_word(record: GameRecord) -> str:
    """ILLEGAL_ACTION names the loser. Every other word speaks of the side to move."""
    reason = record.reason
    if record.winner is None:
        return _DRAWS.get(reason, "%JISHOGI")
    by_name = f"%{_SIGNS[record.winner.other]}ILLEGAL_ACTION"
    if record.winner is record.mover(len(record.moves)):
        return "%KACHI" if reason is Reason.DECLARATION else by_name
    if reason is Reason.TIME:
        return "%TIME_UP"
    if reason is Reason.ILLEGAL_MOVE:
        return "%ILLEGAL_MOVE"
    return by_name if reason in FORFEITS or reason is Reason.PERPETUAL_CHECK else "%TORYO"

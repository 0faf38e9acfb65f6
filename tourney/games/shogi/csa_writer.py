"""Writes a shogi game as CSA, version 3.0."""

from collections.abc import Iterator

from rsshogi.core import Board
from rsshogi.types import Color, Square

from tourney.games.record import GameRecord, MoveInfo
from tourney.games.rules import Reason, Side
from tourney.games.shogi.csa_reader import HEADER_COMMA
from tourney.games.shogi.writing import (
    FOULS,
    continuation,
    mate_comment,
    sentes_score,
    time_limits,
)
from tourney.text.safe import distinct_line, one_line

_MATE = 30_000  # the score that ShogiHome writes for any mate
_SIGNS = "+-"
_PIECES = {
    **{"P": "FU", "L": "KY", "N": "KE", "S": "GI", "G": "KI", "B": "KA", "R": "HI", "K": "OU"},
    **{"+P": "TO", "+L": "NY", "+N": "NK", "+S": "NG", "+B": "UM", "+R": "RY"},
}
_DRAWS = {
    Reason.SENNICHITE: "%SENNICHITE",
    Reason.DECLARATION: "%HIKIWAKE",
    Reason.MAX_PLIES: "%MAX_MOVES",
}


def write_csa(record: GameRecord, event: str) -> str:
    board = Board(record.start)
    lines = [*_headers(record, event), *_position(board), _SIGNS[board.turn.value]]
    for ply, (move, info) in enumerate(record.moves_with_info()):
        lines.append(str(board.push_usi(move).to_csa()))
        lines.append(f"T{info.millis / 1000 if info else 0:.10g}")
        if info:
            lines += _search(board, move, info, record.mover(ply))
    # Readers keep a comment only if it has the star.
    lines += [f"'*{record.ending_comment()}", _last_word(record)]
    return "\n".join(lines) + "\n"


def _headers(record: GameRecord, event: str) -> Iterator[str]:
    yield "V3.0"
    yield f"N+{_text(record.first)}"
    yield f"N-{_text(record.second)}"
    yield f"$EVENT:{_text(event)}"
    yield f"$START_TIME:{record.started:%Y/%m/%d %H:%M:%S}"
    yield f"$END_TIME:{record.ended:%Y/%m/%d %H:%M:%S}"
    limits = time_limits(record)
    for sign, limit in zip([""] if limits[0] == limits[1] else _SIGNS, limits, strict=False):
        if limit:
            yield f"$TIME{sign}:{limit}"
    yield f"'game: {one_line(record.id)}"


def _text(value: str) -> str:
    """Escapes a comma that would begin another statement."""
    return HEADER_COMMA.sub(r"\\x2c", distinct_line(value))


def _search(board: Board, move: str, info: MoveInfo, mover: Side) -> Iterator[str]:
    """The comments after a move: sente's score, the PV and the nodes, and for a mate its length."""
    if info.score is None:
        return
    score = sentes_score(info.score, mover)
    if info.mate is not None:
        score = _MATE if score > 0 else -_MATE
    line = continuation(board.to_sfen(), move, info)
    pv = [str(before.move32_from_move(reply).to_csa()) for before, reply in line]
    yield " ".join(["'**", str(score), *pv, *([f"#{info.nodes}"] if info.nodes else [])])
    if info.mate is not None:
        yield f"'*{mate_comment(info, mover)}"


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
        pieces = "".join(f"00{_PIECES[kind]}" * hand[kind] for kind in "RBGSNLP")
        if pieces:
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
    if record.winner is record.mover(len(record.moves)):
        foul = f"%{_SIGNS[record.winner.other]}ILLEGAL_ACTION"
        return "%KACHI" if reason is Reason.DECLARATION else foul
    if reason is Reason.TIME:
        return "%TIME_UP"
    return "%ILLEGAL_MOVE" if reason in FOULS else "%TORYO"

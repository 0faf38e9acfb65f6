"""Writes a shogi game as KIF: the position and moves by rsshogi, the ending here."""

from collections.abc import Iterator
from dataclasses import replace

from rsshogi.core import Board
from rsshogi.initial_positions import SFEN_TO_HANDICAP
from rsshogi.record import MoveEntry, Record

from tourney.games.record import GameRecord, MoveInfo
from tourney.games.rules import Reason, Side
from tourney.games.shogi.writing import (
    FOULS,
    continuation,
    mate_comment,
    sentes_score,
    time_limits,
)
from tourney.text.safe import distinct_line, one_line

_WINS_ON_MOVE = FOULS | {Reason.DECLARATION}


def write_kif(record: GameRecord, event: str) -> str:
    record = with_loser_to_move(record)
    start = record.start.rpartition(" ")[0] + " 1"  # KIF names a start only at move 1
    is_handicap = SFEN_TO_HANDICAP.get(start, "平手") != "平手"
    sides = ("下手", "上手") if is_handicap else ("先手", "後手")
    word = _last_word(record)
    verdict = word if record.winner is None else f"{sides[record.winner]}の勝ち"
    plies = len(record.moves)
    lines = [
        f"棋戦：{one_line(event)}",
        f"開始日時：{record.started:%Y/%m/%d %H:%M:%S}",
        f"終了日時：{record.ended:%Y/%m/%d %H:%M:%S}",
        *_time_headers(record),
        f"備考：{one_line(record.id)}",
        f"{sides[0]}：{distinct_line(record.first)}",
        f"{sides[1]}：{distinct_line(record.second)}",
        Record(start, list(_entries(record))).to_kif().rstrip("\n"),
        f"{plies + 1:>4} {word}",
        f"*{record.ending_comment()}",
        f"まで{plies}手で{verdict}",
    ]
    return "\n".join(lines) + "\n"


def with_loser_to_move(record: GameRecord) -> GameRecord:
    """KIF has a word for a win by the side to move only for a foul or a declaration.

    In any other game where the loser moved last, that move goes into the closing comment.
    """
    winner_is_to_move = record.winner is record.mover(len(record.moves))
    if not winner_is_to_move or record.reason in _WINS_ON_MOVE or not record.moves:
        return record
    detail = ", ".join(filter(None, [f"after the loser's move {record.moves[-1]}", record.detail]))
    return replace(
        record, moves=record.moves[:-1], move_infos=record.move_infos[:-1], detail=detail
    )


def _time_headers(record: GameRecord) -> Iterator[str]:
    """KIF has no form for these. ShogiHome uses CSA's."""
    limits = [a or b for a, b in zip(time_limits(record), record.time_controls, strict=True)]
    sides = [""] if limits[0] == limits[1] else ["先手", "後手"]
    for side, limit in zip(sides, limits, strict=False):
        if limit != "-":
            yield f"{side}持ち時間：{limit}"


def _entries(record: GameRecord) -> Iterator[MoveEntry]:
    board = Board(record.start)
    for ply, (move, info) in enumerate(record.moves_with_info()):
        board.push_usi(move)
        comment = "\n".join(_search(board, move, info, record.mover(ply))) if info else "book"
        yield MoveEntry(move, time_ms=info.millis if info else 0, comment=comment or None)


def _search(board: Board, move: str, info: MoveInfo, mover: Side) -> Iterator[str]:
    """In the form in which ShogiHome keeps a player's own search."""
    if info.mate is not None:
        yield mate_comment(info, mover)
    elif info.score is not None:
        yield f"*評価値={sentes_score(info.score, mover)}"
    line = continuation(board.to_sfen(), move, info)
    pv = "".join(reply.to_ki2(before) or "" for before, reply in line)
    if pv:
        yield f"*読み筋={pv}"
    if info.depth is not None:
        yield f"*深さ={info.depth}"
    if info.nodes is not None:
        yield f"*ノード数={info.nodes}"


def _last_word(record: GameRecord) -> str:
    """Each of KIF's words speaks of the side to move, so the choice depends on who that is."""
    reason = record.reason
    if record.winner is None:
        return "千日手" if reason is Reason.SENNICHITE else "持将棋"
    if record.winner is record.mover(len(record.moves)):
        if reason is Reason.DECLARATION:
            return "入玉勝ち"
        return "反則勝ち" if reason in FOULS else "不戦勝"
    if reason is Reason.TIME:
        return "切れ負け"
    if reason is Reason.NO_LEGAL_MOVE:
        return "詰み"
    return "反則負け" if reason in FOULS else "投了"

"""Writes a shogi game as KIF: the position and moves by rsshogi, the ending here."""

from rsshogi.initial_positions import SFEN_TO_HANDICAP
from rsshogi.record import MoveEntry, Record

from tourney.games.ending_comment import write_ending_comment
from tourney.games.record import GameRecord, MoveInfo
from tourney.games.rules import FORFEITS, Reason, Side
from tourney.text.safe import one_line

_FOULS = FORFEITS | {Reason.PERPETUAL_CHECK}


def write_kif(record: GameRecord, event: str) -> str:
    """To be saved as UTF-8, which the first line declares."""
    start = record.start.rpartition(" ")[0] + " 1"  # KIF names a start only at move 1
    is_handicap = SFEN_TO_HANDICAP.get(start, "平手") != "平手"
    sides = ("下手", "上手") if is_handicap else ("先手", "後手")
    entries = [
        MoveEntry(
            move,
            time_ms=info.millis if info else 0,
            comment=_comment(info, record.mover(ply)),
        )
        for ply, (move, info) in enumerate(record.moves_with_info())
    ]
    word = _last_word(record)
    verdict = word if record.winner is None else f"{sides[record.winner]}の勝ち"
    plies = len(record.moves)
    lines = [
        "#KIF version=2.0 encoding=UTF-8",
        f"棋戦：{one_line(event)}",
        f"終了日時：{record.ended:%Y/%m/%d %H:%M:%S}",
        f"備考：{one_line(record.id)}",
        f"{sides[0]}：{one_line(record.first)}",
        f"{sides[1]}：{one_line(record.second)}",
        Record(start, entries).to_kif().rstrip("\n"),
        f"{plies + 1:>4} {word}",
        f"*{write_ending_comment(record)}",
        f"まで{plies}手で{verdict}",
    ]
    return "\n".join(lines) + "\n"


def _comment(info: MoveInfo | None, mover: Side) -> str | None:
    """In the form from which shogi GUIs draw their graphs, where scores are sente's."""
    if info is None:
        return "book"
    lines = []
    if info.score is not None:
        lines.append(f"#評価値={-info.score if mover else info.score}")
    if info.depth is not None:
        lines.append(f"#深さ={info.depth}")
    return "\n".join(lines) or None


def _last_word(record: GameRecord) -> str:
    """Each of KIF's words speaks of the side to move, so the choice depends on who that is."""
    reason = record.reason
    if record.winner is None:
        return "千日手" if reason is Reason.SENNICHITE else "持将棋"
    if record.winner is record.mover(len(record.moves)):
        if reason is Reason.DECLARATION:
            return "入玉勝ち"
        return "反則勝ち" if reason in _FOULS else "不戦勝"
    if reason is Reason.TIME:
        return "切れ負け"
    if reason is Reason.NO_LEGAL_MOVE:
        return "詰み"
    return "反則負け" if reason in _FOULS else "投了"

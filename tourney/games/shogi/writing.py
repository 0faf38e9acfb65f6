"""What the CSA and KIF writers share."""

from collections.abc import Iterator

from rsshogi.core import Board, Move

from tourney.games.record import GameRecord, MoveInfo
from tourney.games.rules import FORFEITS, Reason, Side
from tourney.games.shogi.referee import legal_move

FOULS = FORFEITS | {Reason.PERPETUAL_CHECK}


def time_limits(record: GameRecord) -> list[str | None]:
    """Each side's, as CSA's `main time+byoyomi+increment` in seconds, if it can be written so."""
    limits: list[str | None] = []
    for control, per_move in zip(record.time_controls, record.seconds_per_move, strict=True):
        main, _, increment = ("0" if control.endswith("/move") else control).partition("+")
        fits = main != "-" and "/" not in main
        limits.append(f"{main}+{per_move:.10g}+{increment or 0}" if fits else None)
    return limits


def sentes_score(score: int, mover: Side) -> int:
    return -score if mover is Side.SECOND else score


def mate_comment(info: MoveInfo, mover: Side) -> str:
    """As ShogiHome writes a player's mate score."""
    winner = "先手" if sentes_score(info.score or 0, mover) > 0 else "後手"
    return f"*詰み={winner}勝ち" + (f":{info.mate}手" if info.mate else "")


def continuation(sfen: str, move: str, info: MoveInfo) -> Iterator[tuple[Board, Move]]:
    """The PV after `move`, which led to `sfen`, as far as it is legal.

    Each of its moves comes with the board before it.
    """
    if len(info.pv) < 2 or info.pv[0] != move:
        return
    board = Board(sfen)
    for text in info.pv[1:]:
        parsed = legal_move(board, text)
        if parsed is None:
            return
        yield board, parsed
        board.apply_move(parsed)

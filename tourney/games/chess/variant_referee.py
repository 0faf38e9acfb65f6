"""The rules of the chess variants. Every verdict is python-chess's own."""

import re

import chess

from tourney.games.chess.referee import ChessReferee, position_faults
from tourney.games.chess.variants import new_board
from tourney.games.rules import Ending, Reason, Rules

_UCI = re.compile(r"([a-h][1-8])(?!\1)[a-h][1-8][qrbnk]?|[pnbrq]@[a-h][1-8]")
_REASONS = {
    chess.Termination.CHECKMATE: Reason.CHECKMATE,
    chess.Termination.STALEMATE: Reason.STALEMATE,
    chess.Termination.INSUFFICIENT_MATERIAL: Reason.INSUFFICIENT_MATERIAL,
    chess.Termination.SEVENTYFIVE_MOVES: Reason.FIFTY_MOVES,
    chess.Termination.FIVEFOLD_REPETITION: Reason.REPETITION,
}
_SCORES = {chess.WHITE: 1.0, None: 0.5, chess.BLACK: 0.0}


class VariantReferee(ChessReferee):
    """Replaces each method whose shortcuts assume the standard rules."""

    def __init__(self, rules: Rules, start: str) -> None:
        self.board = new_board(rules, start)
        if faults := position_faults(self.board):
            raise ValueError(f"not a legal position of {rules.variant} ({faults})")

    def play(self, move: str) -> str | None:
        board = self.board
        if not _UCI.fullmatch(move := move.lower()):
            return None
        try:
            parsed = board.parse_uci(move)
        except ValueError:
            return None
        if len(move) == 5 and board.piece_type_at(parsed.from_square) != chess.PAWN:
            return None  # parse_uci reads e1g1q as castling
        board.push(parsed)
        return parsed.uci()

    def ending(self) -> Ending | None:
        board = self.board
        if outcome := board.outcome():
            reason = _REASONS.get(outcome.termination, Reason.VARIANT_END)
            return Ending(_SCORES[outcome.winner], reason)
        if board.is_fifty_moves():
            return Ending.draw(Reason.FIFTY_MOVES)
        return Ending.draw(Reason.REPETITION) if board.is_repetition(3) else None

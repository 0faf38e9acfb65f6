"""The rules of chess, by python-chess.

`play` and `ending` run on every ply, so each expensive question has a cheap sufficient test in
front of it. A shortcut may only ever prove the common answer (the move is legal, the game goes
on); every other verdict is the library's.
"""

import re
from functools import cache

import chess

from tourney.games.rules import Ending, Reason, Rules, Side

_UCI = re.compile(r"([a-h][1-8])(?!\1)[a-h][1-8][qrbnQRBN]?")
_SIDES = (Side.SECOND, Side.FIRST)  # by chess.Color
_STRAIGHTS = [chess.BB_RANK_ATTACKS[s][0] | chess.BB_FILE_ATTACKS[s][0] for s in chess.SQUARES]
_DIAGONALS = [chess.BB_DIAG_ATTACKS[s][0] for s in chess.SQUARES]


class ChessReferee:
    def __init__(self, rules: Rules, start: str) -> None:
        self.board = _legal_board(start, rules.chess960)
        self._occupancies: dict[chess.Bitboard, int] = {}  # since the last capture or pawn move
        self._may_repeat = False
        self._free = chess.BB_EMPTY  # the mover's men that cannot expose their king by moving
        self._survey()

    @property
    def turn(self) -> Side:
        return _SIDES[self.board.turn]

    def play(self, move: str) -> str | None:
        try:
            parsed, text = _parse(move)
            if not self._is_plainly_legal(parsed):
                # parse_uci reads e1g1q as castling.
                if parsed.promotion and self.board.piece_type_at(parsed.from_square) != chess.PAWN:
                    return None
                parsed = self.board.parse_uci(text)
                text = parsed.uci()
        except ValueError:
            return None
        self.board.push(parsed)
        self._survey()
        return text

    def ending(self) -> Ending | None:
        board = self.board
        if not self._can_plainly_move() and not any(board.generate_legal_moves()):
            if board.is_check():
                return Ending.loss(self.turn, Reason.CHECKMATE)
            return Ending.draw(Reason.STALEMATE)
        if not (board.pawns or board.rooks or board.queens) and board.is_insufficient_material():
            return Ending.draw(Reason.INSUFFICIENT_MATERIAL)
        if board.halfmove_clock >= 100:
            return Ending.draw(Reason.FIFTY_MOVES)
        if self._may_repeat and board.is_repetition(3):
            return Ending.draw(Reason.REPETITION)
        return None

    def claim(self, word: str) -> Ending | None:
        return None

    def flag(self) -> Ending:
        if self.board.has_insufficient_material(not self.board.turn):
            return Ending.draw(Reason.TIME)
        return Ending.loss(self.turn, Reason.TIME)

    def position(self) -> str:
        return self.board.fen(shredder=self.board.chess960)

    def _survey(self) -> None:
        """Notes what the shortcuts need to know about a new position."""
        board = self.board
        if board.halfmove_clock:
            seen = self._occupancies[board.occupied] = self._occupancies.get(board.occupied, 0) + 1
            self._may_repeat = seen >= 3
        else:
            self._occupancies = {board.occupied: 1}
            self._may_repeat = False

        turn = board.turn
        ours = board.occupied_co[turn]
        theirs = board.occupied ^ ours
        king = (ours & board.kings).bit_length() - 1
        lines = chess.BB_EMPTY  # where a pinned man could stand
        if _STRAIGHTS[king] & theirs & (board.rooks | board.queens):
            lines = _STRAIGHTS[king]
        if _DIAGONALS[king] & theirs & (board.bishops | board.queens):
            lines |= _DIAGONALS[king]
        if lines:
            checkers = board.attackers_mask(not turn, king)
        else:
            checkers = theirs & (
                chess.BB_KNIGHT_ATTACKS[king] & board.knights
                | chess.BB_PAWN_ATTACKS[turn][king] & board.pawns
            )
        self._free = chess.BB_EMPTY if checkers else ours & ~(lines | board.kings)

    def _is_plainly_legal(self, move: chess.Move) -> bool:
        if move.promotion:
            return False
        board = self.board
        origin, target = 1 << move.from_square, 1 << move.to_square
        ours = board.occupied_co[board.turn]
        if target & ours:
            return False
        if not origin & self._free:
            return bool(
                origin & ours & board.kings
                and target & chess.BB_KING_ATTACKS[move.from_square]
                and not board.attackers_mask(
                    not board.turn, move.to_square, board.occupied ^ origin
                )
            )
        if origin & board.pawns:
            if target & chess.BB_BACKRANKS:
                return False
            if not target & board.occupied:
                return target == (origin << 8 if board.turn else origin >> 8)
        return bool(target & board.attacks_mask(move.from_square))

    def _can_plainly_move(self) -> bool:
        board = self.board
        pawns = self._free & board.pawns
        if (pawns << 8 if board.turn else pawns >> 8) & ~board.occupied:
            return True
        pieces = self._free ^ pawns
        return bool(
            pieces and board.attacks_mask(pieces.bit_length() - 1) & ~board.occupied_co[board.turn]
        )


@cache  # bounded, because only well-formed moves return
def _parse(text: str) -> tuple[chess.Move, str]:
    if not _UCI.fullmatch(text):
        raise ValueError(text)
    return chess.Move.from_uci(text.lower()), text.lower()


def _legal_board(fen: str, chess960: bool) -> chess.Board:
    board = chess.Board(fen, chess960=chess960)
    if "~" in fen:
        raise ValueError("'~' marks a promoted piece in crazyhouse, not in chess")
    if status := board.status():
        faults = ", ".join(str(fault.name).lower().replace("_", " ") for fault in status)
        if not chess960 and chess.Board(fen, chess960=True).is_valid():
            faults += "; if this is Chess960, set chess960 = true"
        raise ValueError(f"not a legal position ({faults})")
    return board

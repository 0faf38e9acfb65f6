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
_between = cache(chess.between)


class ChessReferee:
    def __init__(self, rules: Rules, start: str) -> None:
        self.board = _legal_board(start, rules.chess960)
        self._occupancies = {self.board.occupied: 1}  # since the last capture or pawn move
        self._free = self._free_men()

    @property
    def turn(self) -> Side:
        return _SIDES[self.board.turn]

    def play(self, move: str) -> str | None:
        board = self.board
        try:
            parsed, text = _parse(move)
            if not self._is_plainly_legal(parsed):
                # parse_uci reads e1g1q as castling.
                if parsed.promotion and board.piece_type_at(parsed.from_square) != chess.PAWN:
                    return None
                parsed = board.parse_uci(text)
                text = parsed.uci()
        except ValueError:
            return None
        board.push(parsed)
        if not board.halfmove_clock:
            self._occupancies.clear()
        self._occupancies[board.occupied] = self._occupancies.get(board.occupied, 0) + 1
        self._free = self._free_men()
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
        if self._occupancies[board.occupied] >= 3 and board.is_repetition(3):
            return Ending.draw(Reason.REPETITION)
        return None

    def claim(self, word: str) -> Ending | None:
        # Every ending that chess lets a player claim has already ended the game.
        reasons = {"resign": Reason.RESIGNATION, "win": Reason.FALSE_DECLARATION}
        return Ending.loss(self.turn, reasons[word]) if word in reasons else None

    def flag(self) -> Ending:
        if self.board.has_insufficient_material(not self.board.turn):
            return Ending.draw(Reason.TIME)
        return Ending.loss(self.turn, Reason.TIME)

    def position(self) -> str:
        return self.board.fen(shredder=self.board.chess960)

    def _is_plainly_legal(self, move: chess.Move) -> bool:
        """Leaves castling, en passant and promotion to the library."""
        board = self.board
        origin, target = 1 << move.from_square, 1 << move.to_square
        ours = board.occupied_co[board.turn]
        if not origin & ours or target & ours or move.promotion:
            return False
        if not origin & board.pawns:
            reach = board.attacks_mask(move.from_square)
        else:
            empty = ~board.occupied
            if board.turn:
                reach = origin << 8 & empty
                reach |= (reach & chess.BB_RANK_3) << 8 & empty
            else:
                reach = origin >> 8 & empty
                reach |= (reach & chess.BB_RANK_6) >> 8 & empty
            reach |= chess.BB_PAWN_ATTACKS[board.turn][move.from_square] & board.occupied
            reach &= ~chess.BB_BACKRANKS
        return bool(target & reach and (origin & self._free or self._is_safe(origin, target)))

    def _can_plainly_move(self) -> bool:
        """Tries the free pawns, one free piece, and then the king's steps."""
        board = self.board
        pawns = self._free & board.pawns
        steps = pawns << 8 if board.turn else pawns >> 8
        if steps & board.occupied != steps:
            return True
        ours = board.occupied_co[board.turn]
        pieces = self._free ^ pawns
        if pieces and board.attacks_mask(pieces.bit_length() - 1) & ~ours:
            return True
        king = ours & board.kings
        steps = chess.BB_KING_ATTACKS[king.bit_length() - 1] & ~ours
        while step := steps & -steps:
            if self._is_safe(king, step):
                return True
            steps ^= step
        return False

    def _free_men(self) -> chess.Bitboard:
        """The mover's men that may go anywhere they reach: none in check, and never the king."""
        board = self.board
        ours, theirs = board.occupied_co[board.turn], board.occupied_co[not board.turn]
        king_mask = ours & board.kings
        king = king_mask.bit_length() - 1
        if theirs & (
            chess.BB_KNIGHT_ATTACKS[king] & board.knights
            | chess.BB_PAWN_ATTACKS[board.turn][king] & board.pawns
        ):
            return chess.BB_EMPTY
        free = ours ^ king_mask
        sliders = theirs & (
            _STRAIGHTS[king] & (board.rooks | board.queens)
            | _DIAGONALS[king] & (board.bishops | board.queens)
        )
        while sliders:
            slider = sliders.bit_length() - 1
            shield = _between(king, slider) & board.occupied
            if not shield:
                return chess.BB_EMPTY
            free &= ~shield
            sliders ^= 1 << slider
        return free

    def _is_safe(self, origin: chess.Bitboard, target: chess.Bitboard) -> bool:
        """Whether the mover's king is out of check once a man has gone from origin to target."""
        board = self.board
        king = target if origin & board.kings else board.kings & board.occupied_co[board.turn]
        occupied = board.occupied ^ origin | target
        return not board.attackers_mask(not board.turn, king.bit_length() - 1, occupied) & ~target


@cache  # bounded, because only well-formed moves return
def _parse(text: str) -> tuple[chess.Move, str]:
    if not _UCI.fullmatch(text):
        raise ValueError(text)
    return chess.Move.from_uci(text.lower()), text.lower()


def position_faults(board: chess.Board) -> str:
    return ", ".join(str(fault.name).lower().replace("_", " ") for fault in board.status())


def _legal_board(fen: str, chess960: bool) -> chess.Board:
    board = chess.Board(fen, chess960=chess960)
    if "~" in fen:
        raise ValueError("'~' marks a promoted piece in crazyhouse, not in chess")
    if faults := position_faults(board):
        if not chess960 and chess.Board(fen, chess960=True).is_valid():
            faults += "; if this is Chess960, set chess960 = true"
        raise ValueError(f"not a legal position ({faults})")
    return board

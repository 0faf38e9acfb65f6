"""Chess opening lines. A book's entry is `FEN`, `FEN moves SAN...` or `startpos moves SAN...`."""

import re
from collections.abc import Iterable

import chess

from tourney.games.chess.referee import ChessReferee, VariantReferee
from tourney.games.chess.variants import board_class
from tourney.games.rules import Rules

_VALUES = (0, 1, 3, 3, 5, 9, 100)  # by chess.PieceType
_FEN = re.compile(r"(?:[^/ ]*/){7}[^/ ]*(?: [^ ]*){3}(?:(?: [^ ]*){2})?")
# Pockets may stand as a ninth rank, and counts of checks are one more field.
_VARIANT_FEN = re.compile(r"(?:[^/ ]*/){7,8}[^/ ]*(?: [^ ]*){3,6}")


class ChessOpeningBuilder(ChessReferee):
    def __init__(self, rules: Rules, start: str) -> None:
        super().__init__(rules, start)
        self.moves: list[str] = []
        self._first = self.board.copy()

    @property
    def start(self) -> str:
        return self._first.fen(shredder=self.board.chess960, en_passant="fen")

    def add(self, move: chess.Move) -> None:
        text = self.play(move.uci())
        if text is None:
            raise ValueError(f"{move} is not legal")
        self.moves.append(text)

    def identity(self) -> str:
        return self.board.epd(shredder=True)

    def material_lead(self) -> int:
        return _lead(self.board)

    def material_won(self) -> int:
        return _lead(self.board) - _lead(self._first)

    def quiet_moves(self) -> list[chess.Move]:
        board = self.board
        # A king that wanders off its castling rights makes a lopsided opening.
        may_castle = board.has_castling_rights(board.turn)
        origins = chess.BB_ALL & ~board.kings if may_castle else chess.BB_ALL
        moves = board.generate_legal_moves(origins, chess.BB_ALL & ~board.occupied)
        if board.ep_square is not None:
            moves = (move for move in moves if not board.is_en_passant(move))
        return _ordered(move for move in moves if not move.promotion)

    def winning_captures(self) -> list[chess.Move]:
        board = self.board
        loose = sum(1 << square for square in self._loose(not board.turn))
        if not loose:
            return []
        captures = _ordered(board.generate_legal_moves(to_mask=loose))
        cheapest = min((self._value(move.from_square) for move in captures), default=0)
        return [move for move in captures if self._value(move.from_square) == cheapest]

    def legal_moves(self) -> list[chess.Move]:
        return _ordered(self.board.legal_moves)

    def is_calm_after(self, move: chess.Move) -> bool:
        board = self.board
        board.push(move)
        calm = not self._loose(not board.turn) and not self._loose(board.turn)
        board.pop()
        return calm

    def has_mate_in_one(self) -> bool:
        """In a variant, whether one move ends the game by any of its rules."""
        board = self.board
        for move in list(board.generate_legal_moves(to_mask=self._mating_squares())):
            board.push(move)
            over = board.is_checkmate() or board.is_variant_end()
            board.pop()
            if over:
                return True
        return False

    def _mating_squares(self) -> chess.Bitboard:
        """Those to which a move could give check."""
        board = self.board
        king = (board.kings & board.occupied_co[not board.turn]).bit_length() - 1
        in_sight = (
            chess.BB_DIAG_ATTACKS[king][chess.BB_DIAG_MASKS[king] & board.occupied]
            | chess.BB_RANK_ATTACKS[king][chess.BB_RANK_MASKS[king] & board.occupied]
            | chess.BB_FILE_ATTACKS[king][chess.BB_FILE_MASKS[king] & board.occupied]
        )
        may_uncover = in_sight & board.occupied_co[board.turn]
        return chess.BB_ALL if may_uncover else in_sight | chess.BB_KNIGHT_ATTACKS[king]

    def _value(self, square: chess.Square) -> int:
        return _VALUES[self.board.piece_type_at(square) or 0]

    def _loose(self, color: chess.Color) -> list[chess.Square]:
        """The men of `color` that can be taken at a profit, and its king if in check."""
        board = self.board
        theirs = board.occupied_co[not color]
        pawns = theirs & board.pawns
        ahead = pawns >> 8 if color else pawns << 8
        attacked = (ahead & ~chess.BB_FILE_A) >> 1 | (ahead & ~chess.BB_FILE_H) << 1
        for square in chess.scan_reversed(theirs ^ pawns):
            attacked |= board.attacks_mask(square)
        return [
            square
            for square in chess.scan_reversed(attacked & board.occupied_co[color])
            if not board.is_attacked_by(color, square)
            or min(map(self._value, board.attackers(not color, square))) < self._value(square)
        ]


class VariantOpeningBuilder(ChessOpeningBuilder, VariantReferee):
    def _mating_squares(self) -> chess.Bitboard:
        return chess.BB_ALL


def read_entry(rules: Rules, entry: str) -> ChessOpeningBuilder:
    position, _, moves = entry.partition(" moves ")
    if position == "startpos":
        position = board_class(rules)().fen() if rules.variant else chess.STARTING_FEN
    elif not (_VARIANT_FEN if rules.variant else _FEN).fullmatch(position):
        raise ValueError("not a FEN or EPD position")
    line = (VariantOpeningBuilder if rules.variant else ChessOpeningBuilder)(rules, position)
    for text in moves.split():
        if line.ending():
            break
        try:
            line.add(line.board.parse_san(text))
        except ValueError:
            number = f"{line.board.fullmove_number}{'.' if line.board.turn else '...'}"
            raise ValueError(f"{number}{text} is not a legal move") from None
    return line


def chess960_start(number: int) -> str:
    return chess.Board.from_chess960_pos(number).shredder_fen()


def _lead(board: chess.Board) -> int:
    men = [man for man in board.piece_map().values() if man.piece_type != chess.KING]
    return sum(_VALUES[man.piece_type] * (1 if man.color else -1) for man in men)


def _ordered(moves: Iterable[chess.Move]) -> list[chess.Move]:
    return sorted(moves, key=lambda m: (m.from_square, m.to_square, m.promotion or m.drop or 0))

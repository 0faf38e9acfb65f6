"""Shogi opening lines. A book's entry is `SFEN` or `startpos`, then perhaps `moves USI...`."""

import re
from collections.abc import Iterable, Iterator

from rsshogi.core import Move
from rsshogi.types import Bitboard, Color, Square

from tourney.games.rules import Rules
from tourney.games.shogi.referee import START, ShogiReferee

_VALUES = {"P": 1, "L": 3, "N": 4, "S": 5, "G": 6, "B": 8, "R": 10, "K": 100}


class ShogiOpeningBuilder(ShogiReferee):
    def __init__(self, rules: Rules, start: str) -> None:
        super().__init__(rules, start)
        self.start = f"{self.identity()} {max(self.board.game_ply, 1)}"
        self.moves: list[str] = []

    def add(self, move: str) -> None:
        if self.play(move) is None:
            raise ValueError(f"move {len(self.moves) + 1}, {move}, is not legal")
        self.moves.append(move)

    def identity(self) -> str:
        return self.position().rpartition(" ")[0]

    def material_lead(self) -> int:
        return _lead(self.position())

    def material_won(self) -> int:
        return _lead(self.position()) - _lead(self.start)

    def quiet_moves(self) -> list[str]:
        is_empty = self.board.is_square_empty
        moves = self.board.legal_moves()
        return _ordered(move for move in moves if is_empty(move.to_sq) and not move.is_promotion())

    def winning_captures(self) -> list[str]:
        loose = self._loose(self.board.turn.flip())
        captures = [move for move in self.board.legal_moves() if move.to_sq in loose]
        cheapest = min((self._value(move.from_sq) for move in captures), default=0)
        return _ordered(move for move in captures if self._value(move.from_sq) == cheapest)

    def legal_moves(self) -> list[str]:
        return _ordered(self.board.legal_moves())

    def is_calm_after(self, move: str) -> bool:
        self.board.push_usi(move)
        calm = not self._loose(Color.BLACK) and not self._loose(Color.WHITE)
        self.board.pop()
        return calm

    def has_mate_in_one(self) -> bool:
        for move in self.board.legal_moves():
            self.board.push_move(move)
            mate = self.board.is_mated()
            self.board.pop()
            if mate:
                return True
        return False

    def _value(self, square: Square) -> int:
        return _VALUES[self.board.piece_on(square).base_piece_type().to_usi()]

    def _loose(self, color: Color) -> list[Square]:
        """The pieces of `color` that can be taken at a profit, and its king if in check."""
        board, other = self.board, color.flip()
        loose = []
        for square in _squares(board.pieces_by_color(color)):
            if board.is_attacked_by(square, other):
                attackers = _squares(board.attackers_to_color_current(other, square))
                cheapest = min(map(self._value, attackers))
                if cheapest < self._value(square) or not board.is_attacked_by(square, color):
                    loose.append(square)
        return loose


def read_entry(rules: Rules, entry: str) -> ShogiOpeningBuilder:
    position, _, moves = entry.partition(" moves ")
    if position == "startpos":
        position = START
    elif position.count("/") != 8 or position.count(" ") not in (2, 3):
        raise ValueError("not an SFEN position or a USI line")
    line = ShogiOpeningBuilder(rules, position)
    for move in moves.split():
        if line.ending():
            break
        line.add(move)
    return line


def _lead(sfen: str) -> int:
    """Sente's, on the board and in hand. A captured piece changes sides, so it counts twice."""
    board, _, hands = sfen.split()[:3]
    pieces = re.sub(r"[^A-JL-Za-jl-z]", "", board)
    for number, piece in re.findall(r"(\d*)([A-Za-z])", hands):
        pieces += piece * int(number or 1)
    return sum(_VALUES[piece.upper()] * (1 if piece.isupper() else -1) for piece in pieces)


def _squares(bitboard: Bitboard) -> Iterator[Square]:
    while (square := bitboard.pop_lsb()) is not None:
        yield square


def _ordered(moves: Iterable[Move]) -> list[str]:
    return sorted(move.to_usi() for move in moves)

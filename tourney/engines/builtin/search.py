"""The built-in engine's play: alpha-beta on material, spoilt by random moves below full skill.

It is deterministic at a fixed depth or node count. Logs know it by a fixed fingerprint, so its
moves must never change.
"""

import random
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

MATE = 30_000
_MAX_DEPTH = 32


class Board(Protocol):
    def moves(self) -> list[Any]: ...
    def gainful_moves(self) -> Iterable[Any]: ...
    def gain(self, move: Any) -> int: ...
    def push(self, move: Any) -> None: ...
    def pop(self) -> None: ...
    def stuck(self) -> int | None: ...
    def material(self) -> int: ...
    def text(self, move: Any) -> str: ...


class ChessBoard:
    _VALUES = (0, 100, 300, 320, 500, 900, 0)

    def __init__(self, fen: str | None, moves: Sequence[str], chess960: bool) -> None:
        import chess

        self._board = chess.Board(fen or chess.STARTING_FEN, chess960=chess960)
        for move in moves:
            self._board.push_uci(move)
        self.first_to_move = self._board.turn

    def moves(self) -> list[Any]:
        return list(self._board.generate_legal_moves())

    def gainful_moves(self) -> Iterable[Any]:
        return self._board.generate_legal_moves(
            to_mask=self._board.occupied_co[not self._board.turn]
        )

    def gain(self, move: Any) -> int:
        board = self._board
        taken = board.piece_type_at(move.to_square) if board.is_capture(move) else None
        advance = 5 * (board.piece_type_at(move.from_square) == 1)
        return self._VALUES[taken or 0] + self._VALUES[move.promotion or 0] + advance

    def push(self, move: Any) -> None:
        self._board.push(move)

    def pop(self) -> None:
        self._board.pop()

    def stuck(self) -> int | None:
        if any(self._board.generate_legal_moves()):
            return None
        return -MATE if self._board.is_check() else -self.material()

    def material(self) -> int:
        board = self._board
        pieces = board.piece_map().values()
        return sum(
            self._VALUES[p.piece_type] * (1 if p.color == board.turn else -1) for p in pieces
        )

    def text(self, move: Any) -> str:
        return self._board.uci(move)


class ShogiBoard:
    def __init__(self, sfen: str | None, moves: Sequence[str]) -> None:
        from rsshogi.core import Board

        self._values = {"P": 100, "L": 300, "N": 350, "S": 500, "G": 550, "B": 800, "R": 1000}
        self._board = Board(sfen)
        for move in moves:
            self._board.apply_usi(move)
        self.first_to_move = self._board.turn.is_black()

    def moves(self) -> list[Any]:
        return self._board.legal_moves()

    def gainful_moves(self) -> Iterable[Any]:
        return (move for move in self.moves() if not self._board.is_square_empty(move.to_sq))

    def gain(self, move: Any) -> int:
        return 2 * self._value(self._board.piece_on(move.to_sq)) + 100 * bool(move.is_promotion())

    def push(self, move: Any) -> None:
        self._board.push_move(move)

    def pop(self) -> None:
        self._board.pop()

    def stuck(self) -> int | None:
        return -MATE if self._board.is_mated() else None

    def material(self) -> int:
        board, turn = self._board, self._board.turn
        total = sum(self._value(p) * (1 if p.color == turn else -1) for _, p in board.iter_pieces())
        for sign, color in ((1, turn), (-1, turn.flip())):
            total += sign * sum(self._values[k] * n for k, n in board.hand_counts(color).items())
        return total

    def text(self, move: Any) -> str:
        return str(move.to_usi())

    def _value(self, piece: Any) -> int:
        return self._values.get(str(piece).upper().lstrip("+"), 0)


@dataclass(frozen=True)
class Budget:
    depth: int = _MAX_DEPTH
    nodes: float = float("inf")
    deadline: float = float("inf")


class _Spent(Exception):
    pass


class Search:
    def __init__(self, board: Board, budget: Budget, report: Callable[[str], None]) -> None:
        self._board, self._budget, self._report = board, budget, report
        self._nodes = 0

    def best_move(self, skill: int, seed: str) -> str | None:
        """`skill` is the percentage of moves that are searched for and not drawn by lot."""
        board, lot = self._board, random.Random(seed)
        moves = sorted(board.moves(), key=board.text)
        if not moves:
            return None
        lot.shuffle(moves)
        texts = {move: board.text(move) for move in moves}
        blunder = moves[0] if lot.random() * 100 >= skill else None
        moves.sort(key=board.gain, reverse=True)
        material, line = board.material(), "depth 0"
        try:
            for depth in range(1, min(self._budget.depth, _MAX_DEPTH) + 1):
                best, top = moves[0], -2 * MATE
                for move in moves:
                    value = self._after(move, depth, top, 2 * MATE)
                    if value > top:
                        best, top = move, value
                moves.insert(0, moves.pop(moves.index(best)))
                line = f"depth {depth} score cp {material + top}"
        except _Spent:
            pass
        self._report(f"info {line} nodes {self._nodes}")
        return texts[moves[0] if blunder is None else blunder]

    def _after(self, move: Any, depth: int, alpha: int, beta: int) -> int:
        """What the mover gains from here by this move, looking `depth` plies ahead."""
        self._nodes += 1
        if self._nodes > self._budget.nodes or time.perf_counter() > self._budget.deadline:
            raise _Spent
        board = self._board
        gain = board.gain(move)
        if depth == 1:
            return gain
        board.push(move)
        reply = board.stuck()
        if reply is None:
            # On the last ply only captures matter, and the side to move may decline them.
            reply = 0 if depth == 2 else -2 * MATE
            for answer in board.gainful_moves() if depth == 2 else board.moves():
                if reply >= gain - alpha:
                    break
                value = self._after(answer, depth - 1, max(reply, gain - beta), gain - alpha)
                reply = max(reply, value)
        board.pop()
        return gain - reply

"""The rules of shogi: moves and repetition by rsshogi, impasse here."""

import re
import threading
import weakref
from collections import Counter
from functools import lru_cache

from rsshogi.core import Board, Move
from rsshogi.initial_positions import HANDICAP_TO_SFEN
from rsshogi.types import Color, RepetitionState, Square

from tourney.games.rules import Ending, Reason, Rules, Side

START = "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1"

_USI = re.compile(r"[1-9][a-i][1-9][a-i]\+?|[PLNSGBR]\*[1-9][a-i]")
_SIDES = (Side.FIRST, Side.SECOND)
_COLORS = (Color.BLACK, Color.WHITE)
_ZONES = (range(3), range(6, 9))  # the ranks on which each side promotes
_TRY_SQUARES = (Square.from_usi("5a"), Square.from_usi("5i"))
_POINTS = {"K": 0, "R": 5, "B": 5, "G": 1, "S": 1, "N": 1, "L": 1, "P": 1}
_ALL_POINTS = 54
_LAST_START_PLY = 10_000  # rsshogi counts plies in 16 bits


class _SpentBoards(threading.local):
    """rsshogi's boards may be freed only by the thread that made them.

    Any thread may collect a referee, so its board waits here for its own thread's next referee.
    """

    def __init__(self) -> None:
        self.boards: list[Board] = []


_spent = _SpentBoards()


def _free(board: Board, makers_boards: list[Board]) -> None:
    if makers_boards is not _spent.boards:  # no board waits in vain, as a fork frees those that do
        makers_boards.append(board)


class ShogiReferee:
    def __init__(self, rules: Rules, start: str) -> None:
        _spent.boards.clear()
        self.board = _legal_board(start)
        weakref.finalize(self, _free, self.board, _spent.boards)
        self._impasse = rules.impasse

    @property
    def turn(self) -> Side:
        return _SIDES[self.board.turn.value]

    def play(self, move: str) -> str | None:
        parsed = legal_move(self.board, move)
        if parsed is None:
            return None
        self.board.apply_move(parsed)
        return move

    def ending(self) -> Ending | None:
        if self.board.is_mated():
            return Ending.loss(self.turn, Reason.NO_LEGAL_MOVE)
        if self._impasse == "try":
            mover = self.turn.other
            if self.board.king_square(_COLORS[mover]) == _TRY_SQUARES[mover]:
                return Ending.loss(self.turn, Reason.TRY)
        repetition = self.board.repetition_state()  # as the side to move sees it
        if repetition == RepetitionState.DRAW:
            return Ending.draw(Reason.SENNICHITE)
        if repetition == RepetitionState.LOSE:
            return Ending.loss(self.turn, Reason.PERPETUAL_CHECK)
        if repetition == RepetitionState.WIN:
            return Ending.loss(self.turn.other, Reason.PERPETUAL_CHECK)
        return None

    def claim(self, word: str) -> Ending | None:
        if word == "resign":
            return Ending.loss(self.turn, Reason.RESIGNATION)
        if word != "win":
            return None
        points = self._declared_points()
        if self._impasse == "27-point" and points >= (28 if self.turn is Side.FIRST else 27):
            return Ending.loss(self.turn.other, Reason.DECLARATION)
        if self._impasse == "24-point" and points >= 31:
            return Ending.loss(self.turn.other, Reason.DECLARATION)
        if self._impasse == "24-point" and points >= 24:
            return Ending.draw(Reason.DECLARATION)
        return Ending.loss(self.turn, Reason.FALSE_DECLARATION)

    def flag(self) -> Ending:
        return Ending.loss(self.turn, Reason.TIME)

    def position(self) -> str:
        return self.board.to_sfen()

    def _declared_points(self) -> int:
        """The mover's points, or 0 if the position does not allow a declaration at all."""
        board = self.board
        entered = Counter(
            piece.base_piece_type().to_usi()
            for square, piece in board.iter_pieces()
            if piece.color == board.turn and square.rank in _ZONES[self.turn]
        )
        if not entered["K"] or entered.total() < 11 or board.is_in_check():
            return 0
        entered.update(board.hand_counts(board.turn))
        return _points(entered) + (_handicap_points(board) if self.turn is Side.SECOND else 0)


def legal_move(board: Board, text: str) -> Move | None:
    if not _USI.fullmatch(text) or text[:2] == text[2:4]:
        return None
    move = Move.from_usi(text)
    return move if board.is_legal_move(move) else None


def _points(pieces: Counter[str]) -> int:
    return sum(_POINTS[kind] * count for kind, count in pieces.items())


def _census(board: Board) -> Counter[str]:
    """Every piece in play, which no move changes."""
    pieces = Counter(piece.base_piece_type().to_usi() for _, piece in board.iter_pieces())
    for color in _COLORS:
        pieces.update(board.hand_counts(color))
    return pieces


def _handicap_points(board: Board) -> int:
    """The pieces left out as a handicap count for gote, who gave them.

    Any other incomplete set is a composed position, and earns nothing.
    """
    pieces = _census(board)
    if any(pieces == _census(Board(sfen)) for sfen in HANDICAP_TO_SFEN.values()):
        return _ALL_POINTS - _points(pieces)
    return 0


@lru_cache(maxsize=64)
def is_handicap(sfen: str) -> bool:
    return _handicap_points(Board(sfen)) > 0


def _legal_board(sfen: str) -> Board:
    try:
        board = Board(sfen)
    except ValueError as error:
        raise ValueError(f"not an SFEN position ({error})") from None
    faults = [issue.message for issue in board.validate_all().issues]
    if not faults and board.is_attacked_by(board.king_square(board.turn.flip()), board.turn):
        faults.append("the side that is not to move is in check")
    if board.game_ply > _LAST_START_PLY:
        faults.append(f"the move number is over {_LAST_START_PLY:,}")
    if faults:
        raise ValueError(f"not a legal position ({', '.join(faults)})")
    return board

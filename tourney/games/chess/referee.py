"""The rules of chess and its variants, by python-chess.

`play` and `ending` run on every ply, so each expensive question has a cheap sufficient test in
front of it. A shortcut may only ever prove the common answer (the move is legal, the game goes
on); every other verdict is the library's. A plain move is made on the board's bitboards, in a
fifth of the time that `push` takes, so the board keeps no history and repetitions are counted here.
"""

import re
from functools import cache

import chess

from tourney.games.chess.variants import new_board
from tourney.games.rules import Ending, Reason, Rules, Side

_UCI = re.compile(r"([a-h][1-8])(?!\1)[a-h][1-8][qrbnQRBN]?")
_SIDES = (Side.SECOND, Side.FIRST)  # by chess.Color
_STRAIGHTS = [chess.BB_RANK_ATTACKS[s][0] | chess.BB_FILE_ATTACKS[s][0] for s in chess.SQUARES]
_DIAGONALS = [chess.BB_DIAG_ATTACKS[s][0] for s in chess.SQUARES]
_REACH = {  # on an empty board, by the name of the board's bitboard and then by square
    "knights": chess.BB_KNIGHT_ATTACKS,
    "bishops": _DIAGONALS,
    "rooks": _STRAIGHTS,
    "queens": [one | other for one, other in zip(_DIAGONALS, _STRAIGHTS, strict=True)],
    "kings": chess.BB_KING_ATTACKS,
}
_PAWN_STEPS = (  # by chess.Color and then by square
    [square >> 8 | (square & chess.BB_RANK_7) >> 16 for square in chess.BB_SQUARES],
    [square << 8 | (square & chess.BB_RANK_2) << 16 for square in chess.BB_SQUARES],
)
_HOME_RANKS = (chess.BB_RANK_8, chess.BB_RANK_1)  # by chess.Color
_between = cache(chess.between)

_VARIANT_UCI = re.compile(r"([a-h][1-8])(?!\1)[a-h][1-8][qrbnk]?|[pnbrq]@[a-h][1-8]")
_REASONS = {
    chess.Termination.CHECKMATE: Reason.CHECKMATE,
    chess.Termination.STALEMATE: Reason.STALEMATE,
    chess.Termination.INSUFFICIENT_MATERIAL: Reason.INSUFFICIENT_MATERIAL,
    chess.Termination.SEVENTYFIVE_MOVES: Reason.FIFTY_MOVES,
    chess.Termination.FIVEFOLD_REPETITION: Reason.REPETITION,
}
_SCORES = {chess.WHITE: 1.0, None: 0.5, chess.BLACK: 0.0}


class ChessReferee:
    def __init__(self, rules: Rules, start: str) -> None:
        self.board = _legal_board(start, rules.chess960)
        self._seen: dict[tuple[int, ...], int] = {}  # since the last capture or pawn move
        self._note_position()

    @property
    def turn(self) -> Side:
        return _SIDES[self.board.turn]

    def play(self, move: str) -> str | None:
        try:
            start, origin, target, path = _parse(move)
        except ValueError:
            return None
        board = self.board
        turn, occupied, sides = board.turn, board.occupied, board.occupied_co
        ours, captured = sides[turn], target & occupied
        kind = (
            "pawns" if origin & board.pawns
            else "kings" if origin & board.kings
            else "rooks" if origin & board.rooks
            else "bishops" if origin & board.bishops
            else "knights" if origin & board.knights
            else "queens"
        )  # fmt: skip
        if kind == "pawns":
            reach = (chess.BB_PAWN_ATTACKS if captured else _PAWN_STEPS)[turn][start]
            reach &= ~chess.BB_BACKRANKS
        else:
            reach = _REACH[kind][start]
        if (
            not target & reach
            or path & occupied
            or target & ours
            or len(move) > 4
            or not (origin & self._free or (origin & ours and self._is_safe(origin, target)))
        ):
            return self._play_by_library(move.lower())

        if captured:
            sides[not turn] ^= target
            board.pawns &= ~target
            board.knights &= ~target
            board.bishops &= ~target
            board.rooks &= ~target
            board.queens &= ~target
        both = origin | target
        setattr(board, kind, getattr(board, kind) ^ both)
        sides[turn] = ours ^ both
        board.occupied = occupied ^ origin | target
        if board.castling_rights:
            board.castling_rights &= ~(both | _HOME_RANKS[turn] if kind == "kings" else both)
        board.ep_square = path.bit_length() - 1 if path and kind == "pawns" else None
        board.halfmove_clock = 0 if captured or kind == "pawns" else board.halfmove_clock + 1
        board.fullmove_number += not turn
        board.turn = not turn
        self._note_position()
        return move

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
        if self._occurrences >= 3:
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

    def _play_by_library(self, text: str) -> str | None:
        """For castling, en passant, promotion, and every illegal move."""
        move = _push_if_legal(self.board, text)
        if move:
            self.board.clear_stack()
            self.board.promoted = chess.BB_EMPTY  # plain moves do not keep it up
            self._note_position()
        return move

    def _note_position(self) -> None:
        board, seen = self.board, self._seen
        if not board.halfmove_clock:
            seen.clear()
        # Pawns are left out, since they are the same in all of `seen`.
        key = (
            board.occupied_co[False], board.knights, board.bishops, board.rooks, board.queens,
            board.kings, board.turn, board.castling_rights,
            board.ep_square is not None and board.has_legal_en_passant(),
        )  # fmt: skip
        self._occurrences = seen[key] = seen.get(key, 0) + 1
        self._free = self._free_men()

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


class VariantReferee(ChessReferee):
    """Takes every verdict from python-chess, since the shortcuts assume the standard rules."""

    def __init__(self, rules: Rules, start: str) -> None:
        self.board = new_board(rules, start)
        # A variant's books may have more men than its usual start, and its engines play them.
        faults = _in_words(self.board.status() & ~chess.STATUS_TOO_MUCH_MATERIAL)
        if faults:
            raise ValueError(f"not a legal position of {rules.variant} ({faults})")

    def play(self, move: str) -> str | None:
        move = move.lower()
        return _push_if_legal(self.board, move) if _VARIANT_UCI.fullmatch(move) else None

    def ending(self) -> Ending | None:
        board = self.board
        if outcome := board.outcome():
            reason = _REASONS.get(outcome.termination, Reason.VARIANT_END)
            return Ending(_SCORES[outcome.winner], reason)
        if board.is_fifty_moves():
            return Ending.draw(Reason.FIFTY_MOVES)
        return Ending.draw(Reason.REPETITION) if board.is_repetition(3) else None


@cache  # bounded, because only well-formed moves return
def _parse(text: str) -> tuple[chess.Square, chess.Bitboard, chess.Bitboard, chess.Bitboard]:
    """A move's first square, and as bitboards its origin, its target and the squares between."""
    if not _UCI.fullmatch(text):
        raise ValueError(text)
    start, end = chess.parse_square(text[:2]), chess.parse_square(text[2:4])
    return start, 1 << start, 1 << end, _between(start, end)


def _push_if_legal(board: chess.Board, text: str) -> str | None:
    try:
        move = board.parse_uci(text)
    except ValueError:
        return None
    if len(text) == 5 and board.piece_type_at(move.from_square) != chess.PAWN:
        return None  # parse_uci reads e1g1q as castling
    board.push(move)
    return move.uci()


def _in_words(faults: chess.Status) -> str:
    return ", ".join(str(fault.name).lower().replace("_", " ") for fault in faults)


def _legal_board(fen: str, chess960: bool) -> chess.Board:
    board = chess.Board(fen, chess960=chess960)
    if "~" in fen:
        raise ValueError("'~' marks a promoted piece in crazyhouse, not in chess")
    if faults := _in_words(board.status()):
        if not chess960 and chess.Board(fen, chess960=True).is_valid():
            faults += "; if this is Chess960, set chess960 = true"
        raise ValueError(f"not a legal position ({faults})")
    return board

"""Sets up a position on an XBoard engine that has no `setboard`.

`edit` places pieces and nothing else. It allows no capture en passant, and it grants castling
wherever a king and a rook are at home. So it is given an earlier position, and then moves that
put both right. Some positions have no such earlier one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import chess

_MOST_PLIES_BACK = 16


@dataclass(frozen=True)
class Line:
    """A position, and the moves from there to the one that is wanted."""

    board: chess.Board
    moves: tuple[chess.Move, ...] = ()


def before_double_step(position: chess.Board) -> Line:
    """From a position without a capture en passant."""
    board = position.copy(stack=False)
    if board.ep_square is None or not board.has_legal_en_passant():
        board.ep_square = None
        return Line(board)
    step = 8 if board.turn else -8
    return _taken_back(Line(board), chess.Move(board.ep_square + step, board.ep_square - step))


def editable_line(position: chess.Board) -> Line | None:
    """From a position that `edit` can give. None if none is found."""
    line = before_double_step(position)
    if _has_more_than_pieces(line.board) or not _leads_to(line, position):
        return None
    surplus = _castling_after_edit(line.board) & ~line.board.clean_castling_rights()
    while surplus:
        step = _best_step_back(line, surplus)
        if not step or len(line.moves) >= _MOST_PLIES_BACK:
            return None
        line, surplus = step
    return line


def edit_commands(board: chess.Board) -> list[str]:
    """They leave the side to move as it was."""
    commands = ["edit", "#"]
    for color, end in ((chess.WHITE, "c"), (chess.BLACK, ".")):
        for square, piece in sorted(board.piece_map(mask=board.occupied_co[color]).items()):
            commands.append(piece.symbol().upper() + chess.square_name(square))
        commands.append(end)
    return commands


def _has_more_than_pieces(board: chess.Board) -> bool:
    """Such as pieces in hand, or checks that have been given."""
    plain = type(board)(None, chess960=board.chess960)
    plain.set_piece_map(board.piece_map())
    plain.turn, plain.castling_rights = board.turn, board.castling_rights
    return plain.epd() != board.epd()


def _castling_after_edit(board: chess.Board) -> chess.Bitboard:
    """The rooks that get the right. In Chess960 that is each on the back rank with its king."""
    rooks = chess.BB_EMPTY
    for color, rank in ((chess.WHITE, chess.BB_RANK_1), (chess.BLACK, chess.BB_RANK_8)):
        own = board.occupied_co[color] & rank
        if own & board.kings & (rank if board.chess960 else chess.BB_FILE_E):
            rooks |= own & board.rooks & (rank if board.chess960 else chess.BB_CORNERS)
    return rooks


def _best_step_back(line: Line, surplus: chess.Bitboard) -> tuple[Line, chess.Bitboard] | None:
    """A line that is one ply longer, and the rooks of `surplus` that can still castle after it."""
    board = line.board

    def left_after(move: chess.Move) -> chess.Bitboard:
        is_king = board.piece_type_at(move.to_square) == chess.KING
        moved = board.occupied_co[not board.turn] if is_king else chess.BB_SQUARES[move.to_square]
        return surplus & ~moved

    def merit(move: chess.Move) -> tuple[int, int]:
        """Next to a right that is lost, a piece that makes way for one that must move is best."""
        left = left_after(move)
        beside = chess.BB_KING_ATTACKS[move.to_square] & ~chess.BB_KING_ATTACKS[move.from_square]
        return -left.bit_count(), (beside & left).bit_count()

    for move in sorted(_quiet_moves_here(board), key=merit, reverse=True):
        longer = _taken_back(line, move)
        if _leads_to(Line(longer.board, (move,)), board):
            return longer, left_after(move)
    return None


def _quiet_moves_here(board: chess.Board) -> Iterator[chess.Move]:
    """Those that may have led to this position, without a capture."""
    color = not board.turn
    for square in chess.scan_forward(board.occupied_co[color]):
        origins = board.attacks_mask(square)
        if board.piece_type_at(square) == chess.PAWN:
            shift = chess.shift_down if color else chess.shift_up
            origins = shift(chess.BB_SQUARES[square]) & ~chess.BB_BACKRANKS
        for origin in chess.scan_forward(origins & ~board.occupied):
            yield chess.Move(origin, square)


def _taken_back(line: Line, move: chess.Move) -> Line:
    board = line.board.copy(stack=False)
    board.set_piece_at(move.from_square, board.remove_piece_at(move.to_square))
    board.fullmove_number = max(1, board.fullmove_number - board.turn)
    board.turn, board.ep_square = not board.turn, None
    return Line(board, (move, *line.moves))


def _leads_to(line: Line, position: chess.Board) -> bool:
    board = line.board.copy(stack=False)
    for move in line.moves:
        if board.was_into_check() or not board.is_legal(move):
            return False
        board.push(move)
    return board.epd() == position.epd()

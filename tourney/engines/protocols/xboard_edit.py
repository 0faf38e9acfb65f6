"""Sets up a position on an XBoard engine that has no `setboard`.

`edit` places pieces and nothing else. It allows no capture en passant, and it grants castling
wherever a king and a rook are at home. Moves played after it can put both right.
"""

from itertools import product

import chess


def before_double_step(position: chess.Board) -> tuple[chess.Board, list[chess.Move]]:
    """A position without a capture en passant, and the moves from there to `position`."""
    board, moves = position.copy(stack=False), []
    if board.ep_square is not None and board.has_legal_en_passant():
        step = 8 if board.turn else -8
        push = chess.Move(board.ep_square + step, board.ep_square - step)
        moves.append(push)
        board.set_piece_at(push.from_square, board.remove_piece_at(push.to_square))
        board.fullmove_number = max(1, board.fullmove_number - board.turn)
        board.turn = not board.turn
    board.ep_square = None
    return board, moves


def edit_commands(position: chess.Board) -> tuple[list[str], chess.Board, list[chess.Move]]:
    """The commands, the position that they give, and the moves from there to `position`."""
    board, last_moves = before_double_step(position)
    wanted = board.clean_castling_rights()
    if not board.chess960:
        board.castling_rights = chess.BB_CORNERS

    commands = ["edit", "#"]
    for color, end in ((chess.WHITE, "c"), (chess.BLACK, ".")):
        for square, piece in sorted(board.piece_map(mask=board.occupied_co[color]).items()):
            commands.append(piece.symbol().upper() + chess.square_name(square))
        commands.append(end)
    return commands, board, _giving_up_castling(board.copy(), wanted) + last_moves


def _giving_up_castling(board: chess.Board, wanted: chess.Bitboard) -> list[chess.Move]:
    """Moves there and back that leave only the `wanted` rights, as far as there are such moves."""
    while (rights := board.clean_castling_rights()) != wanted:
        pairs = product(_reversible(board, board.turn), _reversible(board, not board.turn))
        trips = [
            after
            for after in filter(None, (_there_and_back(board, *pair) for pair in pairs))
            if (left := after.clean_castling_rights()) != rights and left & wanted == wanted
        ]
        if not trips:
            break
        board = min(trips, key=lambda after: after.clean_castling_rights().bit_count())
    return board.move_stack


def _reversible(board: chess.Board, color: chess.Color) -> list[chess.Move]:
    """One quiet move of each piece that has one."""
    board = board.copy(stack=False)
    board.turn = color
    moves = board.generate_legal_moves(chess.BB_ALL & ~board.pawns, chess.BB_ALL & ~board.occupied)
    return list({move.from_square: move for move in moves if not board.is_castling(move)}.values())


def _there_and_back(board: chess.Board, *moves: chess.Move) -> chess.Board | None:
    board = board.copy()
    for move in (*moves, *(chess.Move(move.to_square, move.from_square) for move in moves)):
        if not board.is_legal(move) or board.is_capture(move):
            return None
        board.push(move)
    return board

"""Adjudication by Syzygy tablebases."""

from collections.abc import Sequence
from pathlib import Path

import chess.syzygy

from tourney.games.chess.referee import ChessReferee
from tourney.games.rules import Ending, Reason, Referee


class Tablebase:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._tables = chess.syzygy.Tablebase()
        for folder in folders:
            try:
                self._tables.add_directory(folder)
            except OSError as error:
                raise ValueError(f"{folder}: cannot be read ({error.strerror})") from None
        names = [table.stem for folder in folders for table in folder.glob("K*vK*.rtbw")]
        if not names:
            where = ", ".join(map(str, folders)) or "an empty list of folders"
            raise ValueError(f"there are no Syzygy tables (.rtbw files) in {where}")
        self.pieces = max(len(name) - 1 for name in names)  # names are like KQvKR

    def probe(self, referee: Referee) -> Ending | None:
        """The result of perfect play under the fifty-move rule, where the tables prove it."""
        if not isinstance(referee, ChessReferee):
            return None
        board = referee.board
        if board.occupied.bit_count() > self.pieces or board.castling_rights:
            return None
        try:
            outcome = self._tables.probe_wdl(board)
            if abs(outcome) < 2:  # 1 is a win that takes more than fifty moves
                return Ending.draw(Reason.TABLEBASE)
            # The win is for a fresh count. With a running one it needs the distance to the next
            # capture or pawn move, which the tables may give one ply short.
            clock = board.halfmove_clock
            if clock and clock + abs(self._tables.probe_dtz(board)) >= 100:
                return None
        except (LookupError, OSError, ValueError):  # a missing or damaged table: play it out
            return None
        return Ending.loss(referee.turn.other if outcome > 0 else referee.turn, Reason.TABLEBASE)

    def close(self) -> None:
        self._tables.close()

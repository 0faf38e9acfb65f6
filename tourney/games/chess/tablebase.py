"""Adjudication by Syzygy tablebases."""

import random
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path

import chess
import chess.syzygy

from tourney.errors import DamagedTable
from tourney.games.chess.referee import ChessReferee
from tourney.games.rules import Ending, Reason, Referee

_MAGIC = {".rtbw": chess.Board.tbw_magic, ".rtbz": chess.Board.tbz_magic}
_CHECK_SECONDS = 1.0
_PROBES_A_TABLE = 40
_PROBE_CPU_SECONDS = 5.0  # a sound probe takes milliseconds, however slow the disk


class Tablebase:
    def __init__(self, folders: Sequence[Path]) -> None:
        """Raises ValueError if the folders hold no tables."""
        self._tables = chess.syzygy.Tablebase()
        self._stuck = False
        for folder in folders:
            try:
                self._tables.add_directory(folder)
            except OSError as error:
                raise ValueError(f"{folder}: cannot be read ({error.strerror})") from None
        self._files = {
            file.name: file
            for folder in folders
            for file in folder.glob("K*vK*.rtb[wz]")
            if chess.syzygy.is_tablename(file.stem)
        }
        names = [file.stem for file in self._files.values() if file.suffix == ".rtbw"]
        if not names:
            where = ", ".join(map(str, folders)) or "an empty list of folders"
            raise ValueError(f"there are no Syzygy tables (.rtbw files) in {where}")
        self.pieces = max(len(name) - 1 for name in names)  # names are like KQvKR

    def check(self) -> None:
        """Raises DamagedTable. Looks at every file's size and start, and probes the smallest."""
        # A table comes after those that its captures and promotions lead to.
        files = sorted(self._files.values(), key=lambda f: (len(f.stem), f.stem.count("P"), f.name))
        for file in files:
            try:
                with file.open("rb") as stream:
                    sound = file.stat().st_size % 64 == 16 and stream.read(4) == _MAGIC[file.suffix]
            except OSError as error:
                raise DamagedTable(f"{file} cannot be read ({error.strerror})") from None
            if not sound:
                raise DamagedTable(f"{file} is incomplete or no Syzygy table; download it again")
        deadline, rng = time.monotonic() + _CHECK_SECONDS, random.Random(0)
        for file in files:
            for _ in range(_PROBES_A_TABLE):
                if time.monotonic() > deadline:
                    return
                self._look_up(_random_position(file.stem, rng), file.suffix, certain=True)

    def probe(self, referee: Referee) -> Ending | None:
        """The result of perfect play under the fifty-move rule, where the tables prove it.

        Raises DamagedTable.
        """
        if not isinstance(referee, ChessReferee):
            return None
        board = referee.board
        if board.occupied.bit_count() > self.pieces or board.castling_rights:
            return None
        outcome = self._look_up(board, ".rtbw")
        if outcome is None:
            return None
        if abs(outcome) < 2:  # 1 is a win that takes more than fifty moves
            return Ending.draw(Reason.TABLEBASE)
        # The win is for a fresh count. With a running one it needs the distance to the next
        # capture or pawn move, which the tables may give one ply short.
        if board.halfmove_clock:
            distance = self._look_up(board, ".rtbz")
            if distance is None or board.halfmove_clock + abs(distance) >= 100:
                return None
        return Ending.loss(referee.turn.other if outcome > 0 else referee.turn, Reason.TABLEBASE)

    def close(self) -> None:
        if not self._stuck:  # closing waits for every probe to return
            self._tables.close()

    def _look_up(self, board: chess.Board, suffix: str, *, certain: bool = False) -> int | None:
        """None if a table is missing. With `certain`, the smaller tables are known to be sound."""
        probe = self._tables.probe_wdl if suffix == ".rtbw" else self._tables.probe_dtz
        try:
            value = _with_cpu_limit(probe, board.copy(stack=False))
            if suffix == ".rtbw" and abs(value) > 2:
                raise ValueError(value)
        except chess.syzygy.MissingTableError:
            return None
        except Exception as error:  # on bad data, the library fails in every way there is
            self._stuck |= isinstance(error, TimeoutError)
            names = (
                chess.syzygy.calc_key(board, mirror=mirror) + suffix for mirror in (False, True)
            )
            file = next((self._files[name] for name in names if name in self._files), "a table")
            doubt = "" if certain else ", or a table that its captures lead to,"
            raise DamagedTable(f"{file}{doubt} is damaged; download it again") from error
        return value


def _with_cpu_limit(probe: Callable[[chess.Board], int], board: chess.Board) -> int:
    """Bad data can send a probe into an endless loop, so it runs in a thread that can be left."""
    result = Future[int]()

    def run() -> None:
        try:
            result.set_result(probe(board))
        except Exception as error:
            result.set_exception(error)

    thread, began = threading.Thread(target=run, daemon=True), time.process_time()
    thread.start()
    while thread.is_alive() and time.process_time() - began < _PROBE_CPU_SECONDS:
        thread.join(0.1)
    return result.result(timeout=0)


def _random_position(material: str, rng: random.Random) -> chess.Board:
    white, black = material.split("v")
    while True:
        board, symbols = chess.Board.empty(), white + black.lower()
        board.turn = rng.random() < 0.5
        for symbol, square in zip(symbols, rng.sample(chess.SQUARES, len(symbols)), strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(symbol))
        if board.is_valid():
            return board

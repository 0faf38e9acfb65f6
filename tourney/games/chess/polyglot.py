"""Reads a Polyglot book."""

from pathlib import Path
from tempfile import TemporaryDirectory

import chess
import chess.polyglot

from tourney.errors import FileError
from tourney.games.book_syntax import join_entry
from tourney.games.book_tree import book_lines
from tourney.games.rules import Rules
from tourney.text.files import read_chunks


class _PolyglotTree:
    def __init__(self, reader: chess.polyglot.MemoryMappedReader) -> None:
        self._reader = reader

    def key(self, position: chess.Board) -> int:
        return chess.polyglot.zobrist_hash(position)

    def weighted_moves(self, position: chess.Board) -> dict[str, int]:
        return {entry.move.uci(): entry.weight for entry in self._reader.find_all(position)}

    def after(self, position: chess.Board, move: str) -> chess.Board:
        child = position.copy(stack=False)
        child.push(chess.Move.from_uci(move))
        return child

    def is_over(self, position: chess.Board) -> bool:
        return position.is_game_over()


def read_polyglot(path: Path, rules: Rules, plies: int | None) -> list[tuple[int, str]]:
    if rules.variant:
        raise FileError(path, None, f"a Polyglot book is not for {rules.variant}; use EPD or PGN")
    with TemporaryDirectory() as folder:
        unpacked = Path(folder, "book.bin")  # python-chess maps the file, so it cannot be gzip
        with unpacked.open("wb") as file:
            file.writelines(read_chunks(path))
        if unpacked.stat().st_size % chess.polyglot.ENTRY_STRUCT.size:
            raise FileError(path, None, "not a Polyglot book: its size is not a multiple of 16")
        with chess.polyglot.open_reader(unpacked) as reader:
            tree, root = _PolyglotTree(reader), chess.Board(chess960=rules.chess960)
            if not tree.weighted_moves(root):
                raise FileError(path, None, "not a Polyglot book with moves for the usual start")
            return [(0, join_entry("startpos", line)) for line in book_lines(tree, root, plies)]

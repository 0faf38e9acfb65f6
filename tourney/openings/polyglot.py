"""Lists the lines of a Polyglot book, which stores moves by position and has no lines as such."""

import heapq
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import chess
import chess.polyglot

from tourney.errors import FileError
from tourney.games.rules import Rules
from tourney.text.files import read_chunks

DEFAULT_PLIES = 16
MAX_POSITIONS = 20_000  # to look up; each takes about 0.2 ms


def read_polyglot(path: Path, rules: Rules, plies: int | None) -> list[str]:
    with TemporaryDirectory() as folder:
        unpacked = Path(folder, "book.bin")  # python-chess maps the file, so it cannot be gzip
        with unpacked.open("wb") as file:
            file.writelines(read_chunks(path))
        if unpacked.stat().st_size % chess.polyglot.ENTRY_STRUCT.size:
            raise FileError(path, None, "not a Polyglot book: its size is not a multiple of 16")
        with chess.polyglot.open_reader(unpacked) as reader:
            root = chess.Board(chess960=rules.chess960)
            if not _weighted_moves(reader, root):
                raise FileError(path, None, "not a Polyglot book with moves for the usual start")
            lines = sorted(_lines(reader, root, DEFAULT_PLIES if plies is None else plies))
    return [" ".join(("startpos", "moves", *line)) if line else "startpos" for line in lines]


def _lines(
    reader: chess.polyglot.MemoryMappedReader, root: chess.Board, plies: int
) -> Iterator[tuple[str, ...]]:
    """Follows the likeliest lines first, so that in a huge book only rare ones are cut short."""
    # Each node is (-probability, moves, board, the keys of the positions before it).
    frontier = [(-1.0, tuple[str, ...](), root, tuple[int, ...]())]
    seen: set[int] = set()
    while frontier and len(seen) < MAX_POSITIONS:
        priority, moves, board, before = heapq.heappop(frontier)
        key = chess.polyglot.zobrist_hash(board)
        if key in before:
            yield moves[:-1]  # the book goes round in a circle
        if key in seen:
            continue
        seen.add(key)
        weights = _weighted_moves(reader, board) if len(moves) < plies else {}
        if not weights and not board.is_game_over():
            yield moves
        for move, weight in weights.items():
            child = board.copy(stack=False)
            child.push(move)
            share = priority * weight / sum(weights.values())
            heapq.heappush(frontier, (share, (*moves, move.uci()), child, (*before, key)))
    yield from (moves for _, moves, board, _ in frontier if not board.is_game_over())


def _weighted_moves(
    reader: chess.polyglot.MemoryMappedReader, board: chess.Board
) -> dict[chess.Move, int]:
    return {entry.move: entry.weight for entry in reader.find_all(board)}

"""Results of games that other runners played."""

from collections.abc import Iterator
from pathlib import Path

from tourney.games.chess.pgn_results import read_pgn_results
from tourney.games.imported_result import ImportedResult
from tourney.games.shogi.results import read_shogi_results
from tourney.text.files import FileError, format_of

__all__ = ["ImportedResult", "RecordError", "read_results"]

_READERS = {
    ".pgn": read_pgn_results,
    ".csa": read_shogi_results,
    ".kif": read_shogi_results,
    ".kifu": read_shogi_results,
}


class RecordError(ValueError):
    """The message names the file and, where there is one, the line."""


def read_results(path: Path) -> Iterator[ImportedResult]:
    """Streams a file's games. Its extension gives the format; moves are not checked."""
    try:
        reader = _READERS.get(format_of(path))
        if reader is None:
            raise FileError(path, None, "the name must end in .pgn, .csa, .kif or .kifu (or .gz)")
        result = None
        for result in reader(path):
            yield result
        if result is None:
            raise FileError(path, None, "holds no games")
    except FileError as fault:
        raise RecordError(str(fault)) from None

"""Results of games that other runners played."""

from collections.abc import Iterator
from pathlib import Path

from tourney.errors import FileError
from tourney.games.chess.pgn_results import read_pgn_results
from tourney.games.imported_result import ImportedResult
from tourney.games.shogi.results import read_shogi_results
from tourney.text.files import format_of

_READERS = {
    ".pgn": read_pgn_results,
    ".csa": read_shogi_results,
    ".kif": read_shogi_results,
    ".kifu": read_shogi_results,
}


def read_results(path: Path) -> Iterator[ImportedResult]:
    """Streams a file's games. Its extension gives the format; moves are not checked."""
    reader = _READERS.get(format_of(path))
    if reader is None:
        raise FileError(path, None, "the name must end in .pgn, .csa, .kif or .kifu (or .gz)")
    result = None
    for result in reader(path):
        yield result
    if result is None:
        raise FileError(path, None, "holds no games")

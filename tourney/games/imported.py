"""Results of games from PGN, CSA and KIF files."""

from collections.abc import Callable, Iterator
from pathlib import Path

from tourney.errors import FileError
from tourney.games.chess.pgn_results import read_pgn_results
from tourney.games.imported_result import ImportedResult, OmittedGame
from tourney.games.shogi.csa_reader import read_csa_results
from tourney.games.shogi.encoding import declared_encoding
from tourney.games.shogi.kif_reader import read_kif_results
from tourney.text.files import JAPANESE, WESTERN, Blocks, format_of, read_blocks

_Reader = Callable[[Path, Blocks], Iterator[ImportedResult | OmittedGame]]

# These readers import no game's library, unlike a `GameType`, which would slow `rate` down.
_FORMATS: dict[str, tuple[_Reader, str]] = {
    ".pgn": (read_pgn_results, WESTERN),
    ".csa": (read_csa_results, JAPANESE),
    **dict.fromkeys([".kif", ".kifu", ".ki2", ".ki2u"], (read_kif_results, JAPANESE)),
}
EXTENSIONS = tuple(_FORMATS)


def read_results(path: Path, encoding: str | None = None) -> Iterator[ImportedResult | OmittedGame]:
    """Streams the games of a file with one of `EXTENSIONS`. Moves are not checked.

    If the file cannot be read to its end, FileError is raised after the games before that place.
    """
    reader, legacy = _FORMATS[format_of(path)]
    if legacy == JAPANESE:
        encoding = encoding or declared_encoding(path)
    errors = []

    def readable_blocks() -> Blocks:
        try:
            yield from read_blocks(path, legacy, encoding)
        except FileError as error:
            errors.append(error)

    yield from reader(path, readable_blocks())
    if errors:
        raise errors[0]

"""The formats in which a game of shogi is written."""

from collections.abc import Callable

from tourney.games.book_syntax import join_entry
from tourney.games.record import GameRecord, RecordFormat
from tourney.games.shogi.csa_writer import write_csa
from tourney.games.shogi.kif_writer import write_kif
from tourney.games.shogi.referee import START
from tourney.text.files import JAPANESE


def _write_sfen(record: GameRecord, _event: str) -> str:
    start = "startpos" if record.start == START else f"sfen {record.start}"
    return join_entry(start, record.moves) + "\n"


def _declaration(prefix: str, shift_jis: str) -> Callable[[str], str]:
    """KIF and CSA have a name for only these two encodings."""
    names = {"utf-8": "UTF-8", "utf-8-sig": "UTF-8", JAPANESE: shift_jis}
    return lambda encoding: f"{prefix} encoding={names[encoding]}\n" if encoding in names else ""


_KIF_HEADER = _declaration("#KIF version=2.0", "Shift_JIS")
_CSA_HEADER = _declaration("'CSA", "SHIFT_JIS")

FORMATS = (
    RecordFormat("kif", write_kif, JAPANESE, _KIF_HEADER, file_per_game="always"),
    RecordFormat("kifu", write_kif, header=_KIF_HEADER, file_per_game="always"),
    RecordFormat(
        "csa", write_csa, header=_CSA_HEADER, separator="/\n", file_per_game="in a folder"
    ),
    RecordFormat("sfen", _write_sfen, has_searches=False, has_ids=False),
)

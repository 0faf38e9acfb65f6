"""The encoding that a KIF or CSA file declares in its first line."""

import codecs
import re
from contextlib import closing, suppress
from pathlib import Path

from tourney.errors import FileError
from tourney.text.files import encoding_named, read_chunks

_DECLARATION = re.compile(rb"\s*(?:'CSA|#KIF)[^\r\n]*?encoding *= *([\w-]+)", re.IGNORECASE)
_JAPANESE_LETTER = re.compile("[\u3041-\u9fff]")


def declared_encoding(path: Path) -> str | None:
    """None also if the text is plainly in another: an editor that converts it keeps that line."""
    with suppress(FileError, LookupError), closing(read_chunks(path)) as chunks:
        start = next(chunks, b"")
        found = _DECLARATION.match(start)
        if found and not _JAPANESE_LETTER.search(_text(start, "utf-8")):
            encoding = encoding_named(found[1].decode())
            return encoding if "encoding" in _text(start, encoding).lower() else None
    return None


def _text(start: bytes, encoding: str) -> str:
    """Empty if the bytes are not in that encoding. They may stop inside a letter."""
    try:
        return codecs.getincrementaldecoder(encoding)().decode(start)
    except UnicodeError:
        return ""

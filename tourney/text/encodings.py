"""Which encoding a file is in, and which one a user means by a name."""

import codecs
from collections.abc import Iterable
from contextlib import suppress
from itertools import dropwhile

from tourney.errors import FileError

# What programs wrote before Unicode. These are Windows' supersets of Latin-1 and Shift-JIS.
WESTERN = "cp1252"
JAPANESE = "cp932"

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def detect(chunks: Iterable[bytes], legacy: str) -> str:
    """The form of Unicode that these bytes are in, or else `legacy`.

    A few names are too little text to tell one legacy encoding from another, so the file's format
    has to say which one is usual.
    """
    from chardet import UniversalDetector

    detector = UniversalDetector(
        include_encodings=(*_UNICODE, legacy), no_match_encoding=legacy, compat_names=False
    )
    with suppress(FileError):  # reading meets it again, after the part that is sound
        for chunk in dropwhile(_is_plain, chunks):
            detector.feed(chunk)
            if detector.done:
                break
    found = detector.close()["encoding"] or "ascii"  # binary data is refused when it is read
    return "utf-8" if found == "ascii" else found


def _is_plain(chunk: bytes) -> bool:
    """Such text tells nothing, and a file's first accent may come after megabytes of it."""
    return chunk.isascii() and b"\0" not in chunk[:2]  # UTF-16 has one in its first letter


def encoding_named(name: str) -> str:
    """Python's name for it. Raises LookupError if it is not an encoding for text files."""
    try:
        codec = codecs.lookup("cp932" if name.lower() == "windows-31j" else name).name
        b"".decode(codec), "a\n".encode(codec, "backslashreplace")
    except ValueError:
        raise LookupError(name) from None
    return JAPANESE if codec == "shift_jis" else codec

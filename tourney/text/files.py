"""Reads text files in bounded memory, whichever encoding they are in."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice
from pathlib import Path

import numpy as np

from tourney.errors import FileError

MAX_LINE = 1_000_000  # characters; some programs write a whole commented game on one line
ARCHIVES = (".zip", ".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".lzh")  # not read
_CHUNK = 1 << 16  # larger ones make malloc return their pages each time, at twice the cost
_CHUNKS_TO_DETECT = 256
_SMALL_FILE = 4 << 20

Blocks = Iterable[tuple[int, str]]  # runs of whole lines, each with the number of its first
# What programs wrote before Unicode. These are Windows' supersets of Latin-1 and Shift-JIS.
WESTERN = "cp1252"
JAPANESE = "cp932"

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def read_text(path: Path, limit: int = _SMALL_FILE, errors: str = "strict") -> str:
    """A small file in UTF-8 or UTF-16, with plain newlines. `errors` is as for `bytes.decode`."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise FileError(path, None, f"larger than the limit of {limit // 10**6} MB")
        text = data.decode(detect([data], "utf-8"), errors)
        return io.StringIO(text, newline=None).read()
    except OSError as error:
        raise FileError(path, None, f"cannot be read ({error.strerror})") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(path, line, "this is not UTF-8; save it as UTF-8") from error


def format_of(path: Path) -> str:
    """The file's extension, such as `.pgn`, looking past `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def files_under(folder: Path, *, skip_unreadable: bool = False) -> Iterator[Path]:
    """At any depth, in an order that is the same on every system. Hidden files are left out.

    A link to a folder is followed, unless that folder has been listed already.
    """
    seen = set()

    def refuse(error: OSError) -> None:
        raise FileError(Path(error.filename), None, f"cannot be read ({error.strerror})")

    on_error = None if skip_unreadable else refuse
    for parent, folders, files in os.walk(folder, onerror=on_error, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))


def read_chunks(path: Path, limit: int | None = None) -> Generator[bytes, None, None]:
    """The file's bytes, unpacked if it is gzip. `limit` holds both packed and unpacked."""
    try:
        with path.open("rb") as file:
            size, total = path.stat().st_size, 0
            # `read1` returns what precedes any damage in gzip data, which `read` would discard.
            is_gzip = file.peek(2).startswith(b"\x1f\x8b")
            read = gzip.GzipFile(fileobj=file).read1 if is_gzip else file.read
            while chunk := read(_CHUNK):
                total += len(chunk)
                if limit is not None and max(size, total) > limit:
                    raise FileError(path, None, f"larger than the limit of {limit // 10**6:,} MB")
                yield chunk
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FileError(path, None, f"damaged gzip data ({error})") from None
    except OSError as error:
        raise FileError(path, None, f"cannot be read ({error.strerror})") from None


def read_blocks(
    path: Path, legacy: str = WESTERN, encoding: str | None = None
) -> Generator[tuple[int, str], None, None]:
    """Runs of whole lines, each line ending in a plain newline, with the first one's number.

    Without an `encoding`, the file is taken to be in Unicode or else in `legacy`.
    """
    encoding = encoding or detect(islice(read_chunks(path), _CHUNKS_TO_DETECT), legacy)
    number, rest = 1, ""
    for piece in _decoded(path, encoding):
        text = rest + piece
        if "\0" in text:
            sound = text[: text.rfind("\n", 0, text.index("\0")) + 1]
            if sound:
                yield number, sound
            line = number + sound.count("\n")
            raise FileError(path, line, "this is binary data, not text; if it is a zip, unzip it")
        # A chunk is shorter than the limit, so only a line carried over can be too long.
        if len(text) > MAX_LINE and not 0 <= text.find("\n") <= MAX_LINE:
            raise FileError(path, number, f"longer than the limit of {MAX_LINE:,} characters")
        end = text.rfind("\n") + 1
        rest = text[end:]
        if end:
            yield number, text[:end]
            number += _count_newlines(text)


def numbered_lines(blocks: Blocks) -> Iterator[tuple[int, str]]:
    for number, block in blocks:
        yield from enumerate(block[:-1].split("\n"), number)


def _decoded(path: Path, encoding: str) -> Iterator[str]:
    """Bytes that the encoding lacks become escapes, so that different names stay different."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    try:
        for text in codecs.iterdecode(read_chunks(path), encoding, "backslashreplace"):
            yield newlines.decode(text)
    except UnicodeError as error:
        raise FileError(path, None, f"cannot be read as {encoding} ({error})") from None
    yield newlines.decode("\n", final=True)


def _count_newlines(text: str) -> int:
    """Four times as fast as `str.count`, which would add a tenth to the time to rate a file."""
    data = np.frombuffer(text.encode(errors="replace"), np.uint8)
    return int(np.count_nonzero(data == ord("\n")))


def detect(chunks: Iterable[bytes], legacy: str) -> str:
    """The form of Unicode that these bytes are in, or else `legacy`.

    A few names are too little text to tell one legacy encoding from another, so the file's format
    has to say which one is usual.
    """
    telling, first = dropwhile(_is_plain, chunks), None
    with suppress(FileError):  # reading meets it again, after the part that is sound
        first = next(telling, None)
    if first is None:
        return "utf-8"
    from chardet import UniversalDetector

    detector = UniversalDetector(
        include_encodings=(*_UNICODE, legacy), no_match_encoding=legacy, compat_names=False
    )
    with suppress(FileError):
        for chunk in chain([first], telling):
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

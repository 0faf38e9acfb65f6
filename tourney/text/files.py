"""Reads text files in bounded memory."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import webencodings

from tourney.errors import FileError

MAX_LINE = 1_000_000  # characters; some programs write a whole commented game on one line
_CHUNK = 1 << 18
_SMALL_FILE = 4 << 20


def read_text(path: Path, limit: int = _SMALL_FILE, errors: str = "strict") -> str:
    """A small file that a person wrote, with plain newlines. `errors` is as for `bytes.decode`."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise FileError(path, None, f"larger than the limit of {limit // 10**6} MB")
        text, _ = webencodings.decode(data, "utf-8", errors=errors)
        return io.StringIO(text, newline=None).read()
    except OSError as error:
        raise FileError(path, None, f"cannot be read ({error.strerror})") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(path, line, "this is not UTF-8; save it as UTF-8") from error


def format_of(path: Path) -> str:
    """The file's extension, such as `.pgn`, looking past `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_chunks(path: Path, limit: int | None = None) -> Iterator[bytes]:
    """The file's bytes, unpacked if it is gzip. `limit` holds both packed and unpacked."""
    try:
        with path.open("rb") as file:
            size, total = path.stat().st_size, 0
            source = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            while chunk := source.read(_CHUNK):
                total += len(chunk)
                if limit is not None and max(size, total) > limit:
                    raise FileError(path, None, f"larger than the limit of {limit // 10**6:,} MB")
                yield chunk
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FileError(path, None, f"damaged gzip data ({error})") from None
    except OSError as error:
        raise FileError(path, None, f"cannot be read ({error.strerror})") from None


def read_blocks(
    path: Path, limit: int | None = None, encoding: str = "utf-8"
) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, each line ending in a plain newline, with the first one's number.

    A byte-order mark overrides `encoding`.
    """
    pieces, _ = webencodings.iter_decode(read_chunks(path, limit), encoding, errors="replace")
    number, rest = 1, ""
    for piece in _terminated(pieces):
        text = rest + piece
        held = "\r" if text.endswith("\r") else ""  # perhaps half of a CRLF
        if "\r" in text:
            text = text.removesuffix("\r").replace("\r\n", "\n").replace("\r", "\n")
        if "\0" in text:
            line = number + text.count("\n", 0, text.index("\0"))
            raise FileError(path, line, "this is binary data, not text; if it is a zip, unzip it")
        # A chunk is shorter than the limit, so only a line carried over can be too long.
        if len(text) > MAX_LINE and not 0 <= text.find("\n") <= MAX_LINE:
            raise FileError(path, number, f"longer than the limit of {MAX_LINE:,} characters")
        end = text.rfind("\n") + 1
        rest = text[end:] + held
        if end:
            yield number, text[:end]
            number += text.count("\n")


def numbered_lines(blocks: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for number, block in blocks:
        yield from enumerate(block[:-1].split("\n"), number)


def _terminated(pieces: Iterable[str]) -> Iterator[str]:
    yield from pieces
    yield "\n"

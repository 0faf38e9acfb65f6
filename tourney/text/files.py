"""Reads other people's text files in bounded memory, and makes their words safe to show."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import webencodings

MAX_LINE = 1_000_000  # characters; some programs write a whole commented game on one line
_CHUNK = 1 << 18


class FileError(ValueError):
    """Reading cannot go on. The message names the file and, where there is one, the line."""

    def __init__(self, path: Path, line: int | None, problem: str) -> None:
        super().__init__(located(path, line, problem))


def located(path: Path, line: int | None, problem: str) -> str:
    return f"{path}, line {line}: {problem}" if line else f"{path}: {problem}"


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

"""Finds a book's files and their formats, and reads them into entries."""

from collections.abc import Iterator, Sequence
from itertools import compress, islice
from pathlib import Path
from typing import NamedTuple

from tourney.errors import FileError
from tourney.games.book_syntax import BookFormat, BookSyntax, join_entry, line_words
from tourney.games.registry import GAME_NAMES, game_type
from tourney.games.rules import Rules
from tourney.text.files import (
    ARCHIVES,
    JAPANESE,
    files_under,
    format_of,
    numbered_lines,
    read_blocks,
    read_chunks,
)

MAX_BYTES = 1_000_000_000
MAX_LINES = 20_000_000


class EntryBlock(NamedTuple):
    path: Path
    line_numbers: Sequence[int]
    entries: Sequence[str]


def read_entries(path: Path, rules: Rules, plies: int | None) -> Iterator[EntryBlock]:
    """`path` is a file or a folder."""
    files = book_files(path, rules)
    _refuse_if_huge(path, files)
    for file in files:
        if form := _format(file, rules):
            rows = iter(form.read(file, rules, plies))
            while some := list(islice(rows, 1000)):
                yield EntryBlock(file, [line for line, _ in some], [entry for _, entry in some])
        else:
            for number, block in read_blocks(file):
                yield _line_entries(file, number, block, game_type(rules).books, plies)


def book_files(path: Path, rules: Rules) -> list[Path]:
    """Of a folder, only the files with the extension of some format, and so not its notes.

    A format that cannot be read is listed too, so that it is refused rather than left out.
    """
    if not path.is_dir():
        return [path]
    syntax = game_type(rules).books
    extensions = {*syntax.line_extensions, *syntax.unread_formats, *ARCHIVES}
    extensions.update(*(form.extensions for form in syntax.formats))
    files = [file for file in files_under(path) if format_of(file) in extensions]
    if files:
        return files
    raise FileError(path, None, f"this folder holds no book in {syntax.format_names}")


def _refuse_if_huge(path: Path, files: Sequence[Path]) -> None:
    """A pass of its own, because counting is a hundred times faster than parsing."""
    size = lines = 0
    for chunk in (chunk for file in files for chunk in read_chunks(file, MAX_BYTES)):
        size, lines = size + len(chunk), lines + chunk.count(b"\n")
        if size > MAX_BYTES:
            raise FileError(path, None, f"larger than the limit of {MAX_BYTES // 10**6:,} MB")
        if lines > MAX_LINES:
            raise FileError(path, None, f"more than the limit of {MAX_LINES:,} lines")


def _format(path: Path, rules: Rules) -> BookFormat | None:
    """None for an opening a line. Raises FileError for a file that cannot be this game's book."""
    syntax, extension = game_type(rules).books, format_of(path)
    if extension in ARCHIVES:
        raise FileError(path, None, "this is an archive; unpack it, as only gzip is read")
    if name := syntax.unread_formats.get(extension):
        problem = f"this is {name}, which tourney does not read; use {syntax.format_names}"
        raise FileError(path, None, problem)
    if form := _by_extension(syntax, extension):
        return form
    others = [game_type(Rules(game)) for game in GAME_NAMES if game != rules.game]
    number, other = 0, next((o for o in others if _by_extension(o.books, extension)), None)
    if other is None:
        number, lines = _first_lines(path)
        form = _by_content(syntax, lines)
        if form or syntax.line.match(lines[-1]):
            return form
        other = next(
            (o for o in others if _by_content(o.books, lines) or o.books.line.match(lines[-1])),
            None,
        )
    if other:
        problem = f"this is a {other.name} book, but the game is {rules.game}"
        raise FileError(path, number, f"{problem}, which needs {syntax.format_names}")
    return None


def _by_extension(syntax: BookSyntax, extension: str) -> BookFormat | None:
    return next((form for form in syntax.formats if extension in form.extensions), None)


def _by_content(syntax: BookSyntax, lines: Sequence[str]) -> BookFormat | None:
    for form in syntax.formats:
        if form.first_line and any(map(form.first_line.match, lines)):
            return form
    return None


def _first_lines(path: Path) -> tuple[int, tuple[str, str]]:
    """The file's very first line, and the number and words of its first that is not a comment."""
    first = ""
    for number, line in numbered_lines(read_blocks(path, JAPANESE)):
        first = first or line.strip()
        if words := line_words(line):
            return number, (first, " ".join(words))
    return 0, (first, "")


def _line_entries(
    path: Path, number: int, block: str, syntax: BookSyntax, plies: int | None
) -> EntryBlock:
    entries = syntax.tidy_line.findall(block)
    numbers = range(number, number + len(entries))
    if all(entries):
        return EntryBlock(path, numbers, entries)
    entries = [
        tidy or _entry(line, syntax, plies)
        for tidy, line in zip(entries, block.split("\n"), strict=False)
    ]
    return EntryBlock(path, list(compress(numbers, entries)), list(filter(None, entries)))


def _entry(line: str, syntax: BookSyntax, plies: int | None) -> str:
    """Empty for a blank line or a comment."""
    words = line_words(line)
    cut = words.index("moves") if "moves" in words[1:8] else len(words)
    return join_entry(" ".join(syntax.position(words[:cut], line)), words[cut + 1 :][:plies])

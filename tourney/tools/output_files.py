"""The one writer behind `-o`. It replaces only a file that is empty, or is our own output.

Even that is kept if the command reads it or if it is a tournament's opening book.
"""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from glob import escape
from pathlib import Path
from typing import BinaryIO

from tourney.config.loading import ConfigSource
from tourney.errors import InputError, TourneyError
from tourney.log import journal
from tourney.log.reader import JournalReader
from tourney.log.saved_report import is_report
from tourney.log.session import Session
from tourney.openings.book_formats import book_files
from tourney.text.files import format_of, read_text
from tourney.text.writing import is_stream, replacing
from tourney.tools.target import find_log

_NOT_FOR_REPORTS = (".jsonl", ".pgn", ".kif", ".kifu", ".csa")
_JOURNAL = re.compile(rb'.{0,30}"format":"tourney-journal"')
_PROGRAM = re.compile(rb"\x7fELF|MZ|#!|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe")
_CONFIG = re.compile(r"""^[ \t]*(\[\[\s*["']?engine["']?\s*\]\]|engine\s*=\s*\[)""", re.I | re.M)

# Given a file that is not empty, it says what replacing it would lose, or None if nothing.
Loss = Callable[[Path], str | None]


class OutputFiles:
    def __init__(self, loss: Loss, reads: Sequence[Path] = ()) -> None:
        """`reads` holds what the command reads: configs, log folders, journals and other files."""
        self._loss, self._reads = loss, reads

    def open(self, path: Path) -> contextlib.AbstractContextManager[BinaryIO]:
        """Raises InputError if `path` is refused or cannot be written, and leaves it as it was."""
        self.check(path)
        return replacing(path)

    def check(self, path: Path) -> None:
        if role := self._role(path):
            raise InputError(f"will not overwrite {path}, which is {role}; choose another name")
        loss = self._loss(path) if has_content(path) else None
        if loss:
            raise InputError(f"will not overwrite {path}, which {loss}; choose another name")

    def _role(self, path: Path) -> str | None:
        real = Path(os.path.realpath(path))
        names = {path.name.lower(), real.name.lower()}
        if names & {journal.NAME, "journal.lock"} or any(n.endswith(".toml") for n in names):
            return "named as a journal or a config"
        file_id = _file_id(real)
        if file_id is None or not real.is_file():
            return None
        if role := _role_by_content(real):
            return role
        if file_id in self._used:
            return self._used[file_id]
        books = {session.book.lower() for _, session in self._sessions if session.book}
        return "named as the opening book" if names & books else None

    def _logs(self) -> Iterator[Path]:
        for path in self._reads:
            if path.is_dir() or path.name == journal.NAME or _is_config(path):
                with contextlib.suppress(InputError):
                    yield find_log(path)

    @cached_property
    def _sessions(self) -> list[tuple[Path, Session]]:
        return [(log, each) for log in self._logs() for each in JournalReader(log).skim(Session)]

    @cached_property
    def _used(self) -> dict[tuple[int, int] | None, str]:
        """The role of each file that is in use."""
        files = [path for path in self._reads if not path.is_dir()]
        used = dict.fromkeys(files, "read by this command")
        # A log may not say where its config is, so look where it would be by default.
        nearby = {
            file
            for log, session in self._sessions
            for folder in (Path.cwd(), *log.resolve().parents[:2])
            for file in folder.glob(f"{escape(session.title)}*")
        }
        logged = {log / session.config for log, session in self._sessions if session.config}
        for path in filter(_is_config, [*files, *logged, *nearby]):
            with contextlib.suppress(TourneyError):
                used.update(dict.fromkeys(_book_files(path), "the opening book"))
        roles = {_file_id(path): role for path, role in used.items()}
        roles.pop(None, None)
        return roles


def has_content(path: Path) -> bool:
    """Whether writing to `path` would replace anything."""
    try:
        return not is_stream(path) and path.stat().st_size > 0
    except (OSError, ValueError):
        return False


def write_html(path: Path, html: str, reads: Sequence[Path] = ()) -> None:
    """Writes a report. `reads` is as for `OutputFiles`."""
    if format_of(path) in _NOT_FOR_REPORTS:
        raise InputError(f"{path}: a report is an HTML file; give it another name")
    with OutputFiles(_unless_a_report, reads).open(path) as file:
        file.write(html.encode(errors="replace"))


def _unless_a_report(path: Path) -> str | None:
    return None if is_report(path) else "is not a report that tourney wrote"


def _file_id(path: Path) -> tuple[int, int] | None:
    """The same for all names of a file, through symbolic and hard links."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _role_by_content(path: Path) -> str | None:
    with contextlib.suppress(OSError), path.open("rb") as file:
        start = file.read(100)
        if _JOURNAL.match(start):
            return "a journal"
        if _PROGRAM.match(start):
            return "a program"
        if start.lower().startswith(b"<!doctype html"):  # a report, which quotes a config
            return None
    return "a config" if _is_config(path) else None


def _is_config(path: Path) -> bool:
    try:
        return path.is_file() and bool(_CONFIG.search(read_text(path, errors="replace")))
    except InputError:
        return False


def _book_files(config_file: Path) -> list[Path]:
    config, _ = ConfigSource(config_file).load()
    book = config.openings.book
    return book_files(book, config.conditions.rules) if book else []

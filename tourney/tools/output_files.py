"""The one writer behind `-o`. It never replaces a file that the command or a tournament reads.

Such a file is known in three ways: it is the same file as one that the command or a config names,
it has a name that the log records, or its content shows it to be a journal, a config or a program.
"""

import contextlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from glob import escape
from itertools import product
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from tourney.config.config import Config
from tourney.config.loading import ConfigSource
from tourney.config.toml_file import log_of, read_table
from tourney.engines import locate, side_files
from tourney.errors import InputError, TourneyError
from tourney.log import journal
from tourney.openings.book_formats import book_files
from tourney.text.files import format_of, read_text
from tourney.text.writing import replacing

_NOT_FOR_REPORTS = (".jsonl", ".pgn", ".kif", ".kifu", ".csa")
_JOURNAL = re.compile(rb'.{0,30}"format":"tourney-journal"')
_PROGRAM = re.compile(rb"\x7fELF|MZ|#!|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe")
_CONFIG = re.compile(r"""^[ \t]*(\[\[\s*["']?engine["']?\s*\]\]|engine\s*=\s*\[)""", re.I | re.M)
# What engines load without being told to, from their own folder or the working one.
_IMPLICIT_FILES = ("engine_options.txt", "eval/*")


class OutputFiles:
    def __init__(self, reads: Sequence[Path] = ()) -> None:
        """`reads` holds what the command reads: configs, log folders, journals and other files."""
        self._reads = reads

    def open(self, path: Path) -> contextlib.AbstractContextManager[BinaryIO]:
        """Raises InputError if `path` is refused or cannot be written, and leaves it as it was."""
        self.check(path)
        return replacing(path)

    def check(self, path: Path) -> None:
        if role := self._role(path):
            raise InputError(f"will not overwrite {path}, which is {role}; choose another name")

    def _role(self, path: Path) -> str | None:
        real = Path(os.path.realpath(path))
        names = {path.name.lower(), real.name.lower()}
        if names & {journal.NAME, "journal.lock"} or any(n.endswith(".toml") for n in names):
            return "named as a journal or a config"
        identity = _identity(real)
        if identity is None or not real.is_file():
            return None
        if role := _role_by_content(real):
            return role
        within = {_identity(parent) for parent in real.parents}
        for used, role in self._used.items():
            if used == identity or used in within:
                return role
        return next((self._logged_names[n] for n in names if n in self._logged_names), None)

    @cached_property
    def _logs(self) -> list[Path]:
        folders = []
        for path in self._reads:
            if path.is_dir():
                folders.append(path)
            elif path.name == journal.NAME:
                folders.append(path.parent)
            elif _is_config(path):
                with contextlib.suppress(InputError):
                    folders.append(log_of(path, read_table(path).get("log")))
        return [folder for folder in folders if (folder / journal.NAME).is_file()]

    @cached_property
    def _sessions(self) -> list[tuple[Path, journal.Record]]:
        return [(log, session) for log in self._logs for session in _read_sessions(log)]

    @cached_property
    def _used(self) -> dict[tuple[int, int] | None, str]:
        """The role of each file, and of each folder whose files are all in use."""
        files = [path for path in self._reads if not path.is_dir()]
        used = dict.fromkeys(files, "read by this command")
        # A version 1 log does not say where its config is, so look where it would be by default.
        nearby = {
            file
            for log, session in self._sessions
            for folder in (Path.cwd(), *log.resolve().parents[:2])
            for file in folder.glob(f"{escape(str(session.get('title')))}*")
        }
        logged = {log / str(session.get("config")) for log, session in self._sessions}
        for path in filter(_is_config, [*files, *logged, *nearby]):
            with contextlib.suppress(TourneyError):
                used.update(_files_of(ConfigSource(path).load()[0]))
        used.update({log / "snapshots": "a snapshot of an engine" for log in self._logs})
        identities = {_identity(path): role for path, role in used.items()}
        identities.pop(None, None)
        return identities

    @cached_property
    def _logged_names(self) -> dict[str, str]:
        roles = {}
        for _, session in self._sessions:
            for name, engine in session.get("engines", {}).items():
                facts = engine["identity"]
                options = (str(facts[key]) for key in facts if key.startswith("options."))
                for value in (engine["command"], *facts.get("args", ()), *options):
                    file = PureWindowsPath(_without_flag(value)).name.lower()
                    roles[file] = f"named as a file of the engine {name!r}"
            roles[str(session.get("book", "")).lower()] = "named as the opening book"
        return roles


def write_html(path: Path, html: str, reads: Sequence[Path] = ()) -> None:
    """Writes a report. `reads` is as for `OutputFiles`."""
    if format_of(path) in _NOT_FOR_REPORTS:
        raise InputError(f"{path}: a report is an HTML file; give it another name")
    with OutputFiles(reads).open(path) as file:
        file.write(html.encode(errors="replace"))


def _identity(path: Path) -> tuple[int, int] | None:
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


def _read_sessions(log: Path) -> Iterator[journal.Record]:
    """Passes over the games without parsing them, which is ten times faster than a replay."""
    with contextlib.suppress(OSError), (log / journal.NAME).open("rb") as file:
        for line in iter(lambda: file.readline(journal.MAX_LINE), b""):
            if line.startswith(b'{"type":"session"'):
                with contextlib.suppress(ValueError):
                    yield json.loads(line)


def _files_of(config: Config) -> Iterator[tuple[Path, str]]:
    if book := config.openings.book:
        with contextlib.suppress(InputError):
            files = book_files(book, config.conditions.rules)
            yield from ((file, "the opening book") for file in files)
    for folder in config.conditions.syzygy:
        yield from ((table, "an endgame table") for table in Path(folder).glob("*.rtb?"))
    for spec in config.engines:
        role = f"a file of the engine {spec.name!r}"
        folders = [locate.resolve(spec.folder, spec.cwd)]
        with contextlib.suppress(TourneyError):
            program = locate.find(spec.command, spec.folder)
            yield program, role
            folders.append(program.parent)
            yield from ((file, role) for _, file in side_files.find(spec))
        for home, pattern in product(folders, _IMPLICIT_FILES):
            yield from ((file, role) for file in home.glob(pattern))
        for value in (*spec.args, *spec.options.values(), *spec.env.values()):
            named = locate.resolve(folders[0], _without_flag(value))
            if os.path.isfile(named):  # noqa: PTH113 (Path.is_file raises on a long name)
                yield named, role
            with contextlib.suppress(TourneyError):
                yield from ((network, role) for network in locate.parts(spec, value))
            yield named / "eval_options.txt", role


def _without_flag(value: str) -> str:
    return value.partition("=")[2] if value.startswith("-") else value

"""Keeps `init` from doing harm with a program that it found, and the user did not name.

A script is never started. A compiled program is started only if it holds the words of a protocol,
and then in a temporary copy of its folder.
"""

import mmap
import os
import re
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tourney.text.files import files_under

_COMPILED = re.compile(rb"\x7fELF|MZ|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba[\xbe\xbf]")
_BATCH_FILES = (".bat", ".cmd")  # Windows runs these as scripts, whatever they hold
_LIBRARY = re.compile(r"\.(so(\.\d+)*|dll|dylib)$", re.IGNORECASE)
_PROTOCOL_WORDS = ("uciok", "usiok", "readyok", "bestmove", "protover", "xboard")
_MOST_FILES = 20_000
_MOST_BYTES = 2_000_000_000


def is_compiled(program: Path) -> bool:
    with program.open("rb") as file:
        magic = _COMPILED.match(file.read(4))
    return bool(magic) and program.suffix.lower() not in _BATCH_FILES


def speaks_a_protocol(program: Path, project: Path) -> bool:
    """Whether it holds a protocol's words, or names a library in the project that does."""
    if _holds_any(program, *_PROTOCOL_WORDS):
        return True
    libraries = (file for file in _files(program.parent, project) if _LIBRARY.search(file.name))
    return any(
        _holds_any(program, library.name) and _holds_any(library, *_PROTOCOL_WORDS)
        for library in libraries
    )


def copy_program(program: Path, project: Path, copy: Path) -> Path:
    """The program to start. One that is kept outside the project stays with its own files."""
    real, top = program.resolve(), project.resolve()
    if not real.is_relative_to(top):
        return program
    target = copy / real.relative_to(top)
    _copy_file(real, target)
    return target


def copy_files(folder: Path, project: Path, copy: Path) -> None:
    """Copies as much of the project as the limits allow, beginning with `folder`, which is in it.

    The copy has no links, since a program could write through them.
    """
    sizes = {file: file.stat().st_size for file in _files(folder, project)}
    room = _MOST_BYTES
    for file in sorted(sizes, key=lambda file: (not file.is_relative_to(folder), sizes[file])):
        if sizes[file] <= room:
            room -= sizes[file]
            _copy_file(file, copy / file.relative_to(project))


def _copy_file(file: Path, target: Path) -> None:
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
        target.chmod(0o700)


def _files(folder: Path, project: Path) -> Iterator[Path]:
    """The readable files of both."""
    for top in dict.fromkeys([folder, project]):
        files = islice(files_under(top, skip_unreadable=True), _MOST_FILES)
        yield from (file for file in files if os.access(file, os.R_OK) and file.is_file())


def _holds_any(path: Path, *words: str) -> bool:
    if not path.stat().st_size:
        return False
    # .NET keeps its text in UTF-16.
    forms = [word.encode(form, "replace") for form in ("utf-8", "utf-16-le") for word in words]
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return any(data.find(form) >= 0 for form in forms)

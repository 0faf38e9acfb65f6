"""Appends to a journal. Nothing here removes more from it than a torn last line."""

import codecs
import contextlib
import os
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from tourney.errors import JournalChanged, RunError
from tourney.log.decoder import line_start
from tourney.log.folder import new_subfolder
from tourney.log.journal import HEADERS, MAX_LINE, NAME, is_sealed
from tourney.log.records import Deal, LoggedBatch

_PLANS = line_start(LoggedBatch.TYPE), line_start(Deal.TYPE)
_START = 1024  # bytes that tell one journal from another: the first session's time is in them


class JournalWriter:
    """Only the holder of the folder's lock may write, from any of its threads.

    It keeps a copy of what it writes in a temporary file, so that this run's games can be saved
    if another program deletes or overwrites the journal.
    """

    def __init__(self, folder: Path, sound_bytes: int) -> None:
        """`sound_bytes` is the length of the file as it was read, without a torn last line."""
        self.path = folder / NAME
        self._lock = threading.Lock()
        self._size = self._size_at_start = sound_bytes
        self._copy: IO[bytes] | None = None
        with self._as_fault(), contextlib.ExitStack() as on_failure:
            self._file = on_failure.enter_context(self.path.open("a+b", buffering=0))
            ends_a_line = self._drop_torn_line()
            self._raise_version()
            if not sound_bytes:
                self._write(HEADERS[-1] + b"\n")
            elif not ends_a_line:
                self._write(b"\n")
            self._file.seek(0)
            self._start = self._file.read(min(sound_bytes, _START))
            on_failure.pop_all()
        with contextlib.suppress(OSError):
            self._copy = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115

    def append(self, line: bytes) -> None:
        """Once this returns, the line outlives our process. `sync` makes it outlive the power."""
        with self._lock, self._as_fault():
            self._write_copy(line)
            try:
                self._write(line)
            except OSError:
                self._drop_copy()  # on a full disk, this makes room for the journal
                self._write(line)

    def sync(self) -> None:
        with self._as_fault():
            os.fsync(self._file.fileno())
            if not self.path.exists():
                raise JournalChanged(f"another program deleted {self.path} during the run")
            if not os.path.samestat(os.fstat(self._file.fileno()), self.path.stat()):
                raise JournalChanged(f"another program replaced {self.path} during the run")
            with self._lock:
                self._check_size()

    def surviving_lines(self) -> Iterator[bytes]:
        """The lines that are still sound in the file as we opened it, then those of this run.

        Batches refer to each other by number, so none is kept after a loss, nor any deal. Their
        rounds then count only for their own pairs.
        """
        whole = True
        for line in self._lines():
            whole = whole and line is not None
            if line and line not in HEADERS and (whole or not line.startswith(_PLANS)):
                yield line + b"\n"

    def _lines(self) -> Iterator[bytes | None]:
        """None stands for lines that have been lost."""
        with os.fdopen(os.dup(self._file.fileno()), "rb") as file:
            end = self._size_at_start if self._copy else self._size
            if self._is_another_journal(file):
                yield None
                end = 0
            file.seek(0)
            while file.tell() < end and (raw := file.readline(MAX_LINE)):
                line = raw.removeprefix(codecs.BOM_UTF8).strip()
                yield line if not line or is_sealed(line) else None
            if file.tell() != end:
                yield None
        if self._copy:
            with os.fdopen(os.dup(self._copy.fileno()), "rb") as copy:
                copy.seek(0)
                yield from (line.strip() for line in copy)

    def _is_another_journal(self, file: IO[bytes]) -> bool:
        file.seek(0)
        file.readline(MAX_LINE)
        session = file.readline(MAX_LINE).strip()
        ours = self._start.partition(b"\n")[2].partition(b"\n")[0].strip()
        return is_sealed(session) and not session.startswith(ours)

    def close(self) -> None:
        self._file.close()
        self._drop_copy()

    def _drop_torn_line(self) -> bool:
        """Returns whether what remains ends with a line break."""
        size = self._file.seek(0, os.SEEK_END)
        self._file.seek(max(0, self._size - 1))
        last = self._file.read(min(1, self._size))
        tail = self._file.read(min(MAX_LINE, max(0, size - self._size)))
        if size != self._size + len(tail) or b"\n" in tail or is_sealed(tail.strip()):
            raise RunError(f"another program changed {self.path} after it was read")
        if tail:
            self._file.truncate(self._size)
        return last == b"\n"

    def _raise_version(self) -> None:
        """Done before any newer record is appended, so that an older tourney never meets one."""
        with self.path.open("r+b", buffering=0) as file:
            start = file.read(4096)
            for header in HEADERS[:-1]:
                if header in start:
                    file.seek(start.index(header))
                    file.write(HEADERS[-1])
                    os.fsync(file.fileno())

    def _check_size(self) -> None:
        size = self._file.seek(0, os.SEEK_END)
        if size != self._size:
            what = "shortened" if size < self._size else "changed"
            raise JournalChanged(f"another program {what} {self.path} during the run")

    def _write(self, data: bytes) -> None:
        self._check_size()
        written = 0
        try:
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError:
            if self._file.seek(0, os.SEEK_END) == self._size + written:
                self._file.truncate(self._size)  # or a later record would join the torn one
            raise
        self._size += len(data)

    def _write_copy(self, line: bytes) -> None:
        try:
            if self._copy and self._copy.write(line) != len(line):
                self._drop_copy()
        except OSError:
            self._drop_copy()

    def _drop_copy(self) -> None:
        if self._copy:
            self._copy.close()
            self._copy = None

    @contextlib.contextmanager
    def _as_fault(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"cannot write {self.path}: {error.strerror}") from error


def rescue(writer: JournalWriter) -> Path:
    """Saves what is left of a journal that another program deleted or overwrote.

    Returns the new journal's folder: the old one if its place is free, or else a subfolder.
    """
    folder = writer.path.parent
    try:
        subfolder = new_subfolder(folder, "rescued")
        with (subfolder / NAME).open("xb") as file:
            file.write(HEADERS[-1] + b"\n")
            file.writelines(writer.surviving_lines())
            file.flush()
            os.fsync(file.fileno())
        writer.close()
        if writer.path.exists() and writer.path.stat().st_size:
            folder = subfolder
        else:
            (subfolder / NAME).replace(writer.path)
            subfolder.rmdir()
    except OSError as error:
        raise RunError(f"cannot write in {folder}: {error.strerror}") from error
    return folder

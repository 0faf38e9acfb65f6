"""The append-only file that holds a tournament's only state.

One JSON object a line. The first gives the format's version. Each ends with a CRC-32 of the bytes
before it, so damage is found even when it leaves valid JSON. A last line that was cut short is no
damage: its game was never reported, and it is removed before the next record is written.

Each version reads all records of the versions before it. So an older journal is continued by
raising the version in its first line, which keeps its length, and appending to it.
"""

import codecs
import contextlib
import json
import os
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tourney.errors import DamagedLog, InputError, RunError

VERSION = 2
NAME = "journal.jsonl"
MAX_LINE = 64 << 20
_LOCK = "journal.lock"
_CRC_SIZE = len(',"crc":"00000000"}')

Record = dict[str, Any]


def encode(record: Record) -> bytes:
    body = json.dumps(record, separators=(",", ":"), allow_nan=False).encode()[:-1]
    return body + _seal(body) + b"\n"


def _seal(body: bytes) -> bytes:
    return b',"crc":"%08x"}' % zlib.crc32(body)


def _header(version: int) -> bytes:
    return encode({"type": "header", "format": "tourney-journal", "version": version}).strip()


_HEADERS = [_header(version) for version in range(1, VERSION + 1)]


def _parse(line: bytes) -> Record:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


class JournalReader:
    """Iterates over a journal's records, also while a runner is adding to it."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self.line = 0  # the number of the line last read
        self.sound_bytes = 0  # the length of the file without a torn last line

    def __iter__(self) -> Iterator[Record]:
        try:
            with self.path.open("rb") as file:
                yield from self._records(iter(lambda: file.readline(MAX_LINE), b""))
        except FileNotFoundError:
            return
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}") from error

    def damage(self, what: str) -> DamagedLog:
        return DamagedLog(
            f"{self.path}, line {self.line}: {what}. Restore the file from a copy; or, if the line "
            "is a game, keep a copy and delete that line, and the game will be played again"
        )

    def _records(self, lines: Iterator[bytes]) -> Iterator[Record]:
        opened = False
        for self.line, raw in enumerate(lines, 1):
            line = raw.strip() if opened else raw.removeprefix(codecs.BOM_UTF8).strip()
            sealed = line[-_CRC_SIZE:] == _seal(line[:-_CRC_SIZE])
            record = _parse(line)
            if not opened:
                self._check_version(record)
            ours = opened or any(header.startswith(line.rstrip(b"\0")) for header in _HEADERS)
            if ours and not sealed and not raw.endswith(b"\n") and len(raw) < MAX_LINE:
                return
            self.sound_bytes += len(raw)
            if not line:
                continue
            if not sealed or not record:
                game = f" (game {record['id']})" if "id" in record else ""
                raise self.damage(f"this record{game} is damaged or has been edited")
            if opened:
                yield record
            elif line not in _HEADERS:
                raise self.damage("this is not the first line of a tourney journal")
            opened = True

    def _check_version(self, record: Record) -> None:
        version = record.get("version")
        if isinstance(version, int) and version > VERSION:
            raise InputError(
                f"{self.path} has format version {version}, written by a newer tourney; this one "
                f"reads up to version {VERSION}. Upgrade tourney to open it"
            )


class JournalWriter:
    """Only the holder of the folder's lock may write."""

    def __init__(self, folder: Path, sound_bytes: int) -> None:
        self._path = folder / NAME
        with self._as_fault():
            self._file = self._path.open("a+b", buffering=0)
            self._size = self._file.truncate(sound_bytes)
            self._file.seek(max(0, sound_bytes - 1))
            last = self._file.read(1)
            self._raise_version()
        if not sound_bytes:
            self._write(_HEADERS[-1] + b"\n")
        elif last != b"\n":
            self._write(b"\n")

    def append(self, record: Record) -> None:
        """Once this returns, the record outlives our process. `sync` makes it outlive the power."""
        self._write(encode(record))

    def sync(self) -> None:
        with self._as_fault():
            os.fsync(self._file.fileno())
            if not os.path.samestat(os.fstat(self._file.fileno()), self._path.stat()):
                raise RunError(f"another program replaced {self._path} during the run")

    def close(self) -> None:
        self._file.close()

    def _raise_version(self) -> None:
        """Done before any newer record is appended, so that an older tourney never meets one."""
        with self._path.open("r+b", buffering=0) as file:
            start = file.read(4096)
            for header in _HEADERS[:-1]:
                if header in start:
                    file.seek(start.index(header))
                    file.write(_HEADERS[-1])
                    os.fsync(file.fileno())

    def _write(self, data: bytes) -> None:
        with self._as_fault():
            if self._file.seek(0, os.SEEK_END) != self._size:
                raise RunError(f"another program changed {self._path} during the run")
            try:
                written = 0
                while written < len(data):
                    written += self._file.write(data[written:])
            except OSError:
                self._file.truncate(self._size)  # or a later record would join the torn one
                raise
        self._size += len(data)

    @contextlib.contextmanager
    def _as_fault(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"cannot write {self._path}: {error.strerror}") from error


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the log folder, and keeps other runners out of it."""
    lock = FileLock(folder / _LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=1)  # `is_running` holds it for an instant
    except Timeout as error:
        raise InputError(
            f"another tourney is already running on the log {folder}; "
            "`tourney status` shows its progress"
        ) from error
    except OSError as error:
        raise InputError(f"cannot use the log folder {folder}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


def is_running(folder: Path) -> bool:
    try:
        with FileLock(folder / _LOCK, timeout=0.1):
            return False
    except Timeout:
        return True
    except OSError:  # a folder that we may only read
        return False


def set_aside(folder: Path, names: tuple[str, ...]) -> Path | None:
    """Moves the journal and the named files into a new subfolder, itself a log folder."""
    if not (folder / NAME).exists():
        return None
    stamp = time.strftime("old-%Y%m%d-%H%M%S")
    old, copies = folder / stamp, 1
    while old.exists():
        copies += 1
        old = folder / f"{stamp}-{copies}"
    try:
        old.mkdir()
        for name in (NAME, *names):
            if (folder / name).exists():
                (folder / name).rename(old / name)
    except OSError as error:
        raise RunError(f"cannot move the old log to {old}: {error.strerror}") from error
    return old

"""The append-only file that holds a tournament's only state.

One JSON object a line. The first gives the format's version. Each ends with a CRC-32 of the bytes
before it, so damage is found even when it leaves valid JSON. A last line that was cut short is no
damage: its game was never reported, and it is removed before the next record is written.

Each version reads all records of the versions before it. So an older journal is continued by
raising the version in its first line, which keeps its length, and appending to it.
"""

import codecs
import json
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tourney.errors import DamagedLog, InputError

VERSION = 3
NAME = "journal.jsonl"
MAX_LINE = 64 << 20
_CRC_SIZE = len(',"crc":"00000000"}')

Record = dict[str, Any]


def encode(record: Record) -> bytes:
    body = json.dumps(record, separators=(",", ":"), allow_nan=False).encode()[:-1]
    return body + _seal(body) + b"\n"


def _seal(body: bytes) -> bytes:
    return b',"crc":"%08x"}' % zlib.crc32(body)


def _header(version: int) -> bytes:
    return encode({"type": "header", "format": "tourney-journal", "version": version}).strip()


HEADERS = [_header(version) for version in range(1, VERSION + 1)]


def _parse(line: bytes) -> Record:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def is_sealed(line: bytes) -> bool:
    """Whether a line, without its line break, ends with its own checksum."""
    return line[-_CRC_SIZE:] == _seal(line[:-_CRC_SIZE])


class JournalReader:
    """Iterates over a journal's records, also while a runner is adding to it.

    Each iteration continues where the last one stopped.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self.line = 0  # the number of the line last read
        self.offset = 0  # where that line starts
        self.sound_bytes = 0  # how much has been read; a torn last line is no part of it
        self._last = b"\n"  # the last bytes read
        self._opened = False

    def __iter__(self) -> Iterator[Record]:
        try:
            with self.path.open("rb") as file:
                file.seek(self.sound_bytes)
                yield from self._records(iter(lambda: file.readline(MAX_LINE), b""))
        except FileNotFoundError:
            return
        except OSError as error:
            raise self._unreadable(error) from error

    def replaced(self) -> bool:
        """Whether the file no longer continues what has been read, as after `--fresh`."""
        if self.line < 2:  # only the header, which is the same in all journals
            return False
        try:
            with self.path.open("rb") as file:
                file.seek(self.sound_bytes - len(self._last))
                return file.read(len(self._last)) != self._last
        except OSError:
            return True

    def records_at(self, offsets: Iterable[int]) -> Iterator[Record]:
        """The records that were read at these offsets."""
        try:
            with self.path.open("rb") as file:
                for offset in offsets:
                    file.seek(offset)
                    line = file.readline(MAX_LINE).strip()
                    if not is_sealed(line):
                        raise DamagedLog(f"{self.path} changed while it was being read")
                    yield _parse(line)
        except OSError as error:
            raise self._unreadable(error) from error

    def damage(self, what: str) -> DamagedLog:
        return DamagedLog(
            f"{self.path}, line {self.line}: {what}. Restore the file from a copy. If there is "
            "none and the line is a game, remove that line, and the next run plays the game again"
        )

    def _unreadable(self, error: OSError) -> InputError:
        return InputError(f"cannot read {self.path}: {error.strerror}")

    def _records(self, lines: Iterator[bytes]) -> Iterator[Record]:
        for raw in lines:
            opened = self._opened
            line = raw.strip() if opened else raw.removeprefix(codecs.BOM_UTF8).strip()
            sealed = is_sealed(line)
            record = _parse(line)
            if not opened:
                self._check_version(record)
            ours = opened or any(header.startswith(line.rstrip(b"\0")) for header in HEADERS)
            if ours and not sealed and not raw.endswith(b"\n") and len(raw) < MAX_LINE:
                return
            self.line += self._last.endswith(b"\n")
            if line and (problem := _problem(line, sealed, record, opened)):
                error = self.damage(problem)
                self.line -= 1  # the next iteration meets it again
                raise error
            self.offset, self._last = self.sound_bytes, raw[-64:]
            self.sound_bytes += len(raw)
            if line:
                self._opened = True
                if opened:
                    yield record

    def _check_version(self, record: Record) -> None:
        version = record.get("version")
        if isinstance(version, int) and version > VERSION:
            raise InputError(
                f"{self.path} has format version {version}, written by a newer tourney; this one "
                f"reads up to version {VERSION}. Upgrade tourney to open it"
            )


def _problem(line: bytes, sealed: bool, record: Record, after_header: bool) -> str | None:
    if not sealed or not record:
        game = f" (game {record['id']})" if "id" in record else ""
        return f"this record{game} is damaged or has been edited"
    if not after_header and line not in HEADERS:
        return "this is not the first line of a tourney journal"
    return None

"""Reads a journal's lines, checks them, and gives them out as records."""

import codecs
import contextlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

from tourney.errors import DamagedLog, InputError
from tourney.log.decoder import Decoder, Record, line_start
from tourney.log.game_records import LoggedGame
from tourney.log.journal import HEADERS, MAX_LINE, NAME, VERSION, is_sealed
from tourney.text.safe import excerpt

# What a sealed line of nonsense may cause.
_INVALID = (LookupError, TypeError, ValueError, OverflowError, AttributeError, RecursionError)

_Kind = TypeVar("_Kind", bound=Record)


class JournalReader:
    """Iterates over a journal's records, also while a runner is adding to it.

    Each iteration continues where the last one stopped.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self._decoder = Decoder()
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

    def games_at(self, offsets: Iterable[int]) -> Iterator[LoggedGame]:
        """The games that were read at these offsets. Any thread may ask."""
        try:
            with self.path.open("rb") as file:
                for offset in offsets:
                    file.seek(offset)
                    line = file.readline(MAX_LINE).strip()
                    game = self._decoder.decode(line) if is_sealed(line) else None
                    if not isinstance(game, LoggedGame):
                        raise DamagedLog(f"{self.path} changed while it was being read")
                    yield game
        except OSError as error:
            raise self._unreadable(error) from error

    def skim(self, kind: type[_Kind]) -> Iterator[_Kind]:
        """The records of one kind, many times faster than a replay. It passes over any damage."""
        decoder, start = Decoder(), line_start(kind.TYPE)
        with contextlib.suppress(OSError), self.path.open("rb") as file:
            for line in iter(lambda: file.readline(MAX_LINE), b""):
                if line.startswith(start):
                    with contextlib.suppress(*_INVALID):
                        yield cast(_Kind, decoder.decode(line))

    @contextlib.contextmanager
    def checking(self) -> Iterator[None]:
        """Takes an error in using a record for damage to the line last read."""
        try:
            yield
        except _INVALID as error:
            raise self._invalid(error) from error

    def _invalid(self, error: Exception) -> DamagedLog:
        why = f" ({error})" if type(error) is ValueError else ""
        return self._damage(f"this record is not valid here{excerpt(why)}")

    def _damage(self, what: str) -> DamagedLog:
        return DamagedLog(
            f"{self.path}, line {self.line}: {what}. Restore the file from a copy. If there is "
            "none and the line is a game, remove that line, and the next run plays the game again"
        )

    def _unreadable(self, error: OSError) -> InputError:
        return InputError(f"cannot read {self.path}: {error.strerror}")

    def _records(self, lines: Iterator[bytes]) -> Iterator[Record]:
        for raw in lines:
            line = raw.strip() if self._opened else raw.removeprefix(codecs.BOM_UTF8).strip()
            if not self._opened:
                self._check_version(line)
            sealed = is_sealed(line)
            ours = self._opened or any(each.startswith(line.rstrip(b"\0")) for each in HEADERS)
            if ours and not sealed and not raw.endswith(b"\n") and len(raw) < MAX_LINE:
                return
            self.line += self._last.endswith(b"\n")
            try:
                record = self._record(line, sealed) if line else None
            except DamagedLog:
                self.line -= 1  # the next iteration meets it again
                raise
            self.offset, self._last = self.sound_bytes, raw[-64:]
            self.sound_bytes += len(raw)
            if record is not None:
                yield record

    def _record(self, line: bytes, sealed: bool) -> Record | None:
        """None for the header."""
        if not sealed:
            game_id = _parse(line).get("id")
            game = f" (game {game_id})" if game_id else ""
            raise self._damage(f"this record{game} is damaged or has been edited")
        if self._opened:
            try:
                return self._decoder.decode(line)
            except _INVALID as error:
                raise self._invalid(error) from error
        if line not in HEADERS:
            raise self._damage("this is not the first line of a tourney journal")
        self._opened = True
        return None

    def _check_version(self, header: bytes) -> None:
        version = _parse(header).get("version")
        if isinstance(version, int) and version > VERSION:
            raise InputError(
                f"{self.path} has format version {version}, written by a newer tourney; this one "
                f"reads up to version {VERSION}. Upgrade tourney to open it"
            )


def _parse(line: bytes) -> dict[str, Any]:
    """For a header or a damaged line."""
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}

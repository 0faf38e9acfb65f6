"""Tells when a file that another program writes is complete."""

import time
from collections.abc import Collection
from pathlib import Path

from tourney import system
from tourney.config.loading import ConfigSource
from tourney.config.toml_file import read_table

SETTLE_SECONDS = 5.0
_CUT_SHORT = 6  # times as long, for a config that is only the beginning of the one before

Version = tuple[tuple[str, int, int], ...]  # each file's name, size and time of change


def version_of(path: Path) -> Version:
    """Of a file, or of the files in a folder. Empty if there are none."""
    try:
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        states = [(file.name, file.stat()) for file in files]
    except OSError:
        return ()
    return tuple((name, s.st_size, max(s.st_mtime_ns, s.st_ctime_ns)) for name, s in states)


class FileWatch:
    """A file is complete once it has stayed the same for a while, and nobody has it open to write.

    Only the first call trusts the files' own times, which another machine's clock may have set.
    """

    def __init__(self) -> None:
        self._seen: dict[Path, tuple[Version, float]] | None = None  # and since when

    def complete(self, paths: Collection[Path]) -> set[Path]:
        now, first, before = time.monotonic(), self._seen is None, self._seen or {}
        self._seen, settled = {}, set()
        for path in paths:
            version = version_of(path)
            old, since = before.get(path, ((), now))
            if first and version:
                since = now - max(0.0, time.time() - max(ns for *_, ns in version) / 1e9)
            elif version != old:
                since = now
            self._seen[path] = version, since
            if now - since >= SETTLE_SECONDS and any(size for _, size, _ in version):
                settled.add(path)
        busy = system.files_being_written() if settled else set()
        busy |= {file.parent for file in busy}
        return {path for path in settled if path.resolve() not in busy}


class ConfigWatch:
    """Reads a config only once it seems to be saved whole, since half of one may be valid too."""

    def __init__(self, source: ConfigSource) -> None:
        self._source = source
        self._settled = source if source.table is not None else self._as_it_is()
        self._text = self._read_text()
        self._new_text, self._since = self._text, time.monotonic()

    def settled(self) -> ConfigSource:
        """The latest whole one. Raises InputError if that is not valid TOML."""
        path, text = self._source.path, self._read_text()
        if text != self._new_text:
            self._new_text, self._since = text, time.monotonic()
        if text == self._text or self._source.table is not None:
            return self._settled
        wait = SETTLE_SECONDS * (_CUT_SHORT if self._text.startswith(text) else 1)
        if time.monotonic() - self._since < wait or path.resolve() in system.files_being_written():
            return self._settled
        source = self._as_it_is()
        if self._read_text() == text:
            self._settled, self._text = source, text
        return self._settled

    def differs_from(self, source: ConfigSource) -> bool:
        """Whether the file, at the latest look, was not what `source` was read from."""
        return self._source.table is None and (
            source is not self._settled or self._new_text != self._text
        )

    def _as_it_is(self) -> ConfigSource:
        return ConfigSource(self._source.path, read_table(self._source.path))

    def _read_text(self) -> bytes:
        try:
            return self._source.path.read_bytes()
        except OSError:
            return b""

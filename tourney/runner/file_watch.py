"""Tells when a file that another program writes is complete."""

import time
from collections.abc import Collection
from pathlib import Path

from tourney import system

SETTLE_SECONDS = 5.0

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

"""A file of all that is said to and by engines, for debugging."""

import contextlib
from datetime import datetime
from pathlib import Path

from tourney.engines.process.child import decode


class Traffic:
    """The file is a convenience, so a failure to write it never disturbs a game."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("a", encoding="utf-8", buffering=1)

    def write(self, engine: str, pid: int, direction: str, data: bytes) -> None:
        head = f"{datetime.now():%H:%M:%S.%f} {engine}[{pid}] {direction} "
        with contextlib.suppress(OSError):
            for line in decode(data).splitlines():
                text = head + line
                self._file.write((text if text.isprintable() else repr(text)[1:-1]) + "\n")

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._file.close()

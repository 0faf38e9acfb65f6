"""A file of all that is said to and by engines, for debugging."""

import contextlib
from datetime import datetime
from pathlib import Path

from tourney import system
from tourney.engines.process.child import decode


class Traffic:
    """The file is a convenience, so a failure to write it never disturbs a game."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = system.open_for_appending(path)

    def write(self, engine: str, pid: int, direction: str, data: bytes) -> None:
        head = f"{datetime.now():%H:%M:%S.%f} {engine}[{pid}] {direction} "
        lines = (head + line for line in decode(data).splitlines())
        text = "".join((line if line.isprintable() else repr(line)[1:-1]) + "\n" for line in lines)
        with contextlib.suppress(OSError):
            self._file.write(text.encode())  # in one piece, as other workers write here too

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._file.close()

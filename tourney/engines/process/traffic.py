"""A file of all that is said to and by engines, for debugging."""

import contextlib
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from tourney import system
from tourney.engines.masking import Mask
from tourney.engines.process.child import Tap, decode
from tourney.engines.spec import EngineSpec

_LONGEST_LINE = 1 << 16  # bytes; a longer one is written in parts


class _Lines:
    """Holds an unfinished line back, since a secret may be split between two reads."""

    def __init__(self, mask: Mask) -> None:
        self._mask = mask
        self._held = b""
        self._is_cut = False  # whether the held line's start has been written

    def take(self, data: bytes) -> str:
        """The masked text that is ready to write. No `data` means that the stream has ended."""
        held = self._held + data
        end = held.rfind(b"\n") + 1
        cuts = not data or len(held) - end > _LONGEST_LINE
        ready, self._held = (held, b"") if cuts else (held[:end], held[end:])
        if not ready:
            return ""
        text = decode(ready)
        text = self._mask.after_cut(text.lstrip("\ufffd")) if self._is_cut else self._mask(text)
        self._is_cut = cuts
        return self._mask.before_cut(text.rstrip("\ufffd")) if cuts else text


class Traffic:
    """The file is a convenience, so a failure to write it never disturbs a game."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = system.open_for_appending(path)

    def tap(self, spec: EngineSpec, inherited: Mapping[str, str]) -> Tap:
        """For one process of this engine."""
        mask = Mask.of(spec, inherited)
        streams = {"<": _Lines(mask), "!": _Lines(mask)}

        def record(pid: int, direction: str, data: bytes) -> None:
            stream = streams.get(direction)
            text = stream.take(data) if stream else mask.sent(decode(data))
            if text:
                self.write(spec.name, pid, direction, text.encode())

        return record

    def write(self, engine: str, pid: int, direction: str, data: bytes) -> None:
        head = f"{datetime.now():%H:%M:%S.%f} {engine}[{pid}] {direction} "
        lines = (head + line for line in decode(data).splitlines())
        text = "".join((line if line.isprintable() else repr(line)[1:-1]) + "\n" for line in lines)
        with contextlib.suppress(OSError):
            self._file.write(text.encode())  # in one piece, as other workers write here too

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._file.close()

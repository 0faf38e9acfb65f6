"""Makes a redirected standard stream behave on Windows as it does elsewhere."""

import errno
import io
import os
from typing import Any, TextIO


class PipeFile(io.FileIO):
    """Windows reports a pipe whose reader has gone as an invalid argument."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno != errno.EINVAL:
                raise
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error


def reopened(stream: TextIO) -> TextIO:
    """The stream in UTF-8, where Python would use a code page that lacks δ or Japanese.

    A console is left alone, as Python writes Unicode to it.
    """
    raw = getattr(getattr(stream, "buffer", None), "raw", getattr(stream, "buffer", None))
    if not isinstance(raw, io.FileIO):
        return stream
    stream.flush()
    encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
    file = io.BufferedWriter(PipeFile(raw.fileno(), "w", closefd=False))
    return io.TextIOWrapper(file, encoding, stream.errors, line_buffering=True)

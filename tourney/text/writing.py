"""Writes a file so that it is replaced whole or not at all."""

import contextlib
import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from tourney.errors import InputError


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends without an error."""
    try:
        with path.open("ab") if is_stream(path) else _staged(path) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def is_stream(path: Path) -> bool:
    """A device or a pipe is written to, also when the shell has pointed it at a file."""
    named = path.parent in (Path("/dev"), Path("/dev/fd"))
    return named or (path.exists() and not path.is_file())


@contextlib.contextmanager
def _staged(path: Path) -> Iterator[BinaryIO]:
    real = Path(os.path.realpath(path))  # a link stays a link
    existed = real.exists()
    if existed and not os.access(real, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    staged = real.with_name(f".tourney-{secrets.token_hex(6)}.tmp")
    try:
        with staged.open("xb") as file:
            yield file
            if existed:
                shutil.copymode(real, staged)
                file.flush()
                os.fsync(file.fileno())  # or a power cut could leave neither version
        staged.replace(real)
    finally:
        staged.unlink(missing_ok=True)

"""Tells cheaply that a file or a folder may have changed."""

import os
import stat
from typing import NamedTuple


class Stamp(NamedTuple):
    is_file: bool
    size: int
    inode: int
    modified: int  # nanoseconds
    touched: int  # also by a new link or mode; a copy that keeps `modified` cannot keep this

    def same_contents(self, other: "Stamp | None") -> bool:
        return other is not None and self._replace(touched=0) == other._replace(touched=0)


def stamp_of(path: str | os.PathLike[str]) -> Stamp | None:
    """None if there is nothing at this path. Links are followed."""
    try:
        status = os.stat(path)  # noqa: PTH116 (several times as fast)
    except (OSError, ValueError):
        return None
    is_file = stat.S_ISREG(status.st_mode)
    return Stamp(is_file, status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)

"""Makes a file appear in a second folder, also where symbolic links need a privilege."""

import contextlib
import shutil
from pathlib import Path


def link_or_copy(path: Path, link: Path) -> None:
    """Windows refuses most users a symbolic link. A folder is then left out.

    A file gets a hard link. On another drive only a DLL is copied, as its program cannot start
    without it. Whatever is at `link` already stays.
    """
    with contextlib.suppress(OSError):
        link.symlink_to(path)
    if link.exists() or link.is_symlink() or not path.is_file():
        return
    try:
        link.hardlink_to(path)
    except OSError:
        if path.suffix.lower() == ".dll":
            shutil.copy(path, link)

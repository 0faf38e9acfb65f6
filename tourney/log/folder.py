"""The log folder: its lock, and moving an old journal into a subfolder."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from tourney import system
from tourney.errors import InputError, RunError
from tourney.log.journal import HEADERS, NAME

REPORT = "report.html"
TRAFFIC = "traffic.log"

_LOCK = "journal.lock"
_IGNORE, _IGNORE_ALL = ".gitignore", b"# Made by tourney, with this log.\n*\n"
_TRIES, _PAUSE = 20, 0.05  # `is_running` holds a lock for an instant


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the log folder, and keeps other runners out of it.

    The folder itself is locked, so deleting a file unlocks nothing. The lock file is for Windows,
    which cannot lock a folder or delete an open file, and for other machines on a network drive.
    """
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _lock_folder(folder, stack)
            stack.enter_context(FileLock(folder / _LOCK, timeout=_TRIES * _PAUSE))
        except (Timeout, BlockingIOError) as error:
            raise InputError(
                f"another tourney is already running on the log {folder}; "
                "`tourney status` shows its progress"
            ) from error
        except OSError as error:
            raise InputError(f"cannot use the log folder {folder}: {error.strerror}") from error
        yield


def _lock_folder(folder: Path, stack: contextlib.ExitStack) -> None:
    for _ in range(_TRIES):
        with contextlib.suppress(BlockingIOError):
            return stack.enter_context(system.lock_folder(folder))
        time.sleep(_PAUSE)
    raise BlockingIOError


def is_running(folder: Path) -> bool:
    """It writes nothing, so it also works for a user who can only read the folder."""
    return system.is_locked(folder) or system.is_locked(folder / _LOCK)


def make_hidden_from_git(folder: Path) -> None:
    """Leaves a folder that exists as it is, since it may hold the user's own files."""
    with contextlib.suppress(OSError):  # `locked` says why a folder cannot be made
        folder.mkdir(parents=True)
        (folder / _IGNORE).write_bytes(_IGNORE_ALL)


def remove_if_unused(folder: Path) -> None:
    """Removes a log in which no run has begun. Any other file keeps the folder there."""
    with contextlib.suppress(OSError, InputError):
        journal = folder / NAME
        if not folder.is_dir() or is_running(folder):
            return
        with locked(folder):
            if journal.exists() and not _is_header_only(journal):
                return
            journal.unlink(missing_ok=True)
        (folder / _LOCK).unlink(missing_ok=True)
        if (folder / _IGNORE).exists() and (folder / _IGNORE).read_bytes() == _IGNORE_ALL:
            (folder / _IGNORE).unlink()
        folder.rmdir()


def _is_header_only(journal: Path) -> bool:
    with journal.open("rb") as file:
        return file.read(2 * len(HEADERS[-1])).strip() == HEADERS[-1]


def new_subfolder(folder: Path, prefix: str) -> Path:
    """Makes a subfolder whose name has the date and time."""
    stamp = f"{prefix}-{time.strftime('%Y%m%d-%H%M%S')}"
    path, copies = folder / stamp, 1
    while path.exists():
        copies += 1
        path = folder / f"{stamp}-{copies}"
    path.mkdir(parents=True)
    return path


def move_to_old(folder: Path) -> Path | None:
    """Moves the journal and what goes with it into a new subfolder, itself a log folder."""
    if not (folder / NAME).exists():
        return None
    try:
        old = new_subfolder(folder, "old")
        matches = [path.name for path in folder.glob("match-*")]  # a tuning's closing matches
        for name in (NAME, REPORT, TRAFFIC, *matches):
            if (folder / name).exists():
                (folder / name).rename(old / name)
    except OSError as error:
        raise RunError(f"cannot move the old log in {folder}: {error.strerror}") from error
    return old

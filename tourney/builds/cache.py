"""The folder of builds, which any number of runs share.

An entry is changed only under its lock. It counts as built only once it has its record, which is
written last and deleted first. A run holds each entry that it uses, and none that is held is
deleted. Locks and holds end with their process.
"""

import asyncio
import contextlib
import math
import os
import shutil
import stat
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from tourney import system
from tourney.builds.counts import Bench
from tourney.errors import InputError

_LIMIT_VARIABLE = "TOURNEY_CACHE_GB"
_USUAL_LIMIT = "5"
_LOCK_PAUSE = 0.1  # seconds
_UNFINISHED_KEPT = 86400  # seconds: it has the output of a failed build, or is being received


class Record(BaseModel):
    size: int  # bytes
    time: float = Field(default_factory=time.time)  # tells a build from the same commit's next
    depth: int = 0  # of its commit
    programs: dict[str, str] = {}  # the digests of those that have been asked for, by path
    benches: dict[str, Bench | None] = {}  # by a digest of how the program is started


@dataclass(frozen=True)
class Entry:
    folder: Path

    @property
    def copy(self) -> Path:
        """It is built where it stays, since a program may know its own path."""
        return self.folder / "copy"

    @property
    def output(self) -> Path:
        return self.folder / "output.txt"

    @property
    def _record(self) -> Path:
        return self.folder / "record.json"

    def read(self) -> Record | None:
        try:
            return Record.model_validate_json(self._record.read_bytes())
        except (OSError, ValidationError):
            return None

    def write(self, record: Record) -> None:
        partial = self._record.with_suffix(".partial")
        partial.write_text(record.model_dump_json(), encoding="utf-8")
        partial.replace(self._record)

    def clear(self) -> None:
        self._record.unlink(missing_ok=True)
        remove(self.copy)
        self.output.unlink(missing_ok=True)

    @contextlib.asynccontextmanager
    async def locked(self, on_wait: Callable[[], None] = lambda: None) -> AsyncIterator[None]:
        lock = self._lock()
        while not _acquired(lock):
            on_wait()
            await asyncio.sleep(_LOCK_PAUSE)
        try:
            self.folder.mkdir(exist_ok=True)
            os.utime(self.folder)  # the time of its last use
            yield
        finally:
            lock.release()

    def hold(self) -> object:
        """Under the lock. The entry is held for as long as the answer is kept."""
        system.allow_many_files()
        for unheld in self._holds():
            if not system.is_locked(unheld):
                unheld.unlink(missing_ok=True)
        lock = FileLock(self.folder / f"{os.urandom(8).hex()}.hold", thread_local=False)
        lock.acquire()
        return lock

    def is_held(self) -> bool:
        return any(map(system.is_locked, self._holds()))

    def evict(self) -> bool:
        lock = self._lock()
        if not _acquired(lock):
            return False
        try:
            if self.is_held():
                return False
            self.clear()
            remove(self.folder)
        except OSError:
            return False
        finally:
            lock.release()
        return True

    def _holds(self) -> list[Path]:
        return list(self.folder.glob("*.hold"))

    def _lock(self) -> BaseFileLock:
        """It outlives the entry. If it were deleted, two runs could each lock a new one."""
        return FileLock(self.folder.with_suffix(".lock"), thread_local=False)


def user_cache_folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME", "").strip()
    usual = platformdirs.user_cache_path("tourney", appauthor=False)
    return Path(home, "tourney").absolute() if home else usual


@dataclass(frozen=True)
class Cache:
    folder: Path
    limit: float  # bytes

    @classmethod
    def of_user(cls) -> "Cache":
        text = os.environ.get(_LIMIT_VARIABLE) or _USUAL_LIMIT
        try:
            gigabytes = float(text)
        except ValueError:
            gigabytes = math.nan
        if not gigabytes >= 0:
            raise InputError(f"{_LIMIT_VARIABLE} should be a number of gigabytes, not {text!r:.60}")
        return cls(user_cache_folder() / "builds", gigabytes * 1e9)

    def entry(self, name: str) -> Entry:
        self.folder.mkdir(parents=True, exist_ok=True)
        return Entry(self.folder / name)

    def trim(self) -> None:
        """Deletes those that have gone unused for longest, until the rest fit the limit."""
        entries = []
        for folder in self.folder.iterdir():
            with contextlib.suppress(OSError):  # another run may be deleting it
                record, used = Entry(folder).read(), folder.stat().st_mtime
                if record:
                    entries.append((used, record.size, folder))
                elif folder.is_dir() and time.time() - used > _UNFINISHED_KEPT:
                    Entry(folder).evict()
        total = sum(size for _, size, _ in entries)
        for _, size, folder in sorted(entries):
            if total > self.limit and Entry(folder).evict():
                total -= size


def _acquired(lock: BaseFileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True


def size_of(folder: Path) -> int:
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sum(file.lstat().st_size for file in files)


def remove(folder: Path) -> None:
    """Git and some compilers leave files and folders that are read-only."""
    shutil.rmtree(folder, ignore_errors=True)
    if not folder.exists():
        return
    folder.chmod(stat.S_IRWXU)
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *files)):
            if not path.is_symlink():
                path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder)

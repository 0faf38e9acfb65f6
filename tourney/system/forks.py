"""Keeps our pipes and locks from a child that the Python API's caller forks during a run.

A pipe that such a child held would never close, and a lock would never be freed.
"""

import os
import threading
import weakref
from typing import Protocol


class _File(Protocol):
    @property
    def closed(self) -> bool: ...

    def fileno(self) -> int: ...


# Hold it from opening a file until that is closed or kept from forks. A fork waits for it.
no_forks = threading.RLock()

_files: "weakref.WeakSet[_File]" = weakref.WeakSet()


def keep_from_forks(*files: _File | None) -> None:
    with no_forks:
        _files.update(file for file in files if file)


def _drop_files() -> None:
    """Their numbers stay taken, since the child still has the objects and may close them."""
    try:
        with open(os.devnull, "r+b", buffering=0) as nothing:  # noqa: PTH123
            for file in _files:
                if not file.closed:
                    os.dup2(nothing.fileno(), file.fileno(), inheritable=False)
        _files.clear()
    finally:
        no_forks.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=no_forks.acquire, after_in_parent=no_forks.release, after_in_child=_drop_files
    )

"""Linux's control groups, by which a container or a batch job has only part of a machine."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import psutil

# For each version: the files of the limit and of the use, and how its figures' names begin.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)
_CACHES = ("active_file", "inactive_file")  # which can be dropped, and so count as available


class Memory(NamedTuple):
    """In bytes."""

    total: int
    available: int


def control_groups(root: Path, controller: str) -> Iterator[Path]:
    """Our group and those above it. In a container, the top one is the container's own."""
    try:
        lines = os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = PurePosixPath(name.lstrip("/"))
            for above in (group, *group.parents):
                yield root / "sys/fs/cgroup" / (controller if controllers else "") / above


def memory(root: Path = Path("/")) -> Memory:
    """The machine's, or less where a control group has a limit, as `docker run --memory` sets."""
    machine = psutil.virtual_memory()
    total, available = machine.total, machine.available
    for folder in control_groups(root, "memory"):
        for limit_file, use_file, prefix in _MEMORY_FILES:
            with contextlib.suppress(OSError, ValueError):  # no limit is "max", or a huge number
                limit = int((folder / limit_file).read_bytes())
                if limit < machine.total:
                    words = (folder / "memory.stat").read_text("ascii").split()
                    cached = sum(int(words[words.index(prefix + name) + 1]) for name in _CACHES)
                    used = int((folder / use_file).read_bytes()) - cached
                    total, available = min(total, limit), min(available, limit - used)
    return Memory(total, available)

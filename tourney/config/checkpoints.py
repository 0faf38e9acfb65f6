"""The files that a glob matches, in natural order, and the number of each."""

import glob
import os
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

_DIGITS = re.compile(r"([0-9]+)")


def matches(pattern: str, folder: Path, most: int) -> list[str]:
    """Up to `most` paths, written as the pattern is: from `folder`, unless it is absolute."""
    pattern = os.path.expanduser(pattern.replace("\\", "/"))  # noqa: PTH111
    found = glob.iglob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (takes any path)
    return sorted({Path(path).as_posix() for path in islice(found, most)}, key=_natural_key)


def numbers(paths: Sequence[str]) -> list[int]:
    """The first number in the paths that tells them all apart, or else each one's place."""
    found = [[int(digits) for digits in _DIGITS.findall(path)] for path in paths]
    if len(found) == 1:
        return found[0][-1:] or [1]
    columns = (list(column) for column in zip(*found, strict=False))
    places = list(range(1, len(paths) + 1))
    return next((column for column in columns if len(set(column)) == len(paths)), places)


def _natural_key(path: str) -> tuple[list[str | int], str]:
    parts = _DIGITS.split(path.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path

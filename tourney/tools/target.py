"""Which log a command's TARGET stands for, and what kind of result it holds."""

import os
from collections.abc import Iterator
from pathlib import Path

from tourney.config.toml_file import log_of, read_table
from tourney.errors import InputError
from tourney.log import journal
from tourney.log.reading import no_log
from tourney.standings.kinds import LoggedStandings
from tourney.standings.reading import read_standings
from tourney.text.phrases import listed
from tourney.tuning.status import is_tuning, read_tuning

_DEEPEST = 3  # folders
_PARTS_OF_A_LOG = "old-", "match-", "snapshots"


def find_log(target: Path) -> Path:
    """The log folder that a config file, a log folder or a journal stands for."""
    if target.is_dir():
        folder = target
    elif target.name == journal.NAME:
        folder = target.parent
    else:
        folder = log_of(target, read_table(target).get("log"))
    if is_folder_of_logs(folder):
        names = listed(list(logs_in(folder)), most=4)
        raise InputError(f"{folder} is a folder of logs, so name one of those in it: {names}")
    if not _is_log(folder):
        raise no_log(folder)
    return folder


def is_folder_of_logs(target: Path) -> bool:
    return not _is_log(target) and any(_logs_under(target, _DEEPEST))


def logs_in(folder: Path) -> dict[str, Path]:
    """By their paths from the folder. What a log keeps as its own is not among them."""
    return {log.relative_to(folder).as_posix(): log for log in _logs_under(folder, _DEEPEST)}


def _logs_under(folder: Path, depth: int) -> Iterator[Path]:
    passed_over = (".", *(_PARTS_OF_A_LOG if _is_log(folder) else ()))
    try:
        with os.scandir(folder) as entries:
            names = [e.name for e in entries if not e.name.startswith(passed_over) and e.is_dir()]
    except (OSError, ValueError):
        return
    for name in sorted(names):
        if _is_log(folder / name):
            yield folder / name
        if depth > 1:
            yield from _logs_under(folder / name, depth - 1)


def _is_log(folder: Path) -> bool:
    return os.path.isfile(folder / journal.NAME)  # noqa: PTH113 (takes a folder that is closed)


def read_result(
    folder: Path, margin: float | None = None, top: int | None = None
) -> LoggedStandings:
    """`margin` and `top` are as in `read_standings`."""
    return read_tuning(folder) if is_tuning(folder) else read_standings(folder, margin, top)

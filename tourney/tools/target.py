"""Which log a command's TARGET stands for, and what kind of result it holds."""

from pathlib import Path

from tourney.config.toml_file import log_of, read_table
from tourney.log import journal
from tourney.log.reading import no_log
from tourney.standings.kinds import LoggedStandings
from tourney.standings.reading import read_standings
from tourney.tuning.status import is_tuning, read_tuning


def find_log(target: Path) -> Path:
    """The log folder that a config file, a log folder or a journal stands for."""
    if target.is_dir():
        folder = target
    elif target.name == journal.NAME:
        folder = target.parent
    else:
        folder = log_of(target, read_table(target).get("log"))
    if not (folder / journal.NAME).is_file():
        raise no_log(folder)
    return folder


def read_result(
    folder: Path, margin: float | None = None, top: int | None = None
) -> LoggedStandings:
    """`margin` and `top` are as in `read_standings`."""
    return read_tuning(folder) if is_tuning(folder) else read_standings(folder, margin, top)

"""Which log a command's TARGET stands for."""

from pathlib import Path

from tourney.config.toml_file import log_of, read_table
from tourney.log import journal
from tourney.log.reading import no_log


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

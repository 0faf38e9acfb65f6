"""Saves what a runner still has of a journal that another program deleted or overwrote."""

import os
from dataclasses import dataclass
from pathlib import Path

from tourney.errors import RunError
from tourney.log.folder import new_subfolder
from tourney.log.journal import HEADERS, NAME
from tourney.log.reading import read_log
from tourney.log.writer import JournalWriter


@dataclass(frozen=True)
class Rescued:
    folder: Path
    games: int


def rescue(writer: JournalWriter) -> Rescued:
    """Writes a new journal: in the old one's place if that is free, or else in a subfolder."""
    folder = writer.path.parent
    try:
        subfolder = new_subfolder(folder, "rescued")
        with (subfolder / NAME).open("xb") as file:
            file.write(HEADERS[-1] + b"\n")
            file.writelines(writer.surviving_lines())
            file.flush()
            os.fsync(file.fileno())
        writer.close()
        if writer.path.exists() and writer.path.stat().st_size:
            folder = subfolder
        else:
            (subfolder / NAME).replace(writer.path)
            subfolder.rmdir()
    except OSError as error:
        raise RunError(f"cannot write in {folder}: {error.strerror}") from error
    return Rescued(folder, read_log(folder).totals.games)

"""Where an engine's files are on this machine, to tell cheaply whether it may have changed."""

import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from tourney.engines import locate, side_files
from tourney.engines.identity.contents import SMALL
from tourney.errors import StartError
from tourney.system.stamps import Stamp, stamp_of

StampOf = Callable[[str], Stamp | None]

_DIGITS = 16
_SMALL_BYTES = 256


class LoadedFile(NamedTuple):
    label: str
    stamp: Stamp
    digest: str


class Listing(NamedTuple):
    """A folder whose list of files the engine read, as Lc0 does to find its newest network."""

    stamp: Stamp | None
    names: str  # their digest, or nothing if they changed while the engine was watched
    ignored: tuple[str, ...]  # endings of names


@dataclass(frozen=True)
class Stamps:
    """All are by absolute path."""

    loaded: Mapping[str, LoadedFile] = field(default_factory=dict)
    sought: Mapping[str, Stamp | None] = field(default_factory=dict)  # looked at or for, not read
    listed: Mapping[str, Listing] = field(default_factory=dict)

    def without(self, labels: Collection[str]) -> "Stamps":
        kept = {path: file for path, file in self.loaded.items() if file.label not in labels}
        return replace(self, loaded=kept)

    def changed_file(self, stamp_of: StampOf = stamp_of) -> str | None:
        """What has become of a file that it loads, if anything. Only a touched one is read."""
        for path, file in self.loaded.items():
            stamp = stamp_of(path)
            if stamp == file.stamp:
                continue
            if stamp is None or not stamp.is_file:
                return f"{file.label} has gone"
            try:
                if digest_of(path, stamp) != file.digest:
                    return f"{file.label} has changed"
            except StartError:
                return f"{file.label} cannot be read"
        return None

    def may_load_others(self, stamp_of: StampOf = stamp_of) -> bool:
        """Whether it would find anything else where it looked for files."""
        if any(stamp_of(path) != stamp for path, stamp in self.sought.items()):
            return True
        return any(
            stamp_of(path) != listing.stamp and names_in(path, listing.ignored) != listing.names
            for path, listing in self.listed.items()
        )


def digest_of(path: str, stamp: Stamp) -> str:
    """Raises StartError if the file cannot be read."""
    digest = side_files.digest(Path(path))[:_DIGITS]
    is_options = Path(path).name in side_files.OPTION_FILES  # its size may change, and not it
    could_be_guessed = stamp.size < _SMALL_BYTES and not locate.is_network(Path(path))
    return SMALL + digest if is_options or could_be_guessed else digest


def names_in(folder: str, ignored: tuple[str, ...]) -> str:
    try:
        names = sorted(name for name in os.listdir(folder) if not name.endswith(ignored))  # noqa: PTH208
    except OSError:
        names = []
    return locate.short_digest(names)

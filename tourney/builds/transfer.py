"""Takes a build to a machine that does not share the runner's cache, and keeps it in its own."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tourney.builds.cache import Cache, Entry, Record, remove, size_of
from tourney.engines import locate
from tourney.engines.identity.guard import KnownEngine

_PARCEL = 1 << 22  # bytes
_SENT = "-sent-"
_ONLY_FOR_LINKING = (".o", ".obj", ".a", ".rlib", ".rmeta", ".pdb", ".pch", ".gch")


class Piece(NamedTuple):
    """A part of a file, or a folder, or a symbolic link."""

    path: str  # in the copy
    mode: int
    data: bytes | None = None
    link: str | None = None


def parcels(copy: Path) -> Iterator[list[Piece]]:
    """All that an engine may load, in portions that a call can carry."""
    parcel, size = [], 0
    for piece in _pieces(copy, copy):
        parcel.append(piece)
        size += len(piece.path) + len(piece.data or b"")
        if size >= _PARCEL:
            yield parcel
            parcel, size = [], 0
    if parcel:
        yield parcel


def _pieces(folder: Path, copy: Path) -> Iterator[Piece]:
    for path in sorted(folder.iterdir()):
        name, mode = path.relative_to(copy).as_posix(), path.lstat().st_mode & 0o777
        if path.name == ".git":
            continue
        if path.is_symlink():
            target = path.resolve()
            if target.is_relative_to(copy.resolve()):
                target = Path(os.path.relpath(target, folder.resolve()))
            yield Piece(name, mode, link=target.as_posix())
        elif path.is_dir():
            yield Piece(name, mode)
            yield from _pieces(path, copy)
        elif path.is_file() and not path.name.endswith(_ONLY_FOR_LINKING):
            with path.open("rb") as file:
                yield Piece(name, mode, file.read(_PARCEL))
                while file.peek():
                    yield Piece(name, mode, file.read(_PARCEL))


def received_name(engine: KnownEngine) -> str:
    """It goes by what the engine loads, since a commit that is built again may have other bytes."""
    assert engine.spec.source
    files = sorted(engine.contents.always.items()) if engine.contents else None
    digest = locate.short_digest(
        (Path(engine.spec.folder).as_posix(), engine.fingerprint, files), 12
    )
    return f"{engine.spec.source.commit.short}{_SENT}{digest}"


def as_received(engine: KnownEngine) -> KnownEngine | None:
    """As it plays from this machine's cache, if it has been sent here."""
    if not engine.spec.source:
        return None
    entry = Entry(Cache.of_user().folder / received_name(engine))
    if not entry.read():
        return None
    return replace(engine, spec=replace(engine.spec, folder=str(entry.copy)))


def receive(sending: str, parcel: Sequence[Piece]) -> None:
    """`sending` is a name of its own for each transfer, so two runners can send at once."""
    copy = Cache.of_user().entry(sending).copy
    copy.mkdir(parents=True, exist_ok=True)
    for piece in parcel:
        path = copy / piece.path
        if piece.link:
            path.symlink_to(piece.link)
        elif piece.data is None:
            path.mkdir()
        else:
            with path.open("ab") as file:
                file.write(piece.data)
            path.chmod(piece.mode | 0o600)


async def keep(sending: str, name: str) -> None:
    """Once all has been received."""
    cache = Cache.of_user()
    incoming, entry = cache.entry(sending), cache.entry(name)
    async with entry.locked():
        if not entry.is_held():
            entry.clear()
            incoming.copy.rename(entry.copy)
            entry.write(Record(size=size_of(entry.copy)))
    remove(incoming.folder)


async def hold(engine: KnownEngine) -> object | None:
    """Keeps its build, if it plays from one that was sent here, while the answer is kept."""
    entry = Entry(Path(engine.spec.folder).parent)
    if not engine.spec.source or _SENT not in entry.folder.name:
        return None
    async with entry.locked():
        return entry.hold()


def trim() -> None:
    """As a run ends. Until it has found its builds, they are not held."""
    Cache.of_user().trim()

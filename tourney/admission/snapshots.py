"""Copies of an engine's program and named files, from which it plays whatever happens to those.

Each copy is a folder in the log folder, with a subfolder for the program and for each argument or
option that names a file. It is named by what it holds and by where that came from, so it is never
overwritten, and it gets its name only when it is whole.
The log says which copy an engine played from. Whatever else the engine loads is still the
original, whose change is noticed like that of any engine's file.
"""

import contextlib
import filecmp
import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tourney import system
from tourney.admission.ready import ReadyEngine
from tourney.engines import locate, side_files
from tourney.engines.spec import EngineSpec, RemoteBuild
from tourney.errors import StartError

FOLDER = "snapshots"
_PROGRAM = "program"
_MOST_LINKS = 200  # a folder with more files is not the engine's own
_PARTIAL = ".partial"

# A subfolder, the file or folder that it stands for, and the files to copy.
_Source = tuple[str, Path, list[Path]]


class Copy(NamedTuple):
    folder: Path
    spec: EngineSpec  # as it plays from there


def existing_copy(spec: EngineSpec, log: Path, name: str, fingerprint: str) -> Copy | None:
    """The copy of this name, if that has this fingerprint."""
    folder = log.absolute() / FOLDER / name

    def in_copy(subfolder: str, value: str) -> str:
        flag = value.partition("=")[0] + "=" if value.startswith("-") else ""
        path = folder / subfolder / locate.resolve("", value.removeprefix(flag)).name
        return flag + path.as_posix() if _is_copy(path) else value

    copy = replace(
        spec,
        args=tuple(in_copy(_arg_subfolder(n), arg) for n, arg in enumerate(spec.args)),
        options={
            key: in_copy(_option_subfolder(key), value) for key, value in spec.options.items()
        },
    )
    program = locate.program_at(folder / _PROGRAM / locate.resolve("", spec.command).name)
    if program and _is_copy(Path(program)):
        # A cluster's workers may have the same build where the config says.
        copy = replace(
            copy, command=program, elsewhere=(*spec.elsewhere, RemoteBuild(spec.command))
        )
    with contextlib.suppress(StartError):
        if folder.is_dir() and locate.fingerprint(copy) == fingerprint:
            return Copy(folder, copy)
    return None


def is_outdated(copy: Copy, spec: EngineSpec) -> bool:
    """Whether the originals have changed or gone."""
    try:
        now, then = ((locate.fingerprint(s), side_files.digests(s)) for s in (spec, copy.spec))
    except StartError:
        return True
    return now != then


def has_same_checkpoint(copy: Copy, spec: EngineSpec) -> bool:
    def digests(path: Path) -> list[str]:
        files = locate.networks_in(path) if path.is_dir() else [path]
        return [locate.file_digest(file) for file in files]

    if not spec.checkpoint:
        return True
    original = locate.resolve(spec.folder, spec.checkpoint)
    copies = filter(_is_copy, (subfolder / original.name for subfolder in copy.folder.iterdir()))
    return all(digests(path) == digests(original) for path in copies)


def current_copy(spec: EngineSpec, log: Path) -> Copy:
    """A copy of the engine as it is now, made if need be. Raises StartError if that fails."""
    fingerprint, unnamed = locate.fingerprint(spec), side_files.digests(spec)
    sources = list(_sources(spec))
    origin = (
        fingerprint,
        sorted(unnamed.items()),
        [(subfolder, str(path)) for subfolder, path, _ in sources],
    )
    name = locate.short_digest(origin)
    folder = log.absolute() / FOLDER / name

    def faithful_copy() -> Copy | None:
        copy = existing_copy(spec, log, name, fingerprint)
        whole = all(_is_copy(folder / subfolder / source.name) for subfolder, source, _ in sources)
        return copy if copy and whole and side_files.digests(copy.spec) == unnamed else None

    if copy := faithful_copy():
        return copy
    try:
        _write_folder(folder, sources, log)
    except OSError as error:
        raise StartError(f"cannot copy it to {folder}: {error.strerror}") from error
    if copy := faithful_copy():
        return copy
    shutil.rmtree(folder, ignore_errors=True)
    raise StartError("its files changed while they were being copied; try again")


def _write_folder(folder: Path, sources: Sequence[_Source], log: Path) -> None:
    """The log is locked, so a partial copy can only be left over from a run that was killed."""
    partial = folder.with_name(_PARTIAL)
    for leftover in folder.parent.glob(f"{_PARTIAL}*"):
        shutil.rmtree(leftover, ignore_errors=True)
    try:
        partial.mkdir(parents=True)
        for subfolder, source, files in sources:
            _copy(source, files, partial / subfolder, log)
        shutil.rmtree(folder, ignore_errors=True)  # a damaged one
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def mixed_builds(engines: Sequence[ReadyEngine]) -> Iterator[str]:
    """A warning for each family whose engines were copied before and after a rebuild."""
    builds: dict[tuple[str, str], dict[str, str]] = {}  # the first engine of each build
    for engine in engines:
        if engine.logged.family and engine.logged.snapshot:
            with contextlib.suppress(StartError):
                firsts = builds.setdefault((engine.logged.family.name, engine.listed.command), {})
                firsts.setdefault(locate.program_digest(engine.spec), engine.name)
    for (_, command), firsts in builds.items():
        for earlier, later in pairwise(firsts.values()):
            yield (
                f"engine {later!r} plays with another build of {command} than {earlier!r}, "
                "so their results also reflect the rebuild"
            )


def _is_copy(path: Path) -> bool:
    """A link leads back to the original, which may change."""
    return os.path.exists(path) and not path.is_symlink()  # noqa: PTH110 (takes any name)


def _arg_subfolder(number: int) -> str:
    return f"arg-{number + 1}"


def _option_subfolder(name: str) -> str:
    return f"option-{hashlib.sha256(name.lower().encode(errors='replace')).hexdigest()[:8]}"


def _sources(spec: EngineSpec) -> Iterator[_Source]:
    unnamed = [path for _, path in side_files.find(spec)]
    values = [(_arg_subfolder(n), arg) for n, arg in enumerate(spec.args)]
    values += ((_option_subfolder(name), value) for name, value in spec.options.items())
    has_script = "-m" in spec.args
    for subfolder, value in values:
        named, files = locate.named_path(spec, value), locate.parts(spec, value)
        if named and files:
            source = named.absolute()
            has_script |= subfolder.startswith("arg") and locate.is_script(source)
            files += (path for path in unnamed if path.is_relative_to(source))
            yield subfolder, source, [path.absolute() for path in files]
    # An interpreter finds its libraries from where it is installed, so it stays there.
    if spec.command != locate.BUILTIN and not has_script:
        program = locate.find(spec.command, spec.folder)
        beside = (path for path in unnamed if path.is_relative_to(program.parent))
        yield _PROGRAM, program, [program, *beside]


def _copy(source: Path, files: Sequence[Path], target: Path, log: Path) -> None:
    for file in dict.fromkeys(files):
        copy = target / file.relative_to(source.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not (target.name == _PROGRAM and file == source and _share(file, copy, log)):
            shutil.copy(file, copy)
    if target.name == _PROGRAM or locate.is_script(source):
        if str(source.parent) not in locate.search_path():
            _link_the_rest(source.parent, target, log, source)
    elif source.is_dir():
        _link_the_rest(source, target / source.name, log)


def _share(program: Path, copy: Path, log: Path) -> bool:
    """A family's engines share one copy of their program, through hard links."""
    digest = locate.file_digest(program)
    shared = log / FOLDER / "programs" / digest[:16]
    try:
        if not shared.exists() or locate.file_digest(shared) != digest:
            shared.parent.mkdir(exist_ok=True)
            shared.unlink(missing_ok=True)
            shutil.copy(program, shared)
        copy.hardlink_to(shared)
    except OSError:
        return False
    return True


def _link_the_rest(source: Path, target: Path, log: Path, program: Path | None = None) -> None:
    """A program or script may load other files from its own folder. Those are not copied.

    A file equal to `program` is left out, since a hard link would pass for that file's own copy.
    """
    entries = [path for path in source.iterdir() if not path.name.startswith(".")]
    for path in entries if len(entries) <= _MOST_LINKS else ():
        if program and path.is_file() and filecmp.cmp(path, program):
            continue
        link = target / path.name
        if link.is_dir() and not link.is_symlink():
            _link_the_rest(path, link, log)
        elif not log.resolve().is_relative_to(path.resolve()):
            system.link_or_copy(path, link)

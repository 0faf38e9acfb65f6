"""Finds an engine's program on this machine, and fingerprints it."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from tourney.engines.spec import EngineSpec
from tourney.errors import StartError
from tourney.system import GAMES_FOLDERS, program_names
from tourney.text.phrases import did_you_mean

BUILTIN = "builtin"
# Logs know the built-in engine by this. A test of its moves guards that it stays the same engine.
_BUILTIN_FINGERPRINT = "0762eaec27c1f8193a8b9d1aee8991fd1d985b628ba37acd7ade8e8881d2badc"
# Named among the arguments or options, these are part of an engine even if nothing shows that it
# reads them. They make up its fingerprint, and a snapshot copies them.
_SCRIPTS = (".py", ".js", ".jar", ".sh", ".rb", ".pl", ".exe", ".dll")
_NETWORKS = (
    ".nnue",
    ".nn",
    ".net",
    ".bin",
    ".onnx",
    ".pb",
    ".pb.gz",
    ".pt",
    ".pth",
    ".safetensors",
)


def resolve(folder: Path | str, path: str) -> Path:
    """A path from a config, with either kind of slash."""
    return Path(folder, os.path.expanduser(path.replace("\\", "/")))  # noqa: PTH111


def search_path() -> list[str]:
    return [*os.get_exec_path(), *GAMES_FOLDERS]


def program_at(path: Path) -> str | None:
    """The program at this path, which on Windows need not include its suffix."""
    return next(filter(None, map(shutil.which, program_names(str(path)))), None)


def find(command: str, folder: Path | str) -> Path:
    beside = resolve(folder, command).absolute()
    bare = "/" not in command and "\\" not in command
    found = program_at(beside)
    if bare and not found:
        found = shutil.which(command, path=os.pathsep.join(search_path()))
    if found:
        return Path(found).absolute()
    if os.path.isfile(beside):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise StartError(f"{beside} is not executable (try chmod +x)")
    others = _names_in([beside.parent, *(search_path() if bare else ())]) - {beside.name}
    hint = did_you_mean(beside.name, others, likeness=0.75)
    if not hint and " " in command:
        hint = "; arguments go in `args`, not in `command`"
    where = "on PATH or beside the config" if bare else f"at {beside}"
    raise StartError(f"no program {command!r} {where}{hint}")


def _names_in(folders: Iterable[Path | str]) -> set[str]:
    names = {BUILTIN}
    for folder in folders:
        try:
            names.update(path.name for path in Path(folder).iterdir())
        except (OSError, ValueError):
            continue
    return names


def argv(spec: EngineSpec) -> list[str]:
    if spec.command == BUILTIN:
        return [sys.executable, "-P", "-m", "tourney.engines.builtin", *spec.args]
    return [str(find(spec.command, spec.folder)), *spec.args]


def working_folder(spec: EngineSpec) -> Path:
    folder = resolve(spec.folder, spec.cwd)
    if not os.path.isdir(folder):  # noqa: PTH112
        raise StartError(f"its working folder {folder} does not exist")
    return folder


def is_script(path: Path) -> bool:
    return path.name.lower().endswith(_SCRIPTS)


def is_network(path: Path) -> bool:
    return path.name.lower().endswith(_NETWORKS)


def named_path(spec: EngineSpec, value: str) -> Path | None:
    """What an argument or option value would name if it were a path, also as `--flag=PATH`."""
    name = value.partition("=")[2] if value.startswith("-") else value
    return resolve(working_folder(spec), name) if name else None


def parts(spec: EngineSpec, value: str) -> list[Path]:
    """The script, the network, or a folder's networks, that an argument or option value names."""
    path = named_path(spec, value)
    if not path:
        return []
    if os.path.isfile(path):  # noqa: PTH113
        is_checkpoint = path.name == Path(spec.checkpoint or "").name
        return [path] if is_script(path) or is_network(path) or is_checkpoint else []
    return networks_in(path)


def networks_in(folder: Path) -> list[Path]:
    names = sorted(name for name in _names_in([folder]) if name.lower().endswith(_NETWORKS))
    return [folder / name for name in names if (folder / name).is_file()]


def program_digest(spec: EngineSpec) -> str:
    if spec.command == BUILTIN:
        return _BUILTIN_FINGERPRINT
    return file_digest(find(spec.command, spec.folder))


def fingerprint(spec: EngineSpec) -> str:
    """A digest of the program and of its scripts and network files, wherever they are kept."""
    values = (*spec.args, *(value for _, value in sorted(spec.options.items())))
    files = [path for value in values for path in parts(spec, value)]
    # A checkpoint may also reach the engine through `env`, or by its stem alone.
    checkpoint = resolve(spec.folder, spec.checkpoint or "")
    covered = {path.name for path in (*files, resolve("", spec.command))}
    if spec.checkpoint and checkpoint.name not in covered and checkpoint.is_file():
        files.append(checkpoint)
    more = [file_digest(path) for path in files]
    program = program_digest(spec)
    return hashlib.sha256(" ".join([program, *more]).encode()).hexdigest() if more else program


def file_digest(path: Path) -> str:
    try:
        status = path.stat()
        return _digest_of_version(path, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
    except OSError as error:
        raise StartError(f"cannot read {path}: {error.strerror}") from error


@lru_cache(maxsize=1024)
def _digest_of_version(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def short_digest(value: object, digits: int = 16) -> str:
    """Of plain data. Logs hold these."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:digits]

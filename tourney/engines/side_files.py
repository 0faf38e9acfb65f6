"""Files that change how an engine plays although its config does not name them.

YaneuraOu and its relatives read `engine_options.txt`, then `eval_options.txt` and their networks
from the folder that `EvalDir` names. Some builds look beside the program and others in the working
folder, so both places count.
"""

import hashlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from tourney.engines import locate
from tourney.engines.spec import EngineSpec
from tourney.errors import StartError

_ENGINE_OPTIONS = "engine_options.txt"
OPTION_FILES = (_ENGINE_OPTIONS, "eval_options.txt")
_IN_EVAL_FOLDER = (
    *("eval_options.txt", "nn.bin", "model.onnx"),
    *("KK_synthesized.bin", "KKP_synthesized.bin", "KPP_synthesized.bin"),
)
_NETWORK_OPTIONS = ("evalfile", "dnn_model")  # with one of these, the default folder is not read
_LONGEST_FILE = 1 << 20  # bytes that are read of a file of options


def find(spec: EngineSpec) -> Iterator[tuple[str, Path]]:
    """Each file, with a name for it that is the same on every machine."""
    if spec.command == locate.BUILTIN:
        return
    chosen = {name.lower(): value for name, value in spec.options.items()}
    program = locate.find(spec.command, spec.folder)
    for home in dict.fromkeys((locate.working_folder(spec).absolute(), program.parent)):
        fixed = {}
        file = home / _ENGINE_OPTIONS
        if os.path.isfile(file):  # noqa: PTH113
            yield _ENGINE_OPTIONS, file
            fixed = {name.lower(): value for name, value in _read_options(file).items()}
        default = "" if any(name in chosen for name in _NETWORK_OPTIONS) else "eval"
        if name := (chosen | fixed).get("evaldir", default):
            folder = locate.resolve(home, name)
            for file in map(folder.joinpath, _IN_EVAL_FOLDER):
                if os.path.isfile(file):  # noqa: PTH113
                    yield f"eval/{file.name}", file


def digest(file: Path) -> str:
    """Of any file. Of a file of options only what it sets counts, and not how it was saved."""
    if file.name in OPTION_FILES:
        return hashlib.sha256(repr(sorted(_read_options(file).items())).encode()).hexdigest()
    return locate.file_digest(file)


def digests(spec: EngineSpec) -> dict[str, str]:
    found: dict[str, set[str]] = {}
    for name, file in find(spec):
        found.setdefault(name, set()).add(digest(file)[:16])
    return {name: " ".join(sorted(each)) for name, each in found.items()}


def changes(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[str]:
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) != new.get(name):
            how = "appeared" if name not in old else "gone" if name not in new else "changed"
            yield f"its {name} has {how}"


def fixed_options(spec: EngineSpec) -> dict[str, tuple[str, str]]:
    """The values that override the config's, each with the name of its file."""
    fixed: dict[str, tuple[str, str]] = {}
    for name, file in find(spec):
        if name.endswith(".txt"):
            fixed = {key: (value, file.name) for key, value in _read_options(file).items()} | fixed
    return fixed


def _read_options(path: Path) -> dict[str, str]:
    """A line is `NAME VALUE`, `NAME=VALUE`, or as in the handshake. The first value stands."""
    try:
        with path.open(encoding="utf-8-sig", errors="backslashreplace") as file:
            lines = file.read(_LONGEST_FILE).splitlines()
    except OSError as error:
        raise StartError(f"cannot read {path}: {error.strerror}") from error
    options: dict[str, str] = {}
    for line in lines:
        match line.replace("=", " ").split():
            case ["option", "name", name, *rest] if "default" in rest[:-1]:
                options.setdefault(name, rest[rest.index("default") + 1])
            case [name, *value]:
                options.setdefault(name, " ".join(value))
    return options

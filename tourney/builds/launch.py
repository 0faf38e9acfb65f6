"""How an engine is started from the copy in which it was built."""

import os
import re
from dataclasses import replace
from pathlib import Path

from tourney import system
from tourney.engines import locate
from tourney.engines.spec import EngineSpec, Recipe
from tourney.errors import StartError
from tourney.text.phrases import listed

_LIKE_A_PATH = re.compile(r"[/\\]|\.[A-Za-z]")


def program_in(copy: Path, recipe: Recipe) -> Path | None:
    path = locate.resolve(copy, recipe.program)
    found = locate.program_at(path) if _is_inside(path, copy) else None
    return Path(found) if found else None


def in_copy(spec: EngineSpec, recipe: Recipe, copy: Path) -> EngineSpec:
    """Raises StartError if the program is missing, or if it is the same for every commit.

    It runs in its program's folder, as under a GUI, unless `cwd` names another in the copy. Only an
    option may name a file beside the config: a script from there would not be the commit's.
    """
    program, cwd = program_in(copy, recipe), spec.cwd
    if program and cwd == ".":
        cwd = program.parent.relative_to(copy).as_posix()
    working = locate.resolve(copy, cwd)
    built = replace(
        spec,
        command=program.relative_to(copy).as_posix() if program else recipe.program,
        folder=str(copy),
        cwd=cwd,
        args=tuple(_found(arg, working, copy) for arg in spec.args),
        options={k: _found(v, working, copy, spec.folder) for k, v in spec.options.items()},
        checkpoint=spec.checkpoint and locate.resolve(spec.folder, spec.checkpoint).as_posix(),
    )
    if not program and not _is_interpreted(built, copy):
        raise StartError(_no_program(copy, recipe))
    return built


def _found(value: str, cwd: Path, copy: Path, folder: str | None = None) -> str:
    """The path by which the engine finds it. One inside the copy holds on a worker too."""

    def is_in(home: Path | str) -> bool:
        return os.path.exists(locate.resolve(home, value))  # noqa: PTH110 (takes any name)

    if not _LIKE_A_PATH.search(value) or is_in(cwd):
        return value
    if is_in(copy):
        return Path(os.path.relpath(locate.resolve(copy, value), cwd)).as_posix()
    return locate.resolve(folder, value).as_posix() if folder and is_in(folder) else value


def _is_interpreted(spec: EngineSpec, copy: Path) -> bool:
    """Whether a program of this machine is given something of the commit to run."""
    paths = filter(None, (locate.named_path(spec, arg) for arg in spec.args))
    has_script = any(os.path.exists(path) and _is_inside(path, copy) for path in paths)  # noqa: PTH110
    return has_script or "-m" in spec.args


def _is_inside(path: Path, copy: Path) -> bool:
    return Path(os.path.normpath(path)).is_relative_to(copy)


def _no_program(copy: Path, recipe: Recipe) -> str:
    path = locate.resolve(copy, recipe.program)
    if not _is_inside(path, copy):
        return f"{recipe.program!r} is not in its copy; give the path from the repository's top"
    if os.path.isfile(path):  # noqa: PTH113
        return f"{recipe.program!r} is not executable"
    files = (file for file in copy.rglob("*") if file.is_file() and system.is_program(file))
    newest = sorted(files, key=lambda file: -file.stat().st_mtime)
    names = [repr(file.relative_to(copy).as_posix()) for file in newest]
    return f"it has no program {recipe.program!r}" + (f". It has {listed(names, 4)}" * bool(names))

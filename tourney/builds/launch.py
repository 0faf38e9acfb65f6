"""How an engine is started from the copy in which it was built."""

import os
import re
from collections.abc import Sequence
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
    homes = [locate.resolve(copy, cwd), copy]
    built = replace(
        spec,
        command=program.relative_to(copy).as_posix() if program else recipe.program,
        folder=str(copy),
        cwd=cwd,
        args=tuple(_found(arg, homes) for arg in spec.args),
        options={k: _found(v, [*homes, Path(spec.folder)]) for k, v in spec.options.items()},
        checkpoint=spec.checkpoint and locate.resolve(spec.folder, spec.checkpoint).as_posix(),
    )
    if not program and not _is_interpreted(built, copy):
        raise StartError(_no_program(copy, recipe))
    return built


def _found(value: str, homes: Sequence[Path]) -> str:
    """A path that the engine would not find from its working folder is made absolute."""
    if _LIKE_A_PATH.search(value):
        for home in homes:
            path = locate.resolve(home, value)
            if os.path.exists(path):  # noqa: PTH110 (takes any name)
                return value if home == homes[0] else path.as_posix()
    return value


def _is_interpreted(spec: EngineSpec, copy: Path) -> bool:
    """Whether a program of this machine is given something of the commit to run or to load."""
    values = (*spec.args, *spec.options.values())
    paths = filter(None, (locate.named_path(spec, value) for value in values))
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

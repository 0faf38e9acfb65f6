"""The paths that an engine's settings name, and what its files are called in logs and messages."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tourney.engines import locate
from tourney.engines.identity.system_files import package_of
from tourney.engines.spec import EngineSpec
from tourney.text.safe import printable

PROGRAM = "its program"
_PUBLIC_FOLDERS = ("/usr/", "/etc/", "/opt/")


class NamedPath(NamedTuple):
    """What a setting would name if it were a path. There may be nothing there."""

    setting: str  # such as "option EvalFile"
    path: Path

    @property
    def is_secret(self) -> bool:
        return self.setting.startswith("env.")

    @property
    def label(self) -> str:
        if self.is_secret:
            return f"the file in {self.setting}"
        return printable(f"{self.path.name} ({self.setting})")


def named_paths(spec: EngineSpec) -> Iterator[NamedPath]:
    """Raises StartError if the engine's working folder is missing."""
    values = [(f"argument {number}", arg) for number, arg in enumerate(spec.args, 1)]
    values += sorted((f"option {name.lower()}", value) for name, value in spec.options.items())
    for name, paths in sorted(spec.env.items()):
        values += [(f"env.{name}", value) for value in paths.split(os.pathsep)]
    for setting, value in values:
        path = locate.named_path(spec, value)
        if path:
            yield NamedPath(setting, path.absolute())
    if spec.checkpoint:
        yield NamedPath("checkpoint", locate.resolve(spec.folder, spec.checkpoint).absolute())


def real(path: str | Path) -> str:
    """With no links in it, and with forward slashes."""
    try:
        return Path(os.path.realpath(path)).as_posix()
    except (OSError, ValueError):
        return str(path)


class Labels:
    """A label stays the same when the engine's folder is moved, and shows no value of `env`."""

    def __init__(self, spec: EngineSpec) -> None:
        named = list(named_paths(spec))
        program = real(locate.argv(spec)[0])
        self._own = {real(each.path): each.label for each in reversed(named)} | {program: PROGRAM}
        self._folders = [
            (real(each.path), f" in {each.setting}") for each in named if each.is_secret
        ]
        self._folders += [(real(locate.working_folder(spec)), "")]
        if not program.startswith(_PUBLIC_FOLDERS):
            self._folders += [(program.rpartition("/")[0], " beside its program")]
        home = f"{real(os.path.expanduser('~'))}/"  # noqa: PTH111 (Path.home may raise)
        # From a folder above the home folder, a path would show the user's name.
        self._folders = [
            (f"{folder}/", where)
            for folder, where in self._folders
            if home == f"{folder}/" or not home.startswith(f"{folder.rstrip('/')}/")
        ]

    def of(self, path: str) -> str:
        """`path` is a real one."""
        if path in self._own:
            return self._own[path]
        package = package_of(path)
        if package:
            return printable(f"the package {package}")
        for folder, where in self._folders:
            if path.startswith(folder):
                return printable(path.removeprefix(folder) + where)
        return printable(path if path.startswith(_PUBLIC_FOLDERS) else path.rpartition("/")[2])

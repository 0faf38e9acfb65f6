"""OpenBench's convention: `make -j EXE=NAME`, in the Makefile's folder, builds the program NAME."""

import re
from pathlib import Path, PurePosixPath

from tourney import system
from tourney.builds import git
from tourney.engines.spec import Commit, Recipe

_PROGRAM = "built-engine"  # unlike `engine`, no folder or target of a project is likely to have it
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_TAKES_EXE = re.compile(r"\$[({]EXE[)}]|^\s*EXE\s*[:?]*=", re.MULTILINE)
_DEEPEST = 2  # folders


def conventional_recipe(repository: Path, commit: Commit) -> Recipe | None:
    """By the Makefile that knows EXE: the one at the top, in `src`, or else nearest to the top."""
    names = git.ask(repository, "ls-tree", "-r", "-z", "--name-only", commit.hash).split("\0")
    paths = (PurePosixPath(name) for name in names if name.endswith(_MAKEFILES))
    makefiles = [p for p in paths if p.name in _MAKEFILES and len(p.parent.parts) <= _DEEPEST]
    for path in sorted(makefiles, key=lambda path: (len(path.parts), path.parent.name != "src")):
        if _TAKES_EXE.search(git.ask(repository, "cat-file", "blob", f"{commit.hash}:{path}")):
            folder = f" -C {system.shell_word(str(path.parent))}" if path.parent.name else ""
            return Recipe(f"make -j{folder} EXE={_PROGRAM}", str(path.parent / _PROGRAM))
    return None

"""Runs git, so that it sees only the repository that we name and writes nothing there."""

import os
import subprocess
from pathlib import Path

from tourney import system
from tourney.errors import InputError
from tourney.text.safe import excerpt

# Git sets these for its hooks and aliases. They would point our commands, and those of a Makefile,
# at the user's own index and working tree.
_OF_ONE_REPOSITORY = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "WORK_TREE", "IMPLICIT_WORK_TREE", "COMMON_DIR", "INDEX_FILE", "PREFIX", "CONFIG"),
        *("OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES", "QUARANTINE_PATH", "NAMESPACE"),
        *("GRAFT_FILE", "SHALLOW_FILE", "REPLACE_REF_BASE", "INTERNAL_SUPER_PREFIX"),
    )
)
_OURS = {
    "GIT_OPTIONAL_LOCKS": "0",  # or `git status` would rewrite the index
    "GIT_NO_REPLACE_OBJECTS": "1",  # so that a hash stands for one tree
    "GIT_TERMINAL_PROMPT": "0",  # nobody could answer: the terminal is not theirs
    "SSH_ASKPASS_REQUIRE": "force",
}
_SETTINGS = (f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "core.longpaths=true")


class GitError(InputError):
    """Git has refused, in these words."""


def environment() -> dict[str, str]:
    """For git, and for a build that may call it."""
    return {k: v for k, v in os.environ.items() if k not in _OF_ONE_REPOSITORY} | _OURS


def command(*args: str) -> list[str]:
    return ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *args]


def is_bare(folder: Path) -> bool:
    """Whether it is itself a repository, as `.git` is."""
    return all(os.path.exists(folder / name) for name in ("HEAD", "objects", "refs"))  # noqa: PTH110


def ask(folder: Path, *args: str, stdin: str = "") -> str:
    """The output of a quick command. Text from a user goes in `stdin`, where it is no flag."""
    # The repository of a submodule may name a working tree that has been deleted.
    where = ("--git-dir=.", "--work-tree=.") if is_bare(folder) else ()
    try:
        done: subprocess.CompletedProcess[bytes] = subprocess.run(
            command("-C", str(folder), *where, *args),
            input=stdin.encode(errors="surrogateescape"),
            capture_output=True,
            env=environment(),
            **system.OWN_GROUP,
        )
    except OSError as error:
        raise InputError(f"cannot run git, which revisions need: {error.strerror}") from error
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split()).removeprefix("fatal: ")
        raise GitError(f"{folder}: git says: {excerpt(said, 400)}")
    return done.stdout.decode(errors="surrogateescape")


def settings(folder: Path, *where: str) -> dict[str, str]:
    """Those of the repository, or of the file that `where` names."""
    entries = ask(folder, "config", "--null", "--list", *where).split("\0")
    return {key: value for key, _, value in (entry.partition("\n") for entry in entries) if key}

"""From an `[[engine]]`'s `repository` and `revisions` to the commits that it stands for."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tourney.builds.repository import Repository
from tourney.config.schema import EngineSection
from tourney.engines.locate import resolve
from tourney.engines.spec import Commit, Recipe, Source
from tourney.errors import InputError


@dataclass(frozen=True)
class Revision:
    name: str  # as it was written, or the short hash of a commit in a range
    source: Source
    is_inside_range: bool  # and not its last commit


def revisions_of(section: EngineSection, folder: Path, growing: bool) -> list[Revision]:
    """In the config's order. In a `growing` field a range may be empty. Raises InputError."""
    recipe, written = _recipe(section), section.repository or "."
    if "://" in written or written.startswith("git@"):
        raise InputError("repository: should be a folder on this machine, so clone it first")
    try:
        repository = Repository.at(resolve(folder, written))
    except InputError as error:
        raise InputError(f"repository: {error}") from error
    try:
        commits = list(_commits(repository, section.revisions, growing))
    except InputError as error:
        raise InputError(f"revisions: {error}") from error
    return [
        Revision(name, Source(str(repository.folder), written, commit, recipe), is_inside)
        for name, commit, is_inside in commits
    ]


def _recipe(section: EngineSection) -> Recipe | None:
    if section.build is not None and section.command is not None:
        return Recipe(section.build, section.command)
    if section.build is not None:
        raise InputError("command: missing; it is the path of what `build` makes, in the copy")
    if section.command is not None:
        raise InputError('build: missing; write build = "" if there is nothing to build')
    return None


def _commits(
    repository: Repository, names: list[str], growing: bool
) -> Iterator[tuple[str, Commit, bool]]:
    """A range leaves out those that are named by themselves, or are in an earlier range.

    Gives each one's name, its commit, and whether it comes before the end of a range.
    """
    named = {name: repository.resolve(name) for name in names if ".." not in name}
    taken = set(named.values())
    for name in dict.fromkeys(names):
        if name in named:
            yield name, named[name], False
            continue
        commits = _range(repository, name)
        if not commits and not growing:
            raise InputError(f"{name!r:.210} has no commit; the older end of a range comes first")
        for commit in commits:
            if commit not in taken:
                yield commit.short, commit, commit != commits[-1]
        taken.update(commits)


def _range(repository: Repository, text: str) -> list[Commit]:
    old, _, new = text.partition("..")
    if not old or new.startswith("."):
        raise InputError(f'{text!r:.210} should be a range such as "v1.0..main"')
    return repository.first_parents(repository.resolve(old), repository.resolve(new or "HEAD"))

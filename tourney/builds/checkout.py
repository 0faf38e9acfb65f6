"""A clean copy of a commit, with its submodules.

The copy is a repository of its own, since Makefiles ask git for the version. It borrows the objects
of the user's repository, which does not learn of it.
"""

import asyncio
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from tourney.builds import git
from tourney.builds.repository import Repository
from tourney.builds.steps import Steps

_SUBMODULE_MODE = "160000"
_REMOTE_KEYS = (".url", ".promisor", ".partialclonefilter")


async def check_out(repository: Path, commit_hash: str, copy: Path, steps: Steps) -> None:
    await asyncio.to_thread(_borrow, repository, commit_hash, copy)
    checkout = git.command("checkout", "--quiet", "--no-recurse-submodules", "--detach")
    await steps.run("git checkout", [*checkout, commit_hash, "--"], copy)
    submodules = await asyncio.to_thread(list, _submodules(repository, commit_hash, copy))
    for path, its_commit, local in submodules:
        if local:
            await check_out(local, its_commit, copy / path, steps)
        else:
            # Git distrusts a URL that is a local path, but we run this commit's code anyway.
            flags = "-c", "protocol.file.allow=always", "--literal-pathspecs"
            update = "submodule", "update", "--init", "--recursive", "--checkout", "--", path
            await steps.run(f"fetching the submodule {path!r}", git.command(*flags, *update), copy)


def _borrow(repository: Path, commit_hash: str, copy: Path) -> None:
    """Makes an empty working tree with the repository's objects, tags and remotes."""
    copy.mkdir(parents=True, exist_ok=True)
    hashing = "sha1" if len(commit_hash) == 40 else "sha256"
    git.ask(copy, "init", "--quiet", "--template=", f"--object-format={hashing}")
    _, common = _git_folders(repository)
    objects = os.fsencode((common / "objects").as_posix())
    (copy / ".git/objects/info/alternates").write_bytes(objects + b"\n")
    if (common / "shallow").exists():
        shutil.copyfile(common / "shallow", copy / ".git/shallow")
    tags = git.ask(
        repository, "for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags"
    )
    git.ask(copy, "update-ref", "--stdin", stdin=tags)
    for key, value in _remotes(repository).items():
        git.ask(copy, "config", key, value)


def _remotes(repository: Path) -> dict[str, str]:
    """Where to fetch what is missing. The URL of a submodule may be relative to the origin's."""
    settings = git.settings(repository)
    kept = {
        key: _absolute(value, repository) if key.endswith(".url") else value
        for key, value in settings.items()
        if key.startswith(("remote.", "submodule.", "lfs.")) and key.endswith(_REMOTE_KEYS)
    }
    urls = (url for key, url in kept.items() if key.startswith("remote.") and key.endswith(".url"))
    return {"remote.origin.url": next(urls, repository.as_posix())} | kept


def _absolute(url: str, repository: Path) -> str:
    return url if ":" in url else Path(os.path.normpath(repository / url)).as_posix()


def _git_folders(repository: Path) -> tuple[Path, Path]:
    """Its own, and the one that it shares with linked worktrees."""
    own, common = git.ask(repository, "rev-parse", "--git-dir", "--git-common-dir").splitlines()
    return repository / own, repository / common


def _submodules(
    repository: Path, commit_hash: str, copy: Path
) -> Iterator[tuple[str, str, Path | None]]:
    """The path and commit of each, and a repository of the user's that has this commit."""
    if not (copy / ".gitmodules").is_file():
        return
    listed = git.settings(copy, "--file", ".gitmodules")
    names = _names_by_path(listed)
    for entry in git.ask(copy, "ls-tree", "-r", "-z", commit_hash).split("\0"):
        facts, _, path = entry.partition("\t")
        if not facts.startswith(_SUBMODULE_MODE) or path not in names:
            continue
        its_commit, name = facts.split()[2], names[path]
        places = [repository / path] if (repository / path / ".git").exists() else []
        places += [folder / "modules" / name for folder in _git_folders(repository)]
        having = (place for place in places if Repository(place).has(its_commit))
        local = next(having, None)
        if local or listed.get(f"submodule.{name}.update") != "none":
            yield path, its_commit, local


def _names_by_path(listed: Mapping[str, str]) -> dict[str, str]:
    paths = ((key, path) for key, path in listed.items() if key.endswith(".path"))
    return {path: key.removeprefix("submodule.").removesuffix(".path") for key, path in paths}

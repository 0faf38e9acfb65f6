"""A user's repository, which is only ever read."""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tourney.builds import git
from tourney.builds.counts import stated_count
from tourney.engines.spec import Commit
from tourney.errors import InputError
from tourney.text.phrases import did_you_mean
from tourney.text.safe import excerpt

_FORMAT = "--encoding=UTF-8", "--format=%x00%H%x00%s%x00%B%x00"
_ANCESTRY = re.compile(r"[~^].*")


@dataclass(frozen=True)
class Repository:
    """Its methods raise InputError for a user's mistake."""

    folder: Path  # the top of its working tree, or a bare repository itself

    @classmethod
    def at(cls, folder: Path) -> "Repository":
        """The one that this folder is in."""
        answer = git.ask(folder, "rev-parse", "--is-inside-work-tree", "--absolute-git-dir")
        inside, git_folder = answer.splitlines()
        if inside != "true":
            return cls(Path(git_folder))
        top = git.ask(folder, "rev-parse", "--show-toplevel").removesuffix("\n")
        return cls(Path(top))

    def resolve(self, name: str) -> Commit:
        commit = self.find(name)
        if not commit:
            raise InputError(f"no revision {name!r:.210} in {self.folder}{self._hint(name)}")
        return commit

    def find(self, name: str) -> Commit | None:
        """The commit of a branch, a tag, a hash, or a form such as `main~2`."""
        if not name.isprintable() or not name:
            return None
        ref = _ANCESTRY.sub("", name)
        found, tag, branch = self._hashes([name, f"refs/tags/{ref}", f"refs/heads/{ref}"])
        if tag and branch and tag != branch:
            raise InputError(
                f"{ref!r} is both a tag and a branch; write {'tags/' + name!r} or "
                f"{'heads/' + name!r}"
            )
        return self._commits("--no-walk", found)[0] if found else None

    def revision_or_file(self, name: str) -> Commit | None:
        """For a word on the command line. None if it is no revision."""
        commit = self.find(name)
        if commit and os.path.isfile(name):  # noqa: PTH113 (takes any name)
            raise InputError(
                f"{name!r} is both a file and a revision; write {'./' + name!r} for the file, "
                f"or {name + '~0'!r} for the revision"
            )
        return commit

    def first_parents(self, old: Commit, new: Commit) -> list[Commit]:
        """Those of `old..new`, oldest first. So `old` is not among them."""
        return self._commits("--first-parent", "--reverse", new.hash, f"^{old.hash}")

    def is_ancestor(self, old: Commit, new: Commit) -> bool:
        return not self._ask("rev-list", "--max-count=1", old.hash, f"^{new.hash}", "--")

    def depth(self, commit: Commit) -> int:
        """The commits in its history, which are more than in that of any ancestor."""
        return int(self._ask("rev-list", "--count", commit.hash, "--"))

    def has(self, commit_hash: str) -> bool:
        return self._hashes([commit_hash]) == [commit_hash]

    def is_shallow(self) -> bool:
        return self._ask("rev-parse", "--is-shallow-repository").strip() == "true"

    def uncommitted(self) -> list[str]:
        """The tracked files that differ from HEAD, staged or not."""
        if git.is_bare(self.folder):
            return []
        flags = "--porcelain", "-z", "--no-renames", "--untracked-files=no"
        return [entry[3:] for entry in self._ask("status", *flags).split("\0") if entry]

    def _ask(self, *args: str, stdin: str = "") -> str:
        return git.ask(self.folder, *args, stdin=stdin)

    def _hashes(self, names: Sequence[str]) -> list[str | None]:
        asked = "".join(f"{name}^{{commit}}\n" for name in names)
        try:
            answers = self._ask("cat-file", "--batch-check=%(objectname)", stdin=asked)
        except git.GitError:  # as for `@{upstream}` where there is none
            return [None] * len(names)
        return [None if " " in answer else answer for answer in answers.splitlines()]

    def _commits(self, *selection: str) -> list[Commit]:
        text = self._ask("rev-list", *_FORMAT, *selection, "--")
        fields = text.encode(errors="surrogateescape").decode(errors="replace").split("\0")
        commits = zip(fields[1::4], fields[2::4], fields[3::4], strict=True)
        return [
            Commit(full, excerpt(subject, 200), stated_count(message))
            for full, subject, message in commits
        ]

    def _hint(self, name: str) -> str:
        with contextlib.suppress(git.GitError):
            refs = self._ask("for-each-ref", "--format=%(refname:lstrip=2)").splitlines()
            remote = [ref for ref in refs if ref.partition("/")[2] == name]
            if remote:
                return f"; did you mean {remote[0]!r}?"
            if self.is_shallow():
                return ", which is a shallow clone; `git fetch --unshallow` gets its history"
            return did_you_mean(name[:200], refs)
        return ""

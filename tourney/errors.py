"""Every error that a user can be shown, split by who can put it right."""

from collections.abc import Sequence
from pathlib import Path


class TourneyError(Exception):
    """Something that can be told to the user in plain words."""


class InputError(TourneyError):
    """Mistakes in what the user gave us. Nothing has been lost."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class FileError(InputError):
    """A file cannot be read any further."""

    def __init__(self, path: Path, line: int | None, problem: str) -> None:
        super().__init__(located(path, line, problem))
        self._parts = path, line, problem

    def __reduce__(self) -> tuple[object, ...]:
        return FileError, self._parts


class GoalError(InputError):
    """The sorter cannot pursue this goal with these settings."""


class OtherTerms(InputError):
    """A log's games were played by other engines, or under other conditions."""

    def __init__(self, message: str, changes: Sequence[str]) -> None:
        super().__init__(message)
        self.changes = changes

    def __reduce__(self) -> tuple[object, ...]:
        return OtherTerms, (str(self), self.changes)


class BuildError(InputError):
    """A commit does not build, or builds no program."""


class DamagedLog(InputError):
    """A line of a journal is not as it was written."""


class StartError(TourneyError):
    """An engine cannot be started."""


class EngineUnavailable(TourneyError):
    """An engine does not start, or failed in a game and then failed its check."""

    def __init__(self, engine: str, cause: str, worker: str | None = None) -> None:
        """`worker` is the cluster's worker on which it happened, or None for this machine."""
        super().__init__(engine, cause, worker)
        self.engine, self.cause, self.worker = engine, cause, worker

    def __str__(self) -> str:
        return f"engine {self.engine!r} is not working: {self.cause}"


class RunError(TourneyError):
    """Trouble on the machine stopped a run. The same command continues it."""


class JournalChanged(RunError):
    """Another program deleted, replaced or wrote to the journal during a run."""


class DamagedTable(TourneyError):
    """A file of an endgame tablebase cannot be used."""


def located(path: Path, line: int | None, problem: str) -> str:
    """The problem, after its file and, where there is one, its line."""
    return f"{path}, line {line}: {problem}" if line else f"{path}: {problem}"

"""What a run has to say to its user. Whoever receives a message goes by its type, not its text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Notice:
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class RunWarning:
    """One that comes while the journal is open is also kept there, under its `kind`."""

    text: str
    kind: ClassVar[str] = "run"

    def __str__(self) -> str:
        return f"warning: {self.text}"


class SetupWarning(RunWarning):
    """About the config, the engines or the machine, before the first game."""

    kind = "setup"


class OutageWarning(RunWarning):
    """An engine has stopped working."""

    kind = "outage"


class StopWarning(RunWarning):
    """A fault has ended the run."""

    kind = "stopped"


Message = Notice | RunWarning
Emit = Callable[[Message], None]

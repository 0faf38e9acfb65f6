"""Errors, split by who can mend them."""


class TourneyError(Exception):
    """Something that can be told to the user in plain words."""


class InputError(TourneyError):
    """Mistakes in what the user gave us. Nothing has been lost."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class DamagedLog(InputError):
    """A line of a journal is not as it was written."""


class RunError(TourneyError):
    """Trouble on the machine stopped a run. The same command continues it."""

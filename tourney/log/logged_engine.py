"""An engine as a session record describes it."""

from typing import Self

from tourney.engines import secrets
from tourney.engines.identity.contents import Contents
from tourney.engines.masking import Mask
from tourney.log.records import Facts, Fields


class LoggedFamily(Fields):
    """Where an engine stands among those that one `sweep` or `files` made."""

    name: str  # the family's, with its placeholders unfilled
    values: dict[str, str]  # of the swept options, and the number of its "checkpoint"


class LoggedFiles(Fields):
    """The files that an engine loads. `Contents` explains the fields."""

    always: dict[str, str]
    sometimes: dict[str, str] | None = None
    written: list[str] | None = None
    traced: bool

    @classmethod
    def of(cls, contents: Contents) -> Self:
        return cls(
            always=dict(contents.always),
            sometimes=dict(contents.sometimes) or None,
            written=list(contents.written) or None,
            traced=contents.traced,
        )


class LoggedEngine(Fields):
    identity: Facts  # its settings, and its fingerprint as "binary": fixed once it has played
    command: str
    title: str = ""  # what the engine calls itself
    files: LoggedFiles | None = None  # None before version 3
    signature: str | None = None  # of its searches, if they repeat
    side_files: dict[str, str] | None = None  # digests by name, which only version 2 has
    fair_options: dict[str, str] | None = None  # those of its options that the config did not set
    amounts: dict[str, int] | None = None  # its hash and threads, unless the config chose them
    version_of: str | None = None  # its name in the config, if it is a later version
    snapshot: str | None = None  # the folder in `snapshots/` that it plays from
    family: LoggedFamily | None = None
    as_written: Facts | None = None  # config keys that `identity` shortens or leaves out

    @property
    def settings(self) -> Facts:
        return {key: value for key, value in self.identity.items() if key != "binary"}

    @property
    def shown_settings(self) -> Facts:
        """As the config had them, with no secret. Older logs hold some in plain text."""
        return secrets.shown(self.settings) | secrets.shown(self.as_written or {})

    @property
    def shown_title(self) -> str:
        return Mask.of_logged(self.identity)(self.title)

    @property
    def contents(self) -> Contents | None:
        files = self.files
        if not files:
            return None
        written = tuple(files.written or ())
        return Contents(files.always, files.sometimes or {}, written, files.traced)

    @property
    def per_move(self) -> float:
        """The seconds of its movetime or byoyomi, or 0."""
        return self.identity.get("limits.movetime") or self.identity.get("limits.byoyomi") or 0

    @property
    def time_control(self) -> str:
        """As a PGN tag has it."""
        per_move = self.per_move
        return str(self.identity.get("limits.tc") or (f"{per_move:g}/move" if per_move else "-"))

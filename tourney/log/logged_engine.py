"""An engine as a session record describes it."""

from typing import Any, Self

from pydantic import Field, model_validator

from tourney.engines import secrets
from tourney.engines.identity.contents import Contents
from tourney.engines.spec import SHORT_HASH
from tourney.log.records import Facts, Fields, Fixed, set_only

_TABLES = ("limits", "options", "env")


class LoggedLimits(Fields):
    tc: str | None = None
    byoyomi: float | None = None
    movetime: float | None = None
    nodes: int | None = None
    depth: int | None = None
    time_margin: float | None = None  # only on a clock


class Identity(Fixed):
    """An engine's fingerprint and settings."""

    binary: str
    args: list[str] = Field(default_factory=list)
    cwd: str | None = None
    protocol: str | None = None  # if it is not the game's usual one
    ponder: bool = False
    restart: bool = False
    limits: LoggedLimits = LoggedLimits()
    options: dict[str, str] = Field(default_factory=dict)
    env: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _nest(cls, facts: dict[str, Any]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for key, value in facts.items():
            table, dot, name = key.partition(".")
            if dot:
                fields.setdefault(table, {})[name] = value
            else:
                fields[key] = value
        return fields

    def facts(self) -> Facts:
        facts: Facts = dict(self) | {"args": self.args or None}
        for table in _TABLES:
            facts |= {f"{table}.{name}": value for name, value in dict(facts.pop(table)).items()}
        return set_only(facts)

    def sealed(self) -> Self:
        """With a seal for each secret, as a log must have it."""
        return self.model_validate(secrets.logged(self.facts()))


class LoggedFamily(Fields):
    """Where an engine stands among those that one `sweep`, `files` or `revisions` made."""

    name: str  # the family's, with its placeholders unfilled
    values: dict[str, str]  # of the swept options, its "revision" and its "checkpoint" number


class LoggedBuild(Fields):
    """The commit that an engine was built from, and how."""

    repository: str  # as the user named it
    commit: str  # the full hash
    subject: str
    depth: int  # the commits in its history, by which a family is put in order
    command: str  # that built it, with its secrets sealed
    program: str  # its path in the copy
    time: float  # when it was built
    nodes: int | None = None  # that its bench counted
    speed: int | None = None  # of its bench, in nodes a second

    @property
    def short(self) -> str:
        return self.commit[:SHORT_HASH]

    @property
    def shown_command(self) -> str:
        return str(secrets.shown({"args": [self.command]})["args"][0])


class LoggedEngine(Fields):
    identity: Identity
    command: str
    title: str = ""  # what the engine calls itself
    files: Contents | None = None  # None if they are not known
    signature: str | None = None  # of its searches, if they repeat
    side_files: dict[str, str] | None = None  # digests by name, if only those are known
    fair_options: dict[str, str] | None = None  # those of its options that the config did not set
    # Its hash and threads, unless the config chose them. None if it was given no fair options.
    amounts: dict[str, int] | None = None
    # Options that it had at other values than tourney would now send. None is its own default.
    played_with: dict[str, str | None] | None = None
    scores_for_white: bool | None = None  # so that those as Black were logged with the other sign
    version_of: str | None = None  # its name in the config, if it is a later version
    snapshot: str | None = None  # the folder in `snapshots/` that it plays from
    family: LoggedFamily | None = None
    build: LoggedBuild | None = None
    as_written: Facts | None = None  # config keys that `identity` shortens or leaves out

    @property
    def config_keys(self) -> Facts:
        """As the config had them, with no secret."""
        return secrets.shown(self.identity.facts()) | (self.as_written or {})

    @property
    def per_move(self) -> float:
        """The seconds of its movetime or byoyomi, or 0."""
        return self.identity.limits.movetime or self.identity.limits.byoyomi or 0

    @property
    def time_control(self) -> str:
        """As a PGN tag has it."""
        per_move = self.per_move
        return self.identity.limits.tc or (f"{per_move:g}/move" if per_move else "-")

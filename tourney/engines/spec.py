"""An engine as the config describes it, as plain data that can be sent to another machine."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tourney.engines.limits import Limits

SHORT_HASH = 7  # digits


@dataclass(frozen=True)
class RemoteBuild:
    """Where another machine may keep an engine."""

    command: str
    cwd: str | None = None
    fingerprint: str | None = None  # of a different build that the user declares equal


@dataclass(frozen=True)
class Commit:
    hash: str
    subject: str  # on one line, and safe to show
    bench: int | None  # the node count that its message states

    @property
    def short(self) -> str:
        return self.hash[:SHORT_HASH]


@dataclass(frozen=True)
class Recipe:
    build: str  # for the shell, at the top of a clean copy
    program: str  # its path in that copy


@dataclass(frozen=True)
class Source:
    """The commit that an engine is built from."""

    repository: str  # its folder on the runner's machine
    as_written: str  # that folder as the user named it, which is what a log may hold
    commit: Commit
    recipe: Recipe | None  # None for OpenBench's convention


@dataclass(frozen=True)
class EngineSpec:
    name: str
    command: str  # as the user wrote it: each machine finds it for itself
    limits: Limits
    folder: str = "."  # relative paths start here
    args: tuple[str, ...] = ()
    cwd: str = "."
    env: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
    ponder: bool = False
    restart: bool = False
    protocol: str | None = None  # None for the game's usual one
    force: bool = False  # play even if the check objects
    elsewhere: tuple[RemoteBuild, ...] = ()
    checkpoint: str | None = None  # what `files` matched: a network, whatever its suffix
    source: Source | None = None  # then admission builds it, and its paths start in that copy
    scores_for_white: bool = False  # as its check found: they are turned round when it plays Black

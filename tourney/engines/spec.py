"""Plain data that says what to play and what came of it. It can be sent to another machine."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tourney.engines.limits import Limits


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

"""The values that go to a worker process and come back from it."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tourney.engines.conditions import Conditions
from tourney.engines.identity.guard import KnownEngine
from tourney.games.rules import Opening
from tourney.log.game_records import LoggedGame


@dataclass(frozen=True)
class Setup:
    engines: tuple[KnownEngine, ...]
    conditions: Conditions
    traffic: Path | None = None  # the file for all that is said to and by engines
    live: Path | None = None  # the folder in which games in progress are published
    machine: str | None = None  # the cluster's name for this machine


class PlayedGame(NamedTuple):
    """A finished game. The worker encodes it, so its length costs the coordinator nothing."""

    record: LoggedGame
    line: bytes  # the record as the journal holds it
    openings: tuple[Opening | None, ...] = ()  # one for each of the job's recipes

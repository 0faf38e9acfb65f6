"""The formats in which games are written. Each game lists its own in its module `formats`."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

from tourney.games.record import GameRecord
from tourney.games.rules import GameName


@dataclass(frozen=True)
class RecordFormat:
    name: str  # which is also its extension
    write: Callable[[GameRecord, str], str]  # a game, given its event
    encoding: str = "utf-8"  # unless the user names another
    header: Callable[[str], str] = lambda _encoding: ""  # starts a file
    separator: str = ""  # goes between two games
    file_per_game: Literal["never", "in a folder", "always"] = "never"
    has_searches: bool = True
    has_ids: bool = True  # a game's text holds its id


def record_formats(game: GameName) -> tuple[RecordFormat, ...]:
    formats: tuple[RecordFormat, ...] = import_module(f"tourney.games.{game}.formats").FORMATS
    return formats

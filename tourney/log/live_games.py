"""Reads the games in progress, which hosts publish beside the journal."""

import contextlib
import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tourney.games.record import MoveInfo
from tourney.log.game_records import game_id
from tourney.play.live import LIVE_FILES, STALE_AFTER


@dataclass(frozen=True)
class LiveGame:
    first: str
    second: str
    round: int
    start: str
    moves: tuple[str, ...]
    move_infos: tuple[MoveInfo, ...]  # for the moves after the opening
    leg: int | None = None

    @property
    def id(self) -> str:
        return game_id(self.first, self.second, self.round, self.leg)


def read_live_games(folder: Path) -> list[LiveGame]:
    """In a steady order. A file that is stale, gone or damaged counts as empty."""
    games: list[LiveGame] = []
    for path in sorted(folder.glob(LIVE_FILES)):
        with contextlib.suppress(OSError, ValueError, TypeError):
            if time.time() - path.stat().st_mtime < STALE_AFTER:
                games += [_decode(line) for line in path.read_bytes().splitlines()]
    return games


def _decode(line: bytes) -> LiveGame:
    (first, second, number, start, moves, leg), *searches = json.loads(line)
    infos = (MoveInfo(*map(_frozen, search)) for search in searches)
    game = str(first), str(second), int(number), str(start)
    return LiveGame(*game, tuple(moves), tuple(infos), leg)


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value

"""Publishes a host's games in progress to a file in the log folder, for `tourney serve`.

A thread writes the file, so a ply costs nothing and a slow disk holds up no game. The file is no
part of the log: if it cannot be written, there is only no live board.
"""

import contextlib
import json
import math
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from pathlib import Path

from tourney.games.record import MoveInfo
from tourney.play.job import Job

LIVE_FILES = "live-????????????.json"
STALE_AFTER = 5.0  # seconds without a write, after which a file's host is taken to be gone
_INTERVAL = 0.5
_LINGER = 4  # intervals for which a game that has ended holds its place for the next one
_values_of = attrgetter(*(each.name for each in fields(MoveInfo)))


@dataclass(eq=False)
class _Game:
    job: Job
    moves: Sequence[str]
    move_infos: Sequence[MoveInfo]
    ended: float = math.inf  # by the monotonic clock
    encoded_infos: str = ""  # each after a comma
    encoded: int = 0

    def encode(self) -> str:
        """One line: the game, then each search. A search is encoded only once."""
        job, new = self.job, self.move_infos[self.encoded :]
        if new:
            self.encoded_infos += f",{json.dumps(list(map(_values_of, new)))[1:-1]}"
            self.encoded += len(new)
        # The game goes on meanwhile, so the moves are cut to those whose searches were copied.
        moves = self.moves[: len(job.opening.moves) + self.encoded]
        game = [job.first, job.second, job.round, job.opening.start, moves, job.leg]
        return f"[{json.dumps(game)}{self.encoded_infos}]"


class LivePublisher:
    def __init__(self, folder: Path | None, interval: float = _INTERVAL) -> None:
        """With no folder, nothing is published."""
        self._games: list[_Game] = []
        self._interval = interval
        self._closed = threading.Event()
        self._thread = None
        if folder:
            self._thread = threading.Thread(target=self._run, args=(folder,), daemon=True)
            self._thread.start()

    @contextlib.contextmanager
    def showing(
        self, job: Job, moves: Sequence[str], move_infos: Sequence[MoveInfo]
    ) -> Iterator[None]:
        """The two lists are the game's own, and may only grow.

        It takes the place of a game that has ended, so that the other boards do not move.
        """
        game, games = _Game(job, moves, move_infos), self._games
        place = next((n for n, each in enumerate(games) if each.ended < math.inf), len(games))
        games[place : place + 1] = [game]
        try:
            yield
        finally:
            game.ended = time.monotonic()

    @property
    def is_idle(self) -> bool:
        return not self._shown()

    def close(self) -> None:
        self._closed.set()
        if self._thread:
            self._thread.join(timeout=1)

    def _shown(self) -> list[_Game]:
        since = time.monotonic() - _LINGER * self._interval
        return [game for game in self._games[:] if game.ended > since]

    def _run(self, folder: Path) -> None:
        remove_live_files(folder, older_than=STALE_AFTER)
        path = folder / f"live-{uuid.uuid4().hex[:12]}.json"
        draft = path.with_suffix(".json.new")
        while not self._closed.wait(self._interval):
            lines = [game.encode() for game in self._shown()]
            with contextlib.suppress(OSError):
                if lines:
                    draft.write_text("\n".join(lines), "ascii")
                    draft.replace(path)
                else:
                    path.unlink()  # the host may outlive the tournament
        for each in (draft, path):
            with contextlib.suppress(OSError):
                each.unlink()


def remove_live_files(folder: Path, older_than: float | None = None) -> None:
    """Removes what hosts that were killed have left behind."""
    with contextlib.suppress(OSError):
        for pattern in (LIVE_FILES, f"{LIVE_FILES}.new"):
            for path in folder.glob(pattern):
                with contextlib.suppress(OSError):
                    if older_than is None or time.time() - path.stat().st_mtime > older_than:
                        path.unlink()

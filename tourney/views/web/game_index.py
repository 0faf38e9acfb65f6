"""A row of numbers for each game, so that a million games are searched in milliseconds."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.games.rules import Reason
from tourney.log.game_records import LoggedGame
from tourney.views.notation import Square

FIRST_MOVES = 48  # the plies by which an opening can be searched
REASONS: dict[str, int] = {reason: number for number, reason in enumerate(Reason)}
NOBODY = -1

_MOST_PENDING = 4096
_COLUMNS = {
    "offset": np.dtype(np.int64),  # in the journal
    "id": np.dtype(np.int64),  # its hash
    "round": np.dtype(np.int32),  # numbered through the whole log, in the order of first games
    "first": np.dtype(np.int32),
    "second": np.dtype(np.int32),
    "offender": np.dtype(np.int32),
    "half_points": np.dtype(np.int8),  # the first side's
    "reason": np.dtype(np.int8),
    "opening": np.dtype(np.int64),  # its key
    "time": np.dtype(np.float64),
    "start": np.dtype(np.int64),  # its hash
    "occupied": np.dtype(np.uint64),  # at the start, as `bits_of` has the squares
    "moves": np.dtype((np.uint16, FIRST_MOVES)),  # their numbers, and then 0
}
_NO_MOVES = (0,) * FIRST_MOVES
_WATCHED_ROWS = range(1, 7)  # castling, which moves two pieces, is on none of these


def bits_of(squares: Iterable[Square]) -> int:
    return sum(
        1 << 9 * row + column for column, row in squares if row in _WATCHED_ROWS and column < 9
    )


@lru_cache(1024)
def occupied_squares(position: str) -> int:
    """Of a FEN or an SFEN."""
    placement = re.sub(r"[+~]", "", position.partition(" ")[0])
    rows = re.sub(r"\d", lambda empty: " " * int(empty[0]), placement).split("/")
    marks = (((column, row), c) for row, text in enumerate(rows) for column, c in enumerate(text))
    return bits_of(square for square, mark in marks if mark != " ")


@dataclass(frozen=True)
class GameIndex:
    """The games that count, in the order in which they finished. It never changes."""

    columns: Mapping[str, NDArray[Any]]
    engines: Mapping[str, int]  # the number that stands for each name
    moves: Sequence[str]  # in the order of their numbers, from 1

    def __len__(self) -> int:
        return len(self["offset"])

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.columns[column]

    def find(self, game_id: str) -> int | None:
        rows = np.flatnonzero(self["id"] == hash(game_id))
        return int(rows[0]) if len(rows) else None

    def rows_of(self, rounds: Sequence[int]) -> list[list[int]]:
        """The rows of each round's games."""
        rows: dict[int, list[int]] = {number: [] for number in rounds}
        for row in np.flatnonzero(np.isin(self["round"], rounds)).tolist():
            rows[int(self["round"][row])].append(row)
        return list(rows.values())


class IndexBuilder:
    def __init__(self) -> None:
        self._columns = {name: np.empty(0, kind) for name, kind in _COLUMNS.items()}
        self._size = 0  # the columns are longer, and an index shares their first rows
        self._pending: list[tuple[Any, ...]] = []
        self._engines = defaultdict[str, int](count().__next__)
        self._moves = defaultdict[str, int](count(1).__next__)
        self._rounds = count()
        self._half_played: dict[tuple[int, int, int], int] = {}  # by engines and round

    def add(self, game: LoggedGame, offset: int) -> None:
        first, second = self._engines[game.first], self._engines[game.second]
        key = min(first, second), max(first, second), game.round
        round_number = self._half_played.pop(key, None)
        if round_number is None:
            round_number = self._half_played[key] = next(self._rounds)
        texts = game.moves.split(maxsplit=FIRST_MOVES)[:FIRST_MOVES]
        moves = (*map(self._moves.__getitem__, texts), *_NO_MOVES[len(texts) :])
        self._pending.append(
            (
                offset,
                hash(game.id),
                round_number,
                first,
                second,
                self._engines[game.forfeit.engine] if game.forfeit else NOBODY,
                round(2 * game.score),
                REASONS[game.reason],
                int(game.opening, 16),
                game.time,
                hash(game.start),
                occupied_squares(game.start),
                moves,
            )
        )
        if len(self._pending) >= _MOST_PENDING:
            self._flush()

    def remove(self, offsets: Collection[int]) -> None:
        """Takes out whole rounds, by the offsets of their games."""
        index = self.index()
        kept = ~np.isin(index["offset"], list(offsets))
        gone = set(index["round"][~kept].tolist())
        self._half_played = {key: n for key, n in self._half_played.items() if n not in gone}
        self._columns = {name: column[kept] for name, column in index.columns.items()}
        self._size = int(kept.sum())

    def index(self) -> GameIndex:
        self._flush()
        columns = {name: column[: self._size] for name, column in self._columns.items()}
        return GameIndex(columns, dict(self._engines), list(self._moves))

    def _flush(self) -> None:
        start, end = self._size, self._size + len(self._pending)
        for name, values in zip(_COLUMNS, zip(*self._pending, strict=True), strict=False):
            old = self._columns[name]
            if len(old) < end:
                self._columns[name] = np.empty(2 * end, _COLUMNS[name])
                self._columns[name][:start] = old[:start]
            self._columns[name][start:end] = values
        self._size, self._pending = end, []

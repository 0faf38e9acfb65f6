"""A page of the rounds that have a selected game, the latest first."""

import math
from dataclasses import dataclass

import numpy as np

from tourney.games.record import GameRecord
from tourney.games.registry import start_position
from tourney.ranking.arrays import Bools
from tourney.views.notation import line_of, notation
from tourney.views.web.snapshot import Snapshot

ROUNDS_A_PAGE = 25
_SHOWN_PLIES = 16  # of an opening


@dataclass(frozen=True)
class Round:
    number: int  # in its pairing, from 1
    games: list[tuple[GameRecord, bool]]  # each with whether it is selected
    swept_by: str | None  # the engine that won both games
    opening: str
    opening_key: str


@dataclass(frozen=True)
class GameList:
    rounds: list[Round]
    games: int  # that are selected
    all_rounds: int
    page: int
    pages: int


def game_list(
    snapshot: Snapshot, selected: Bools, page: int, size: int = ROUNDS_A_PAGE
) -> GameList:
    index = snapshot.index
    numbers = np.flatnonzero(np.bincount(index["round"][selected]))[::-1]
    pages = max(1, math.ceil(len(numbers) / size))
    page = min(max(page, 1), pages)
    rounds = []
    for rows in index.rows_of(numbers[(page - 1) * size :][:size].tolist()):
        games = [(snapshot.game(row), bool(selected[row])) for row in rows]
        games.sort(key=lambda each: each[0].id)
        game, winners = games[0][0], [winner_of(each) for each, _ in games]
        swept_by = winners[0] if winners.count(winners[0]) == 2 else None
        key = f"{index['opening'][rows[0]]:016x}"
        rounds.append(Round(game.round + 1, games, swept_by, _opening(game), key))
    return GameList(rounds, int(selected.sum()), len(numbers), page, pages)


def winner_of(game: GameRecord) -> str | None:
    return None if game.winner is None else (game.first, game.second)[game.winner]


def _opening(game: GameRecord) -> str:
    plies = min(len(game.moves) - len(game.move_infos), _SHOWN_PLIES)
    if game.start != start_position(game.rules) or not plies:
        return game.start
    _, *frames = notation(game.rules).frames(game.rules, game.start, game.moves[:plies], 0)
    return " ".join(line_of(game.rules, frames))

"""The rounds that have a selected game, the latest first: a page of them, or a game's place."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tourney.games.record import GameRecord
from tourney.games.registry import start_position
from tourney.ranking.arrays import Bools
from tourney.views.notation import line_of, notation
from tourney.views.web.log_view import LogView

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


@dataclass(frozen=True)
class PlaceInList:
    number: int | None  # from 1; None if the game is not selected itself
    games: int
    page: int
    previous: str | None  # the id of the selected game before it
    next: str | None


def game_list(view: LogView, selected: Bools, page: int, size: int = ROUNDS_A_PAGE) -> GameList:
    index = view.index
    numbers = _games_by_round(view, selected).nonzero()[0][::-1]
    pages = max(1, math.ceil(len(numbers) / size))
    page = min(max(page, 1), pages)
    rounds = []
    for rows in index.rows_of(numbers[(page - 1) * size :][:size].tolist()):
        outlines = {row: view.outline(row) for row in rows}
        games = [(game, bool(selected[row])) for row, (game, _) in outlines.items()]
        games.sort(key=lambda each: each[0].id)
        winners = [winner_of(each) for each, _ in games]
        swept_by = winners[0] if winners.count(winners[0]) == 2 else None
        key = f"{index['opening'][rows[0]]:016x}"
        game, opening_plies = outlines[rows[0]]
        rounds.append(Round(game.round + 1, games, swept_by, _opening(game, opening_plies), key))
    return GameList(rounds, int(selected.sum()), len(numbers), page, pages)


def place_in_list(view: LogView, selected: Bools, row: int) -> PlaceInList:
    own, counts = int(view.index["round"][row]), _games_by_round(view, selected)
    numbers = counts.nonzero()[0]
    later, earlier = numbers[numbers > own], numbers[numbers < own]
    near = [
        (id, each)
        for rows in view.index.rows_of([*later[:1].tolist(), own, *earlier[-1:].tolist()])
        for id, each in sorted((view.outline(each)[0].id, each) for each in rows)
        if selected[each] or each == row
    ]
    at = [each for _, each in near].index(row)
    # The games before the nearest later round, which is the first of `near`.
    further = int(counts[later[1:]].sum())
    return PlaceInList(
        number=further + at + 1 if selected[row] else None,
        games=int(counts.sum()),
        page=len(later) // ROUNDS_A_PAGE + 1,
        previous=near[at - 1][0] if at else None,
        next=near[at + 1][0] if near[at + 1 :] else None,
    )


def _games_by_round(view: LogView, selected: Bools) -> NDArray[np.intp]:
    return np.bincount(view.index["round"][selected])


def winner_of(game: GameRecord) -> str | None:
    return None if game.winner is None else (game.first, game.second)[game.winner]


def _opening(game: GameRecord, length: int) -> str:
    plies = min(length, _SHOWN_PLIES)
    if game.start != start_position(game.rules) or not plies:
        return game.start
    _, *frames = notation(game.rules).frames(game.rules, game.start, game.moves[:plies], 0)
    return " ".join(line_of(game.rules, frames))

"""The rounds that have a selected game, the latest first: a page of them, or a game's place."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tourney.games.record import GameRecord
from tourney.games.registry import start_position
from tourney.games.rules import Rules
from tourney.ranking.arrays import Bools
from tourney.views.notation import line_of, notation
from tourney.views.web.log_view import LogView

ROUNDS_A_PAGE = 25
_MOST_PLIES = 100  # beyond which an opening is given as its position


class ListedGame(NamedTuple):
    game: GameRecord
    is_selected: bool
    opening: str  # as it could be typed


@dataclass(frozen=True)
class Round:
    number: int  # in its pairing, from 1
    games: list[ListedGame]
    swept_by: str | None  # the engine that won from both sides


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
        games = sorted(
            (_listed(view, row, selected) for row in rows), key=lambda each: each.game.id
        )
        winners = [winner_of(each.game) for each in games]
        is_swept = view.swaps_colours and winners.count(winners[0]) == 2
        rounds.append(Round(games[0].game.round + 1, games, winners[0] if is_swept else None))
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


def _listed(view: LogView, row: int, selected: Bools) -> ListedGame:
    game, plies = view.outline(row)
    opening = _opening(game.rules, game.start, game.moves[:plies])
    return ListedGame(game, bool(selected[row]), opening)


@lru_cache(4 * ROUNDS_A_PAGE)
def _opening(rules: Rules, start: str, moves: tuple[str, ...]) -> str:
    style = notation(rules)
    first, *frames = style.frames(rules, start, moves, 0)
    if not frames or len(frames) > _MOST_PLIES:
        position = (frames or [first])[-1].position
        return style.handicap(position) or position
    line = " ".join(line_of(rules, frames))
    if start == start_position(rules):
        return line
    return f"{style.handicap(start) or f'{start} moves'} {line}"

"""Which games a list shows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from tourney.errors import InputError
from tourney.games.record import GameRecord
from tourney.log.game_records import FORFEIT
from tourney.log.live_games import LiveGame
from tourney.ranking.arrays import Bools
from tourney.text.phrases import did_you_mean
from tourney.text.safe import excerpt
from tourney.views.web.game_index import NOBODY, REASONS
from tourney.views.web.log_view import LogView
from tourney.views.web.opening_search import games_from

RESULTS = {"won": (2,), "drawn": (1,), "lost": (0,), "decisive": (0, 2)}  # in half-points
COLOURS = ("first", "second")
# In half-points of both games.
ROUNDS = {"swept": (0, 4), "won": (4,), "ahead": (3,), "level": (2,), "behind": (1,), "lost": (0,)}


@dataclass(frozen=True)
class GameFilter:
    """A blank field selects every game.

    `result`, `colour`, `round` and a forfeit are those of `engine`, or else of whoever played
    `opponent`. With neither, a result is the first side's, or that of the side that `colour` names.
    """

    engine: str = ""
    opponent: str = ""
    result: str = ""
    colour: str = ""
    ending: str = ""
    round: str = ""
    opening: str = ""  # a position, moves, or both

    @classmethod
    def of(cls, query: Mapping[str, str]) -> Self:
        return cls(**{field.name: query.get(field.name, "") for field in fields(cls)})

    def query(self) -> dict[str, str]:
        return {key: value for key, value in vars(self).items() if value}

    def is_for_second(self, game: GameRecord | LiveGame) -> bool:
        """Whether the list looks at the game from the second side."""
        return self.engine == game.second or (not self.engine and self.opponent == game.first)

    def select(self, view: LogView) -> Bools:
        """For each game, whether it passes."""
        for name in (self.engine, self.opponent):
            _check("engine", name, view.names)
        _check("result", self.result, list(RESULTS))
        _check("colour", self.colour, list(COLOURS))
        _check("ending", self.ending, [*REASONS, FORFEIT])
        _check("kind of round", self.round, list(ROUNDS))
        selected = np.ones(len(view.index), bool)
        for passes in self._conditions(view):
            selected &= passes
        return selected

    def _conditions(self, view: LogView) -> Iterator[Bools]:
        index, has_subject = view.index, bool(self.engine or self.opponent)
        engine, opponent = (index.engines.get(name, -2) for name in (self.engine, self.opponent))
        first, second, half_points = index["first"], index["second"], index["half_points"]
        if has_subject:
            is_first = first == engine if self.engine else second == opponent
        else:
            is_first = np.full(len(index), self.colour != "second")
        subject = np.where(is_first, first, second)
        if self.engine:
            yield subject == engine
        if self.opponent:
            yield np.where(is_first, second, first) == opponent
        if self.colour:
            yield is_first == (self.colour == "first")
        own_points = np.where(is_first, half_points, 2 - half_points)
        if self.result:
            yield _among(own_points, RESULTS[self.result])
        if self.ending == FORFEIT:
            yield (index["offender"] == subject) if has_subject else (index["offender"] != NOBODY)
        elif self.ending:
            yield index["reason"] == REASONS[self.ending]
        if self.round:
            rounds, wanted = index["round"], ROUNDS[self.round]
            if not has_subject:  # then it may be either engine of the round
                own_points = np.where(first < second, half_points, 2 - half_points)
                wanted = (*wanted, 4 - wanted[0])
            is_complete = np.bincount(rounds) == 2
            yield (is_complete & _among(np.bincount(rounds, own_points), wanted))[rounds]
        if self.round == "swept":
            yield np.full(len(index), view.swaps_colours)
        if self.opening.strip():
            yield games_from(view, self.opening.strip())


def _check(what: str, value: str, known: list[str]) -> None:
    if value and value not in known:
        raise InputError(f"There is no {what} “{excerpt(value)}”{did_you_mean(value, known)}")


def _among(values: np.ndarray, wanted: tuple[int, ...]) -> Bools:
    found: Bools = np.logical_or.reduce([values == each for each in wanted])
    return found

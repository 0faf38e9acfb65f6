"""Which games a list shows."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from tourney.errors import InputError
from tourney.games.registry import read_opening, start_position
from tourney.games.rules import Rules
from tourney.log.game_records import FORFEIT
from tourney.openings.random_moves import as_opening
from tourney.ranking.arrays import Bools
from tourney.text.phrases import did_you_mean
from tourney.text.safe import excerpt
from tourney.views.notation import notation
from tourney.views.web.game_index import FIRST_MOVES, NOBODY, REASONS, GameIndex

RESULTS = {"won": (2,), "drawn": (1,), "lost": (0,), "decisive": (0, 2)}  # in half-points
COLOURS = ("first", "second")
# In half-points of both games.
ROUNDS = {"swept": (0, 4), "won": (4,), "ahead": (3,), "level": (2,), "behind": (1,), "lost": (0,)}

_LONGEST_OPENING = 2000  # characters


@dataclass(frozen=True)
class GameFilter:
    """A blank field selects every game.

    `result`, `colour` and `round` are those of `engine`. With no engine, a result is the first
    side's, or that of the side that `colour` names.
    """

    engine: str = ""
    opponent: str = ""
    result: str = ""
    colour: str = ""
    ending: str = ""
    round: str = ""
    opening: str = ""  # moves, a position, or the key of a position in hexadecimal

    @classmethod
    def of(cls, query: Mapping[str, str]) -> Self:
        values = {field.name: query.get(field.name, "") for field in fields(cls)}
        if not values["engine"]:
            values["engine"], values["opponent"] = values["opponent"], ""
        return cls(**values)

    def query(self) -> dict[str, str]:
        return {key: value for key, value in vars(self).items() if value}

    def select(self, index: GameIndex, names: list[str], rules: Rules) -> Bools:
        """For each game, whether it passes. `names` are all the engines that the log has."""
        for name in (self.engine, self.opponent):
            _check("engine", name, names)
        _check("result", self.result, list(RESULTS))
        _check("colour", self.colour, list(COLOURS))
        _check("ending", self.ending, [*REASONS, FORFEIT])
        _check("kind of round", self.round, list(ROUNDS))
        selected = np.ones(len(index), bool)
        for passes in self._conditions(index, rules):
            selected &= passes
        return selected

    def _conditions(self, index: GameIndex, rules: Rules) -> Iterator[Bools]:
        engine, opponent = (index.engines.get(name, -2) for name in (self.engine, self.opponent))
        first, second, half_points = index["first"], index["second"], index["half_points"]
        if self.engine:
            is_first = first == engine
            sides = {"first": is_first, "second": second == engine}
            yield sides[self.colour] if self.colour else is_first | sides["second"]
        else:
            is_first = np.full(len(index), self.colour != "second")
        if self.opponent:
            yield np.where(is_first, second, first) == opponent
        own_points = np.where(is_first, half_points, 2 - half_points)
        if self.result:
            yield _among(own_points, RESULTS[self.result])
        if self.ending == FORFEIT:
            yield (index["offender"] == engine) if self.engine else (index["offender"] != NOBODY)
        elif self.ending:
            yield index["reason"] == REASONS[self.ending]
        if self.round:
            rounds, wanted = index["round"], ROUNDS[self.round]
            if not self.engine:  # then it may be either engine of the round
                own_points = np.where(first < second, half_points, 2 - half_points)
                wanted = (*wanted, 4 - wanted[0])
            is_complete = np.bincount(rounds) == 2
            yield (is_complete & _among(np.bincount(rounds, own_points), wanted))[rounds]
        if self.opening.strip():
            yield _has_opening(index, rules, self.opening.strip())


def _check(what: str, value: str, known: list[str]) -> None:
    if value and value not in known:
        raise InputError(f"There is no {what} “{excerpt(value)}”{did_you_mean(value, known)}")


def _among(values: np.ndarray, wanted: tuple[int, ...]) -> Bools:
    found: Bools = np.logical_or.reduce([values == each for each in wanted])
    return found


def _has_opening(index: GameIndex, rules: Rules, text: str) -> Bools:
    """The games whose opening ends in this position, or that begin with these moves."""
    if re.fullmatch(r"[0-7][0-9a-f]{15}", text):
        return _among(index["opening"], (int(text, 16),))
    if len(text) > _LONGEST_OPENING:
        raise InputError(f"An opening may have at most {_LONGEST_OPENING:,} characters")
    try:
        opening = as_opening(read_opening(rules, notation(rules).book_entry(text)))
    except ValueError as error:
        raise InputError(f"“{excerpt(text)}” is not an opening: {error}") from error
    found = _among(index["opening"], (opening.key,))
    if opening.start == start_position(rules) and len(opening.moves) <= FIRST_MOVES:
        rows = np.flatnonzero(index["moves"][:, 0])
        for ply, move in enumerate(opening.moves):
            rows = rows[index["moves"][rows, ply] == index.moves.get(move, -1)]
        found[rows] = True
    return found

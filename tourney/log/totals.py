"""Totals of games, whoever played them and in whatever order."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

Pairing = tuple[str, str]

_RARE_FORFEITS = 0.01  # of a pairing's games. Between equals, they move its gap by 7 Elo at most


class ForfeitKind(NamedTuple):
    offender: str
    opponent: str
    cause: str


def forfeit_kind(first: str, second: str, offender: str, cause: str) -> ForfeitKind:
    return ForfeitKind(offender, second if offender == first else first, cause)


def _no_games() -> list[int]:
    return [0, 0, 0]


class GameTotals:
    def __init__(self) -> None:
        self.games = 0
        # By (first, second): the first's wins, draws and losses.
        self.scores: defaultdict[Pairing, list[int]] = defaultdict(_no_games)
        self.forfeited: defaultdict[Pairing, list[int]] = defaultdict(_no_games)  # a part of those
        self.endings: Counter[str] = Counter()
        self.forfeits: Counter[ForfeitKind] = Counter()

    def add(
        self,
        first: str,
        second: str,
        score: float,
        ending: str,
        offender: str | None = None,
        times: int = 1,
    ) -> None:
        """With `times` -1, takes a game out again."""
        column = (1, 0.5, 0).index(score)
        self.games += times
        self.scores[first, second][column] += times
        self.endings[ending] += times
        if offender is not None:
            self.forfeited[first, second][column] += times
            self.forfeits[forfeit_kind(first, second, offender, ending)] += times

    def drop_zeros(self) -> None:
        """Forgets the pairings, endings and forfeits whose games have all been taken out."""
        self.endings, self.forfeits = +self.endings, +self.forfeits
        for table in (self.scores, self.forfeited):
            for names in [names for names, counts in table.items() if not any(counts)]:
                del table[names]

    def spoiled_pairings(self) -> set[Pairing]:
        """Those in which forfeits are too common to pass for results, with either engine first."""

        def games(table: Mapping[Pairing, list[int]], names: Pairing) -> int:
            return sum(table.get(names, ())) + sum(table.get((names[1], names[0]), ()))

        return {
            either
            for names in self.forfeited
            if games(self.forfeited, names) > _RARE_FORFEITS * games(self.scores, names)
            for either in (names, (names[1], names[0]))
        }

    def engines(self) -> set[str]:
        return {name for names in self.scores for name in names}

"""The result of rating games from elsewhere: estimates, with no certificate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from tourney.ranking.goal import State
from tourney.standings.table import Row, Table


@dataclass(frozen=True)
class Rated(Table):
    """Groups of engines that never met are listed one after another, each with its own places."""

    title: str
    left_out: Mapping[str, int]  # games, by words that say why
    file_warnings: tuple[str, ...]
    time_controls: Mapping[str, int]  # the rated games at each, the commonest first
    state: State = State.ESTIMATED

    @property
    def games_left_out(self) -> int:
        return sum(self.left_out.values())

    def grouped(self, rows: Sequence[Row]) -> list[Sequence[Row]]:
        numbers = self.group_numbers()
        return [list(group) for _, group in groupby(rows, lambda row: numbers.get(row.index))]

    def places(self) -> list[int]:
        return [place + 1 for group in self.grouped(self.rows) for place in range(len(group))]

"""A whole rating list, with the engines of the field among its players."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from tourney.standings.table import Row, Table

_TOP, _NEIGHBOURS = 5, 5  # rows of an excerpt: the first, and those on either side of a newcomer


@dataclass(frozen=True, kw_only=True)
class Listed(Table):
    """The field comes first in `names`. Rows are by rating, and count old and new games alike.

    The group that has the list's scale comes first. Any other has its own places.
    """

    own_rows: tuple[Row, ...]  # of each engine of the field in turn, with only the log's games
    newcomers: tuple[int, ...]
    reference: tuple[int, ...]  # the players whose mean is zero, if no rating is fixed

    def is_installed(self, row: Row) -> bool:
        return row.index < len(self.own_rows)

    def new_games(self, row: Row) -> int:
        return self.own_rows[row.index].games if self.is_installed(row) else 0

    def is_newcomer(self, row: Row) -> bool:
        return row.index in self.newcomers

    def is_placed(self, row: Row) -> bool:
        return row.games > 0 or row.name in self.fixed

    def group_numbers(self) -> dict[int, int]:
        """Engines that have not played share the last number, and make no group by themselves."""
        group_of = {i: n for n, group in enumerate(self.ratings.groups) for i in group}
        played = dict.fromkeys(group_of[row.index] for row in self.rows if self.is_placed(row))
        numbers = {group: number for number, group in enumerate(played, 1)}
        if len(numbers) < 2:
            return {}
        return {i: numbers.get(group, len(numbers) + 1) for i, group in group_of.items()}

    def grouped(self, rows: Sequence[Row]) -> list[Sequence[Row]]:
        numbers = self.group_numbers()
        return [list(group) for _, group in groupby(rows, lambda row: numbers.get(row.index))]

    def places(self) -> list[int | None]:
        groups = self.grouped(self.rows)
        rows = (each for group in groups for each in enumerate(group, 1))
        return [place if self.is_placed(row) else None for place, row in rows]

    def excerpt(self, most: int) -> Sequence[Row]:
        """Of a longer list: the first rows, the field, and the neighbours of each newcomer."""
        if len(self.rows) <= most:
            return self.rows
        shown = set(range(_TOP))
        for at, row in enumerate(self.rows):
            if self.is_newcomer(row):
                shown.update(range(at - _NEIGHBOURS, at + _NEIGHBOURS + 1))
            elif self.is_installed(row):
                shown.add(at)
        return [row for at, row in enumerate(self.rows) if at in shown]

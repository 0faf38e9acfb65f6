"""The contents of the report's tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tourney.games.rules import FORFEITS
from tourney.ranking.arrays import Bools
from tourney.standings.table import Row, Table
from tourney.views import cells
from tourney.views.formatting import quantity, seconds
from tourney.views.report.plots import elo_range, ticks
from tourney.views.short_names import shorten_apart

_SHADES = (0.01, 0.04, 0.1, 0.2, 0.35)  # how far from an even score each shade begins
_LOS_SHADES = (0.1, 0.25, 0.4, 0.45, 0.49)
_MOST_ENDINGS = 25
_COLUMN_NAME = 18  # cells
_EDGE = 3.0  # keeps the outermost marks of a bar whole
_UNKNOWN = "–"

Figure = tuple[str, dict[str, str]]  # its text, and the filter that selects its games


@dataclass(frozen=True)
class Cell:
    value: str
    shade: str  # a CSS class
    sample: str = ""
    certified: bool = False


Matrix = list[list[Cell | None]]


class Ranges:
    """The bars beside each engine, in percent of a cell's width, so that they fit any screen."""

    def __init__(self, table: Table) -> None:
        self._places = len(table.rows)
        self._low, self._high = elo_range(table.rows)

    def rank_bar(self, row: Row) -> tuple[float, float]:
        """Its left edge and its width."""
        each = 100 / self._places
        width = max(1.0, (row.rank_worst - row.rank_best + 1) * each)
        return round(min((row.rank_best - 1) * each, 100 - width), 1), round(width, 1)

    def rank_kind(self, row: Row) -> str:
        """How much is proved of its rank, as a CSS class."""
        if row.rank_best == row.rank_worst:
            return "exact"
        return "unproved" if row.rank_worst - row.rank_best + 1 == self._places else "narrowed"

    def rank_ticks(self) -> list[tuple[float, int]]:
        k = self._places
        marks = range(1, k + 1) if k <= 8 else [1, *(n for n in ticks(k / 6, 0.96 * k, 4))]
        return [(round(min(max((n - 0.5) * 100 / k, _EDGE), 100 - _EDGE), 1), n) for n in marks]

    def at(self, elo: float) -> float:
        return round(_EDGE + (100 - 2 * _EDGE) * (elo - self._low) / (self._high - self._low), 1)

    def elo_ticks(self) -> list[tuple[float, int]]:
        marks = [(self.at(elo), elo) for elo in ticks(self._low, self._high, 5)]
        return [(x, elo) for x, elo in marks if 8 < x < 92]  # room for the label


def column_names(rows: Sequence[Row]) -> list[str]:
    return list(shorten_apart((row.name for row in rows), _COLUMN_NAME).values())


def cross_table(
    table: Table, rows: Sequence[Row], in_rounds: bool, proved: Bools | None = None
) -> Matrix:
    """`proved` says which engine is proved stronger than which."""

    def cell(i: int, j: int) -> Cell | None:
        results = table.results(i, j)
        if results.score is None:
            return None
        sample = cells.as_rounds(results.games) if in_rounds else f"{results.games:,}"
        certified = proved is not None and bool(proved[i, j])
        return Cell(f"{100 * results.score:.0f}", _shade(results.score, _SHADES), sample, certified)

    return [[cell(row.index, other.index) for other in rows] for row in rows]


def los_table(table: Table, rows: Sequence[Row]) -> Matrix:
    def cell(row: Row, other: Row) -> Cell | None:
        if row is other or not table.ratings.linked(row.index, other.index):
            return None
        share = table.ratings.los(row.index, other.index)
        return Cell(cells.los(table, row, other), _shade(share, _LOS_SHADES))

    return [[cell(row, other) for other in rows] for row in rows]


def _shade(share: float, steps: Sequence[float]) -> str:
    return f"{'w' if share > 0.5 else 'l'}{sum(abs(share - 0.5) >= step for step in steps)}"


def endings(table: Table) -> list[tuple[str | None, int, bool]]:
    """Each ending, its games and whether it is a forfeit, the commonest first. None is the rest."""
    ordered = sorted(table.endings.items(), key=lambda item: (-item[1], item[0]))
    shown: list[tuple[str | None, int, bool]]
    shown = [(name, n, name in FORFEITS) for name, n in ordered[:_MOST_ENDINGS]]
    rest = sum(n for _, n in ordered[_MOST_ENDINGS:])
    if rest:
        shown.append((None, rest, False))
    return shown


@dataclass(frozen=True)
class EngineTable:
    headings: list[str]
    rows: list[tuple[str, list[Figure]]]
    has_searches: bool


def engine_table(standings: Table, rows: Sequence[Row], sides: Sequence[str]) -> EngineTable:
    """Results, scores by colour and means of searches. A column with no figure is left out."""
    columns: dict[str, list[Figure]] = {}

    def add(
        heading: str, values: Sequence[float | None], show: Callable[[float], str], **games: str
    ) -> bool:
        if is_known := any(value is not None for value in values):
            columns[heading] = [(_UNKNOWN if n is None else show(n), games) for n in values]
        return is_known

    add("Wins", [row.results.wins for row in rows], "{:,}".format, result="won")
    add("Draws", [row.results.draws for row in rows], "{:,}".format, result="drawn")
    add("Losses", [row.results.losses for row in rows], "{:,}".format, result="lost")
    percent = "{:.1%}".format
    add(sides[0], [row.as_first.score for row in rows], percent, colour="first")
    add(sides[1], [row.as_second.score for row in rows], percent, colour="second")
    searches = [standings.searches_of(row) for row in rows]
    known = [
        add("Depth", [each.mean_depth for each in searches], "{:.1f}".format),
        add("Nodes a second", [each.nps for each in searches], quantity),
        add("Time a move", [each.seconds_per_move for each in searches], seconds),
    ]
    figures = [(row.name, [each[n] for each in columns.values()]) for n, row in enumerate(rows)]
    return EngineTable(list(columns), figures, any(known))

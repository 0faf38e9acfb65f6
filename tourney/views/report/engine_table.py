"""Each engine's results, its score with each colour, and the means of its searches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tourney.standings.table import Row, Table
from tourney.views.formatting import quantity, seconds

_UNKNOWN = "–"

Figure = tuple[str, dict[str, str]]  # its text, and the filter that selects its games


@dataclass(frozen=True)
class EngineTable:
    headings: list[str]
    rows: list[tuple[str, list[Figure]]]
    has_searches: bool


def engine_table(standings: Table, rows: Sequence[Row], sides: Sequence[str]) -> EngineTable:
    """A column in which no engine has a figure is left out."""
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

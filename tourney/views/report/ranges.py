"""The bars beside each engine, as percentages of a cell's width, so that they fit any screen."""

from tourney.standings.table import Row, Standings
from tourney.views import cells
from tourney.views.report.plots import ticks

_EDGE = 3.0  # keeps the outermost marks whole


class Ranges:
    def __init__(self, standings: Standings) -> None:
        self._places = len(standings.rows)
        spans = [(row.elo, row.error * cells.has_error(row)) for row in standings.rows if row.games]
        self._low = min((elo - error for elo, error in spans), default=0) - 1
        self._high = max((elo + error for elo, error in spans), default=0) + 1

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

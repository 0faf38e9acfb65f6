"""The contents of the report's tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from tourney.games.rules import FORFEITS
from tourney.standings.table import Row, Standings
from tourney.views import cells

_SHADES = (0.01, 0.04, 0.1, 0.2, 0.35)  # how far from an even score each shade begins
_LOS_SHADES = (0.1, 0.25, 0.4, 0.45, 0.49)
_MOST_ENDINGS = 25


@dataclass(frozen=True)
class Cell:
    value: str
    shade: str  # a CSS class
    sample: str = ""
    certified: bool = False


Matrix = list[list[Cell | None]]


def groups(standings: Standings, rows: Sequence[Row]) -> list[list[Row]]:
    """The rows, split where no chain of games joins them. A certified order is never split."""
    if standings.proof:
        return [list(rows)]
    group_of = {index: n for n, group in enumerate(standings.ratings.groups) for index in group}
    ordered = sorted(rows, key=lambda row: group_of[row.index])
    return [list(group) for _, group in groupby(ordered, lambda row: group_of[row.index])]


def cross_table(standings: Standings, rows: Sequence[Row]) -> Matrix:
    def cell(i: int, j: int) -> Cell | None:
        wins, draws, losses = standings.scores.get((i, j), (0, 0, 0))
        back = standings.scores.get((j, i), (0, 0, 0))
        games = wins + draws + losses + sum(back)
        if not games:
            return None
        share = (wins + back[2] + (draws + back[1]) / 2) / games
        proof = standings.proof
        sample = _rounds(games) if proof else f"{games:,}"
        certified = bool(proof and cells.has_ranks(standings) and proof.summary.direct[i, j])
        return Cell(f"{100 * share:.0f}", _shade(share, _SHADES), sample, certified)

    return [[cell(row.index, other.index) for other in rows] for row in rows]


def _rounds(games: int) -> str:
    return "½" if games == 1 else f"{games // 2:,}{'½' * (games % 2)}"


def los_table(standings: Standings, rows: Sequence[Row]) -> Matrix:
    def cell(row: Row, other: Row) -> Cell | None:
        if row is other or not cells.linked(standings, row, other):
            return None
        share = standings.ratings.los(row.index, other.index)
        return Cell(cells.los(standings, row, other), _shade(share, _LOS_SHADES))

    return [[cell(row, other) for other in rows] for row in rows]


def _shade(share: float, steps: Sequence[float]) -> str:
    return f"{'w' if share > 0.5 else 'l'}{sum(abs(share - 0.5) >= step for step in steps)}"


def endings(standings: Standings) -> list[tuple[str | None, int, bool]]:
    """Each ending, its games and whether it is a forfeit, the commonest first. None is the rest."""
    ordered = sorted(standings.endings.items(), key=lambda item: (-item[1], item[0]))
    shown: list[tuple[str | None, int, bool]]
    shown = [(name, n, name in FORFEITS) for name, n in ordered[:_MOST_ENDINGS]]
    if rest := sum(n for _, n in ordered[_MOST_ENDINGS:]):
        shown.append((None, rest, False))
    return shown

"""The contents of the report's tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tourney.games.rules import FORFEITS
from tourney.log.journal import Record
from tourney.standings.table import Row, Standings
from tourney.views import cells
from tourney.views.formatting import shorten

_SHADES = (0.01, 0.04, 0.1, 0.2, 0.35)  # how far from an even score each shade begins
_LOS_SHADES = (0.1, 0.25, 0.4, 0.45, 0.49)
_MOST_ENDINGS = 25
_MOST_FORFEITS, _MOST_ALIKE = 20, 3
_MOST_LINES, _WIDEST_LINE = 20, 160


@dataclass(frozen=True)
class Cell:
    value: str
    shade: str  # a CSS class
    sample: str = ""
    certified: bool = False


Matrix = list[list[Cell | None]]


@dataclass(frozen=True)
class ForfeitDetail:
    game: str
    engine: str
    opponent: str
    cause: str
    worker: str | None
    detail: str
    conversation: list[str]
    stderr: list[str]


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
        share = float(standings.ratings.los[row.index, other.index])
        return Cell(cells.los(standings, row, other), _shade(share, _LOS_SHADES))

    return [[cell(row, other) for other in rows] for row in rows]


def _shade(share: float, steps: Sequence[float]) -> str:
    return f"{'w' if share > 0.5 else 'l'}{sum(abs(share - 0.5) >= step for step in steps)}"


def endings(standings: Standings) -> list[tuple[str, int, bool]]:
    """Each ending, its games and whether it is a forfeit, the commonest first."""
    ordered = sorted(standings.endings.items(), key=lambda item: (-item[1], item[0]))
    shown = [(cells.ending(name), n, name in FORFEITS) for name, n in ordered[:_MOST_ENDINGS]]
    if rest := sum(n for _, n in ordered[_MOST_ENDINGS:]):
        shown.append(("all others", rest, False))
    return shown


def recent_forfeits(standings: Standings) -> list[ForfeitDetail]:
    """The latest first. One engine that keeps failing does not crowd out the other faults."""
    latest = standings.recent_forfeits[::-1]
    faults = [(game["forfeit"]["engine"], game["reason"]) for game in latest]
    chosen = [game for n, game in enumerate(latest) if faults[:n].count(faults[n]) < _MOST_ALIKE]
    return [_forfeit(game) for game in chosen[:_MOST_FORFEITS]]


def _forfeit(game: Record) -> ForfeitDetail:
    facts = game["forfeit"]
    return ForfeitDetail(
        game=str(game.get("id", "")),
        engine=facts["engine"],
        opponent=game["second" if facts["engine"] == game["first"] else "first"],
        cause=cells.ending(game["reason"]),
        worker=game.get("worker"),
        detail=shorten(str(facts.get("detail", "")), 2 * _WIDEST_LINE),
        conversation=_last_lines(facts.get("conversation", ())),
        stderr=_last_lines(facts.get("stderr", ())),
    )


def _last_lines(lines: Iterable[object]) -> list[str]:
    return [shorten(str(line).expandtabs(4), _WIDEST_LINE) for line in list(lines)[-_MOST_LINES:]]

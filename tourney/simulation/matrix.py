"""Expected scores for the simulator, from a spreadsheet's table or from Elo ratings."""

import csv
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from tourney.errors import FileError, InputError
from tourney.ranking import graphs
from tourney.ranking.arrays import Floats
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.simulation.csv_table import Cell, Row, cell_at, has_numbers, read_rows
from tourney.text.files import read_text

MAX_ENGINES = 500
MAX_BYTES = 8_000_000

_MAX_CELLS = MAX_ENGINES + 20
"""In a row or a column, with room for titles, names and totals."""
_MAX_NUMBER = 1e100
"""Far enough below the largest float that sums of cells cannot overflow."""
_RATING_TITLES = {"elo", "rating", "ratings", "elo rating", "レート", "レーティング"}
_TOTAL_TITLES = {"total", "totals", "sum", "average", "mean", "合計", "平均"}


@dataclass(frozen=True, eq=False)
class Matrix:
    names: tuple[str, ...]
    mu: Floats
    """`mu[i, j]` is i's expected score against j."""


def from_elo(ratings: Sequence[float], names: Sequence[str] | None = None) -> Matrix:
    _check_size(len(ratings))
    elo = np.array(ratings, dtype=np.float64)
    if not (np.abs(elo) < 1e6).all():
        raise InputError("an Elo rating must be a number within ±1,000,000")
    mu = (1 + np.tanh((elo[:, None] - elo) * LOGIT_PER_ELO / 2)) / 2
    return Matrix(_named(names or [""] * len(elo)), mu)


def read_matrix(path: str | Path) -> Matrix:
    """Read a square table of expected scores, or a single row or column of Elo ratings."""
    text = read_text(Path(path), MAX_BYTES, errors="replace")
    try:
        return _parse(text)
    except (InputError, csv.Error) as error:
        raise FileError(Path(path), None, str(error)) from error


def _parse(text: str) -> Matrix:
    rows = list(islice(read_rows(text, _MAX_CELLS), _MAX_CELLS))
    if _MAX_CELLS in (len(rows), *map(len, rows)):
        raise InputError(f"there are more engines than the limit of {MAX_ENGINES}")
    header, body = _find_table([row for row in rows if row[0].text.lower() not in _TOTAL_TITLES])
    titles = {cell.text: cell.column for cell in header}
    width = max(map(len, body))
    columns = [[cell_at(row, n) for row in body] for n in range(1, width + 1)]
    # Columns of names, of row numbers or of nothing hold no scores.
    labels = [c for c in columns if not has_numbers(c) or _counts_up(c) or _heads(header, c)]
    start = next((c[0].column for c in columns if c not in labels), width)

    for column in labels:
        names = [cell.text for cell in column]
        if len(set(names)) == len(names) > 1 and all(name and name in titles for name in names):
            return _scores([[cell_at(row, titles[name]) for name in names] for row in body], names)
    written = [c for c in labels if not all(cell.blank for cell in c)]
    nearest = [c for c in written if c[0].column < start][-1:] or written[:1]
    names = [cell.text for cell in nearest[0]] if nearest else [""] * len(body)
    rated = [column for title, column in titles.items() if title.lower() in _RATING_TITLES]
    if len(body) > 1 and (rated or start == width):
        return _ratings([cell_at(row, rated[0] if rated else start) for row in body], names)

    heads = [cell_at(header, n).text if len(header) > 1 else "" for n in range(start, _MAX_CELLS)]
    if len(body) == 1:
        return _ratings(body[0][start - 1 :], heads[: width - start + 1])
    table = [row[start - 1 :] or [cell_at(row, start)] for row in body]
    return _scores(table, names if all(names) else heads[: len(body)])


def _find_table(rows: list[Row]) -> tuple[Row, list[Row]]:
    """The header, if there is one, and the rows below it, without titles or footnotes."""
    numeric = [n for n, row in enumerate(rows) if has_numbers(row)]
    if not numeric:
        raise InputError("no numbers found: save the table as CSV, in UTF-8")
    first, end = numeric[0], numeric[-1] + 1
    top, *rest = rows[first:end]
    # Engines may be named by numbers, which makes their header look like a row of the table.
    numbers = [cell for cell in top if cell.value is not None]
    if _heads(top, [row[0] for row in rest]) or (len(numbers) == len(rest) and _counts_up(numbers)):
        return top, rest

    # An engine whose rating is missing must be reported, and not pass for a title or a footnote.
    if len(numbers) == 1:
        while end < len(rows) and rows[end][0].line == rows[end - 1][0].line + 1:
            end += 1
        for n, row in enumerate(rows[:first]):
            if any(cell.text.lower() in _RATING_TITLES for cell in row):
                first = n + 1
        title = cell_at(rows[first - 1], numbers[0].column)
        if first and title.text and (title.blank or title.text.startswith("#")):
            first -= 1
    return rows[first - 1] if first else [], rows[first:end]


def _counts_up(cells: list[Cell]) -> bool:
    texts = [cell.text for cell in cells]
    return len(texts) > 1 and any(
        texts == [str(start + n) for n in range(len(texts))] for start in (0, 1)
    )


def _heads(row: list[Cell], column: list[Cell]) -> bool:
    """Whether the row ends with the same distinct names that the column holds."""
    names = [cell.text for cell in column]
    return 1 < len(set(names)) == len(names) and [c.text for c in row[-len(names) :]] == names


def _ratings(cells: list[Cell], names: list[str]) -> Matrix:
    _check_size(len(cells))
    ratings = [_number(cell) for cell in cells]
    for cell in cells:
        if cell.ambiguous and abs(_number(cell)) < 10:
            raise InputError(
                f'{cell}: "{cell.text}" may be thousands or decimals: write ratings without a '
                "thousands separator, and with at most two decimals"
            )
    if all(0 <= rating <= 1 for rating in ratings) and any(rating % 1 for rating in ratings):
        raise InputError(
            f"{cells[0]}: one row or column is read as Elo ratings, but these look like scores: "
            "give the whole square matrix"
        )
    return from_elo(ratings, names)


def _scores(rows: list[Row], labels: list[str]) -> Matrix:
    k, names = len(rows), _named(labels)
    _check_size(k)
    mu = np.full((k, k), math.nan)
    for i, row in enumerate(rows):
        # An empty diagonal leaves the last row one cell short.
        if len(row) != k and not len(row) == i == k - 1:
            raise InputError(
                f"{row[min(k, len(row) - 1)]}: the matrix is not square: it has {k} rows, "
                f"and this one has {len(row)} values"
            )
        for j, cell in enumerate(row):
            if i != j or not cell.blank:
                mu[i, j] = _number(cell)

    def where(i: int, j: int) -> str:
        return f"{rows[i][j]} ({names[i]} against {names[j]}, {rows[i][j].text[:20]})"

    apart = ~np.eye(k, dtype=bool)
    if np.median((mu + mu.T)[apart]) > 50:
        mu /= 100
    for i, j in np.argwhere((mu < 0) | (mu > 1))[:1]:
        raise InputError(f"{where(i, j)}: a score must be from 0 to 1, or a percentage")
    for i in np.flatnonzero((np.abs(mu.diagonal() - 0.5) > 1e-9) & (mu.diagonal() > 0))[:1]:
        raise InputError(f"{where(i, i)}: the diagonal must be 0.5, 0 or empty")
    np.fill_diagonal(mu, 0.5)
    for i, j in np.argwhere(np.abs(mu + mu.T - 1) > _rounding(mu))[:1]:
        raise InputError(
            f"{where(i, j)} and {where(j, i)} are not complementary: their sum must be 1"
        )

    mu = 0.5 + (mu - mu.T) / 2
    for start in np.flatnonzero(graphs.closure(mu > 0.5).diagonal())[:1]:
        cycle = graphs.cycle_through(mu > 0.5, int(start))
        chain = " beats ".join(names[engine] for engine in (*cycle, cycle[0]))
        raise InputError(
            f"{where(cycle[-1], cycle[0])}: the matrix is cyclic, so no order is right: {chain}"
        )
    return Matrix(names, mu)


def _rounding(mu: Floats) -> float:
    """One unit in the last decimal place that the table uses, taken as the second to sixth."""
    places = next((n for n in range(2, 6) if np.abs(mu - mu.round(n)).max() < 1e-12), 6)
    return 10.0**-places + 1e-12


def _number(cell: Cell) -> float:
    if cell.value is None or abs(cell.value) > _MAX_NUMBER:
        found = f'"{cell.text[:40]}"' if cell.text else "an empty cell"
        raise InputError(f"{cell}: expected a number, and found {found}")
    return cell.value


def _named(labels: Sequence[str]) -> tuple[str, ...]:
    return tuple(label or str(n) for n, label in enumerate(labels, 1))


def _check_size(k: int) -> None:
    if not 2 <= k <= MAX_ENGINES:
        raise InputError(f"a field has from 2 to {MAX_ENGINES} engines, and this one has {k}")

"""Expected scores for the simulator, from a spreadsheet's table or from Elo ratings."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import webencodings

from tourney.ranking import graphs
from tourney.ranking.arrays import Floats
from tourney.ranking.evidence import LOGIT_PER_ELO

MAX_ITEMS = 500
MAX_BYTES = 8_000_000

_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?) ?(%?)", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[,. ']\d{3}([.,]\d+)?")
_BLANKS = {"", "-", "--", "---", "–", "—", "ー", "x", "×", "*", "\\", "/", "na", "n/a", "nan"}


class MatrixError(ValueError):
    """The file is not a usable matrix. The message is ready to show to the user."""


@dataclass(frozen=True, eq=False)
class Matrix:
    names: tuple[str, ...]
    mu: Floats
    """`mu[i, j]` is i's expected score against j."""


@dataclass(frozen=True)
class _Cell:
    text: str
    line: int
    column: int
    value: float | None

    @property
    def blank(self) -> bool:
        return self.text.lower() in _BLANKS

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}"


def from_elo(ratings: Sequence[float], names: Sequence[str] | None = None) -> Matrix:
    _check_size(len(ratings))
    elo = np.array(ratings, dtype=np.float64)
    if not (np.abs(elo) < 1e6).all():
        raise MatrixError("an Elo rating must be a number within ±1,000,000")
    mu = (1 + np.tanh((elo[:, None] - elo) * LOGIT_PER_ELO / 2)) / 2
    return Matrix(_named(names or [""] * len(elo)), mu)


def read_matrix(path: str | Path) -> Matrix:
    """Read a square table of expected scores, or a single row or column of Elo ratings."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise MatrixError(f"the file is larger than the limit of {MAX_BYTES // 10**6} MB")
        return _parse(webencodings.decode(data, "utf-8", errors="replace")[0])
    except OSError as error:
        raise MatrixError(f"{path}: cannot be read: {error.strerror}") from error
    except (MatrixError, csv.Error) as error:
        raise MatrixError(f"{path}: {error}") from error


def _parse(text: str) -> Matrix:
    rows = _split(text)
    start = next((n for n, row in enumerate(rows) if _has_numbers(row)), None)
    if start is None:
        raise MatrixError("no numbers found: save the table as CSV, in UTF-8")
    header, body = (rows[start - 1] if start else []), rows[start:]
    while not _has_numbers(body[-1]):
        body.pop()
    if len(body) > 2 and _is_numbering([cell for cell in body[0] if cell.value is not None], body):
        header, body = body[0], body[1:]

    # The leading columns that hold no scores are margins, numbering or names.
    labels = [""] * len(body)
    skipped = 0
    while all(len(row) > skipped + 1 for row in body):
        column = [row[skipped] for row in body]
        if _has_numbers(column) and not _counts_up(column):
            break
        if any(cell.text for cell in column):
            labels = [cell.text for cell in column]
        skipped += 1
    body = [row[skipped:] for row in body]
    titles = {cell.column: cell.text for cell in header}

    if len(body) == 1:
        return _ratings(body[0], [titles.get(cell.column, "") for cell in body[0]])
    if all(len(row) == 1 for row in body):
        return _ratings([row[0] for row in body], labels)
    heads = [titles.get(skipped + 1 + n, "") for n in range(len(body))]
    if all(labels) and heads != labels and sorted(heads) == sorted(labels):
        raise MatrixError("the rows and the columns name the engines in different orders")
    if not all(labels) and len(header) > 1:
        labels = heads
    return _scores(body, _named(labels))


def _split(text: str) -> list[list[_Cell]]:
    """The rows that are not empty, without their trailing empty cells."""
    lines = [line for line in text[:200_000].splitlines() if re.search(r"\d", line)]
    # A comma may be a decimal mark, so it comes after the separators that cannot be.
    separator = next((s for s in "\t;|," if 2 * sum(s in line for line in lines) > len(lines)), " ")
    if separator == " " and not all(
        _value(word) is not None for word in " ".join(lines[-1:]).split()
    ):
        separator = ","
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows: list[list[_Cell]] = []
    for fields in reader:
        while fields and not fields[-1].strip():
            fields.pop()
        if len(fields) > MAX_ITEMS + 10 or len(rows) > MAX_ITEMS + 10:
            raise MatrixError(f"there are more engines than the limit of {MAX_ITEMS}")
        if fields and not fields[0].startswith("# "):
            line = reader.line_num
            rows.append([_Cell(f.strip(), line, n, _value(f)) for n, f in enumerate(fields, 1)])
    return rows


def _value(text: str) -> float | None:
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if (grouped := _GROUPED.fullmatch(text)) and (grouped[1] or text[-4] in " '"):
        text = re.sub(r"[,. ']", "", text, count=1)
    match = _NUMBER.fullmatch(text.replace(",", "."))
    return float(match[1]) / (100 if match[2] else 1) if match else None


def _has_numbers(cells: list[_Cell]) -> bool:
    return any(cell.value is not None for cell in cells)


def _counts_up(cells: list[_Cell]) -> bool:
    texts = [cell.text for cell in cells]
    starts = (0, 1) if len(cells) > 2 else (1,) if len(cells) == 2 else ()
    return any(texts == [str(start + n) for n in range(len(cells))] for start in starts)


def _is_numbering(first_row: list[_Cell], rows: list[list[_Cell]]) -> bool:
    """Whether the first row only numbers the columns of the square below it."""
    texts = [cell.text for cell in first_row]
    return any(texts == [str(start + n) for n in range(len(rows) - 1)] for start in (0, 1))


def _ratings(cells: list[_Cell], names: list[str]) -> Matrix:
    _check_size(len(cells))
    ratings = [_number(cell) for cell in cells]
    for cell in cells:
        if _GROUPED.fullmatch(cell.text) and cell.text[-4] in ",." and abs(_number(cell)) < 10:
            raise MatrixError(
                f'{cell}: "{cell.text}" may be thousands or decimals: write ratings without a '
                "thousands separator, and with at most two decimals"
            )
    if all(0 <= rating <= 1 for rating in ratings) and any(rating % 1 for rating in ratings):
        raise MatrixError(
            f"{cells[0]}: one row or column is read as Elo ratings, but these look like scores: "
            "give the whole square matrix"
        )
    return from_elo(ratings, names)


def _scores(rows: list[list[_Cell]], names: tuple[str, ...]) -> Matrix:
    k = len(rows)
    _check_size(k)
    mu = np.full((k, k), math.nan)
    for i, row in enumerate(rows):
        # An empty diagonal leaves the last row one cell short.
        if len(row) != k and not len(row) == i == k - 1:
            raise MatrixError(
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
        raise MatrixError(f"{where(i, j)}: a score must be from 0 to 1, or a percentage")
    for i in np.flatnonzero((np.abs(mu.diagonal() - 0.5) > 1e-9) & (mu.diagonal() > 0))[:1]:
        raise MatrixError(f"{where(i, i)}: the diagonal must be 0.5, 0 or empty")
    np.fill_diagonal(mu, 0.5)
    for i, j in np.argwhere(np.abs(mu + mu.T - 1) > _rounding(mu))[:1]:
        raise MatrixError(
            f"{where(i, j)} and {where(j, i)} are not complementary: their sum must be 1"
        )

    mu = 0.5 + (mu - mu.T) / 2
    for start in np.flatnonzero(graphs.closure(mu > 0.5).diagonal())[:1]:
        cycle = graphs.cycle_through(mu > 0.5, int(start))
        chain = " beats ".join(names[item] for item in (*cycle, cycle[0]))
        raise MatrixError(
            f"{where(cycle[-1], cycle[0])}: the matrix is cyclic, so no order is right: {chain}"
        )
    return Matrix(names, mu)


def _rounding(mu: Floats) -> float:
    """One unit in the last decimal place that the table uses, taken as the second to sixth."""
    places = next((n for n in range(2, 6) if np.abs(mu - mu.round(n)).max() < 1e-12), 6)
    return 10.0**-places + 1e-12


def _number(cell: _Cell) -> float:
    if cell.value is None or not math.isfinite(cell.value):
        found = f'"{cell.text[:40]}"' if cell.text else "an empty cell"
        raise MatrixError(f"{cell}: expected a number, and found {found}")
    return cell.value


def _named(labels: Sequence[str]) -> tuple[str, ...]:
    return tuple(label or str(n) for n, label in enumerate(labels, 1))


def _check_size(k: int) -> None:
    if not 2 <= k <= MAX_ITEMS:
        raise MatrixError(f"a field has from 2 to {MAX_ITEMS} engines, and this one has {k}")

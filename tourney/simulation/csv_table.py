"""The cells of a table as a spreadsheet saves it, whatever its separator and decimal mark."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

_NUMBER = re.compile(r"([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,3})?) ?(%?)", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,. '])\d{3}([.,]\d+)?")
_BLANKS = {"", "-", "--", "---", "–", "—", "ー", "x", "×", "*", "\\", "/", "na", "n/a", "nan"}
_SAMPLE = 200_000


@dataclass(frozen=True)
class Cell:
    text: str
    line: int
    column: int
    value: float | None

    @property
    def blank(self) -> bool:
        return self.text.lower() in _BLANKS

    @property
    def ambiguous(self) -> bool:
        """Whether it is written like 3,000 or 3.000, whose `value` takes the mark as decimal."""
        grouped = _GROUPED.fullmatch(self.text)
        return grouped is not None and grouped[1] in ",." and not grouped[2]

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}"


Row = list[Cell]


def read_rows(text: str, widest: int) -> Iterator[Row]:
    """The rows that are not empty, without their trailing empty cells, cut to `widest` cells."""
    file = io.StringIO(text, newline="")
    reader = csv.reader(file, delimiter=_separator(text), skipinitialspace=True)
    for fields in reader:
        texts = [field.strip() for field in fields[:widest]]
        while texts and not texts[-1]:
            texts.pop()
        if texts and not texts[0].startswith("# "):
            yield [Cell(cell, reader.line_num, n, _value(cell)) for n, cell in enumerate(texts, 1)]


def cell_at(row: Row, column: int) -> Cell:
    return row[column - 1] if column <= len(row) else Cell("", row[0].line, column, None)


def has_numbers(cells: list[Cell]) -> bool:
    return any(cell.value is not None for cell in cells)


def _separator(text: str) -> str:
    lines = [line for line in text[:_SAMPLE].splitlines() if re.search(r"\d", line)]
    # A comma may be a decimal mark, so it comes after the separators that cannot be.
    for separator in "\t;|,":
        if 2 * sum(separator in line for line in lines) > len(lines):
            return separator
    bare_numbers = lines and all(_value(word) is not None for word in lines[-1].split())
    return " " if bare_numbers else ","


def _value(text: str) -> float | None:
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if (grouped := _GROUPED.fullmatch(text)) and (grouped[2] or grouped[1] in " '"):
        text = text.replace(grouped[1], "", 1)
    match = _NUMBER.fullmatch(text.replace(",", "."))
    return float(match[1]) / (100 if match[2] else 1) if match else None

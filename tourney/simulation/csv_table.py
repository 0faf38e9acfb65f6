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
_SAMPLE = 4000  # characters; the time to find a separator can grow with their square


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
    from clevercsv import Detector

    # Titles and footnotes mislead it, and so do decimal commas in a column of whole numbers.
    lines = [line for line in text.splitlines() if re.search(r"\d", line)]
    is_column = 2 * sum(line.strip().isdecimal() for line in lines) >= len(lines)
    sample = "\n".join(lines)[:_SAMPLE].replace("\0", "")  # which it refuses
    dialect = None if is_column else Detector().detect(sample, delimiters=list("\t;|, "))
    return dialect.delimiter if dialect and dialect.delimiter else "\t"


def _value(text: str) -> float | None:
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    grouped = _GROUPED.fullmatch(text)
    if grouped and (grouped[2] or grouped[1] in " '"):
        text = text.replace(grouped[1], "", 1)
    match = _NUMBER.fullmatch(text.replace(",", "."))
    return float(match[1]) / (100 if match[2] else 1) if match else None

"""CSV in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable

from tourney.text.safe import distinct_line

ENCODING = "utf-8-sig"  # without the byte-order mark, Excel reads UTF-8 in the local code page
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()


def _as_text(text: str) -> str:
    """A spreadsheet takes a cell that starts with an apostrophe as text."""
    return "'" * bool(_FORMULA.match(text)) + distinct_line(text)

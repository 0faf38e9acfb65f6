"""Foreign text and numbers, made fit to show."""

import math
import time
from datetime import UTC, datetime
from decimal import Decimal

from rich.cells import cell_len

from tourney.text.safe import printable


def shorten(name: str, cells: int) -> str:
    """Cuts out the middle, since builds of one engine tend to differ at the end."""
    name = printable(name)
    if cell_len(name) <= cells:
        return name
    tail = _prefix(name[::-1], (cells - 1) // 2)[::-1]
    return f"{_prefix(name, cells - 1 - cell_len(tail))}…{tail}"


def _prefix(text: str, cells: int) -> str:
    for end, character in enumerate(text):
        cells -= cell_len(character)
        if cells < 0:
            return text[:end]
    return text


def confidence(delta: float) -> str:
    """1 - δ in full, so that it never rounds up to a larger claim."""
    return f"{(100 - 100 * Decimal(repr(delta))).normalize():f}%" if delta > 1e-9 else "99.9999999%"


def floored(value: float, digits: int) -> str:
    """For a figure that follows "at least"."""
    return f"{math.floor(value * 10**digits + 1e-9) / 10**digits:g}"


def quantity(number: float) -> str:
    """To three figures, such as 950, 12.3k or 1.25M."""
    for unit in ("", "k", "M", "G"):
        if number < 999.5:
            return f"{number:.3g}{unit}" if unit else f"{number:.0f}"
        number /= 1000
    return f"{number:,.0f}T"


def moment(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC"


def local_minute(moment: float) -> str:
    try:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
    except (OverflowError, OSError, ValueError):  # a log may hold any number
        return "?"


def seconds(value: float) -> str:
    """A search's time."""
    if value < 0.9995:
        return f"{1000 * value:.3g} ms"
    return f"{value:.3g} s" if value < 100 else f"{value:,.0f} s"

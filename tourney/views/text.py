"""Foreign text and numbers, made fit to show."""

import math
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from rich.cells import cell_len

# Controls, format characters (bidi overrides among them), lone surrogates, and line breaks.
_UNSAFE = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})


def printable(text: str) -> str:
    """One line that cannot steer a terminal. Escapes keep different names looking different."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in _UNSAFE else c for c in text)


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


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str], most: int = 6) -> str:
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def confidence(delta: float) -> str:
    """1 - δ in full, so that it never rounds up to a larger claim."""
    return f"{(100 - 100 * Decimal(repr(delta))).normalize():f}%" if delta > 1e-9 else "99.9999999%"


def floored(value: float, digits: int) -> str:
    """For a figure that follows "at least"."""
    return f"{math.floor(value * 10**digits + 1e-9) / 10**digits:g}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours >= 48:
        return f"{hours / 24:,.0f} days"
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"

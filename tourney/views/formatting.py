"""Foreign text and numbers, made fit to show."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from itertools import groupby

from rich.cells import cell_len

from tourney.text.safe import printable

# Japanese has no spaces, so each of its characters counts as a word.
_WORD = re.compile(r"[A-Za-z0-9]+|.")
_LEAST_HEAD = 4  # cells of a shared beginning that are always kept


def shorten(name: str, cells: int) -> str:
    """Cuts out the middle, since builds of one engine tend to differ at the end."""
    name = printable(name)
    if cell_len(name) <= cells:
        return name
    tail = _prefix(name[::-1], (cells - 1) // 2)[::-1]
    return f"{_prefix(name, cells - 1 - cell_len(tail))}…{tail}"


def shorten_apart(names: Iterable[str], cells: int) -> dict[str, str]:
    """Shortens each name to the part that differs from the names like it. No two come out alike."""
    words = {name: _WORD.findall(printable(name)) for name in names}
    alike = defaultdict(list)
    for name, each in words.items():
        alike["".join(each[:1])].append(name)
    short = {}
    for group in alike.values():
        shared = _shared_words([words[name] for name in group])
        for name, flags in zip(group, shared, strict=True):
            short[name] = _without_shared(words[name], flags, cells)
    uses = Counter(short.values())
    for number, name in enumerate(words, 1):
        if uses[short[name]] > 1 and short[name] != name:
            short[name] = shorten(short[name], cells - len(f"#{number}")) + f"#{number}"
    return short


def _shared_words(names: Sequence[Sequence[str]]) -> list[list[bool]]:
    """For each word of each name, whether all the names have it there, counted from either end."""
    if len(names) == 1:
        return [[False] * len(names[0])]
    forward = [len(set(column)) == 1 for column in zip(*names, strict=False)]
    backward = [len(set(column)) == 1 for column in zip(*map(reversed, names), strict=False)]
    if len({len(words) for words in names}) == 1:
        return [forward] * len(names)
    head, tail = ([*same, False].index(False) for same in (forward, backward))
    return [[n < head or n >= len(words) - tail for n in range(len(words))] for words in names]


def _without_shared(words: Sequence[str], shared: Sequence[bool], cells: int) -> str:
    """Cuts runs of shared words, the last first, until the name fits."""
    runs = [
        ("".join(word for word, _ in run), is_shared)
        for is_shared, run in groupby(zip(words, shared, strict=True), lambda pair: pair[1])
    ]
    parts = [text for text, _ in runs]
    for n, (text, is_shared) in reversed(list(enumerate(runs))):
        excess = cell_len("".join(parts)) - cells
        kept = 0 if n else max(_LEAST_HEAD, cell_len(text) - excess - 1)
        if is_shared and excess > 0 and kept + 1 < cell_len(text):
            parts[n] = _prefix(text, kept) + "…"
    return shorten("".join(parts), cells)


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


def seconds(value: float) -> str:
    """A search's time."""
    if value < 0.9995:
        return f"{1000 * value:.3g} ms"
    return f"{value:.3g} s" if value < 100 else f"{value:,.0f} s"

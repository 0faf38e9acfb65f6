"""Shortens a set of names to the parts in which they differ."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, groupby, pairwise

from rich.cells import cell_len

from tourney.text.safe import printable
from tourney.views.formatting import shorten

# Words, then smaller parts for the names that whole words cannot tell apart in the room. Japanese
# has no spaces, so each of its characters counts as a word. No number is cut.
_SPLITS = (
    re.compile(r"\d{4}-\d\d-\d\d|[0-9a-f]{7}(?=[0-9a-f]{9})|[A-Za-z0-9]+(?:\.\d+)*|."),
    re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+(?:\.\d+)*|."),
)

Words = tuple[str, ...]


def shorten_apart(names: Iterable[str], cells: int) -> Mapping[str, str]:
    """No two come out alike."""
    return _shortened(tuple(dict.fromkeys(names)), cells)


@lru_cache(16)  # a live view asks for every frame
def _shortened(names: tuple[str, ...], cells: int) -> dict[str, str]:
    short = {name: printable(name) for name in names}
    unclear = [name for name in names if cell_len(short[name]) > cells]
    for split in _SPLITS:
        words = {name: tuple(split.findall(printable(name))) for name in names if unclear}
        wanted = _telling_words(list(words.values()))
        cut = {name: _cut(words[name], wanted[words[name]], cells) for name in unclear}
        short |= {name: text or shorten(name, cells) for name, text in cut.items()}
        uses = Counter(short.values())
        unclear = [name for name in unclear if not cut[name] or uses[short[name]] > 1]
    uses = Counter(short.values())
    for number, name in enumerate(names, 1):
        if uses[short[name]] > 1 and short[name] != name:
            short[name] = shorten(short[name], cells - len(f"#{number}")) + f"#{number}"
    return short


def _telling_words(names: Sequence[Words]) -> dict[Words, list[int]]:
    """For each name, the places of the words that set it apart, the most telling first.

    They are those at which it parts from the other names, which alone would tell it from all of
    them, and then any that the names next to it in the alphabet lack.
    """
    ordered = sorted(set(names))
    shared = [_shared_words(*pair) for pair in pairwise(ordered)]
    telling = {}
    for n, words in enumerate(ordered):
        partings = {*accumulate(reversed(shared[:n]), min), *accumulate(shared[n:], min)} - {0}
        near = [other for other in ordered[max(0, n - 1) : n + 2] if _are_alike(words, other)]
        rare = (at for at, word in enumerate(words) if any(word not in other for other in near))
        places = [_word_at(words, at) for at in sorted(partings, reverse=True)]
        telling[words] = [*places, *(at for at in rare if words[at][0].isalnum())]
    return telling


def _shared_words(one: Words, other: Words) -> int:
    """At the beginning."""
    return [*(a == b for a, b in zip(one, other, strict=False)), False].index(False)


def _are_alike(one: Words, other: Words) -> bool:
    return one[:1] == other[:1] and 2 * len(set(one) & set(other)) > len(set(one))


def _word_at(words: Words, place: int) -> int:
    """Passes over a separator, and stays within the name."""
    later = (at for at in range(place, len(words)) if words[at][0].isalnum())
    return next(later, len(words) - 1)


def _cut(words: Words, wanted: Sequence[int], cells: int) -> str:
    """The wanted words that fit, and as much of the beginning. Empty if the first does not fit."""
    if not wanted:
        return ""
    kept: set[int] = set()

    def keep(place: int) -> bool:
        fits = cell_len("".join(_pieces(words, kept | {place}))) <= cells
        if fits:
            kept.add(place)
        return fits

    if not keep(wanted[0]):
        return ""
    for place in wanted[1:]:
        keep(place)
    for place in range(len(words)):
        if not keep(place):
            break
    return "".join(_pieces(words, kept))


def _pieces(words: Words, kept: set[int]) -> Iterator[str]:
    for is_kept, run in groupby(enumerate(words), lambda each: each[0] in kept):
        text = "".join(word for _, word in run)
        yield text if is_kept or cell_len(text) == 1 else "…"

"""What a game tells the book reader about its books.

A book is read into entries: one line of text for each opening, in one spelling. An entry is a
position or `startpos`, then perhaps `moves` and the moves. Text that makes no sense becomes an
entry all the same, so that it is reported together with the illegal ones.
"""

import heapq
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from tourney.games.rules import Rules

# Given a file, the rules, and the most plies to keep of a line, it gives each entry with the number
# of its line, or with 0 if it has none.
BookReader = Callable[[Path, Rules, int | None], Iterable[tuple[int, str]]]
P = TypeVar("P")

DEFAULT_PLIES = 16
MAX_POSITIONS = 20_000  # to look up; each takes about 0.2 ms

_COMMENT = re.compile(r"[#;]|//|^\s*%")
_LAST_WORDS = {"resign", "win", "draw", "rep_draw", "toryo", "sennichite"}


@dataclass(frozen=True)
class BookFormat:
    read: BookReader
    extensions: tuple[str, ...]
    first_line: re.Pattern[str] | None = None  # by which to know a file with another extension


@dataclass(frozen=True)
class EntryShape:
    """What a sound entry looks like, for a quick search of a whole book for mistakes."""

    position: bytes  # a pattern, which need not check the board's ranks
    move: bytes  # a pattern
    files: int  # of the board, which has as many ranks
    pieces: str  # the letters that take a square
    marks: str = ""  # the other characters of a board, besides digits and slashes


@dataclass(frozen=True)
class OpeningBounds:
    """What tells a line that is an opening from one that is a whole game. Lengths are in plies."""

    usual: int  # the length to suggest
    short: int  # up to here it is an opening, however unbalanced
    longest: int  # past this it is a whole game, however level
    decisive: int  # between the two, it is a whole game if a side has won this many pawns' worth


@dataclass(frozen=True)
class BookSyntax:
    bounds: OpeningBounds
    format_names: str  # for messages
    formats: tuple[BookFormat, ...]  # all but the one with an opening a line
    unread_formats: Mapping[str, str]  # by extension, what such a file is
    # The rest is for books with an opening a line.
    line_extensions: tuple[str, ...]  # those that are read in a folder
    line: re.Pattern[str]  # matches the start of this game's entries, and of no other game's
    # Matches every line, and captures the entry if it needs no tidying, as in all huge books.
    tidy_line: re.Pattern[str]
    position: Callable[[list[str], str], list[str]]  # its fields, from its words and whole line
    shape: Callable[[Rules], EntryShape | None]


def join_entry(position: str, moves: Iterable[str]) -> str:
    played = " ".join(moves)
    return f"{position} moves {played}" if played else position


def line_words(line: str) -> list[str]:
    """Those of a position and its moves, without what people write around them."""
    # Files that were joined keep their byte-order marks, and old ones end in Ctrl-Z.
    words = _COMMENT.split(line.strip("\ufeff\x1a"), maxsplit=1)[0].strip().strip('"').split()
    for prefix in ("position", "sfen", "fen"):
        if len(words) > 1 and words[0] == prefix:
            del words[0]
    if len(words) > 1 and words[-1] in _LAST_WORDS:
        del words[-1]
    return words


class BookTree(Protocol[P]):
    """A book that stores moves by position, and so has no lines as such. P is a position."""

    def key(self, position: P) -> Hashable: ...

    def weighted_moves(self, position: P) -> Mapping[str, int]:
        """The book's legal moves, each with a positive weight."""

    def after(self, position: P, move: str) -> P: ...

    def is_over(self, position: P) -> bool: ...


def book_lines(tree: BookTree[P], root: P, plies: int | None) -> list[tuple[str, ...]]:
    return sorted(_walk(tree, root, DEFAULT_PLIES if plies is None else plies))


def _walk(tree: BookTree[P], root: P, plies: int) -> Iterator[tuple[str, ...]]:
    """Follows the likeliest lines first, so that in a huge book only rare ones are cut short."""
    # Each node is (-probability, moves, position, the keys of the positions before it).
    frontier = [(-1.0, tuple[str, ...](), root, tuple[Hashable, ...]())]
    seen: set[Hashable] = set()
    while frontier and len(seen) < MAX_POSITIONS:
        priority, moves, position, before = heapq.heappop(frontier)
        key = tree.key(position)
        if key in before:
            yield moves[:-1]  # the book repeats a position
        if key in seen:
            continue
        seen.add(key)
        weights = tree.weighted_moves(position) if len(moves) < plies else {}
        if not weights and not tree.is_over(position):
            yield moves
        for move, weight in weights.items():
            share = priority * weight / sum(weights.values())
            child = tree.after(position, move)
            heapq.heappush(frontier, (share, (*moves, move), child, (*before, key)))
    yield from (moves for _, moves, position, _ in frontier if not tree.is_over(position))

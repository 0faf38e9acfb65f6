"""What a game tells the book reader about its books.

A book is read into entries: one line of text for each opening, in one spelling. An entry is a
position or `startpos`, then perhaps `moves` and the moves. Text that makes no sense becomes an
entry all the same, so that it is reported together with the illegal ones.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tourney.games.rules import Rules

# Given a file, the rules, and the most plies to keep of a line, it gives each entry with the number
# of its line, or with 0 if it has none.
BookReader = Callable[[Path, Rules, int | None], Iterable[tuple[int, str]]]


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

"""Finds the entries of a book that look wrong, without playing through them.

It sees broken syntax, ranks of the wrong length, a wrong number of kings and chess pawns on a back
rank. The referee then decides whether such an entry is wrong, and says why.
"""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tourney.games.book_syntax import EntryShape

_ROWS_AT_ONCE = 10_000
_KINGS = {"K": 16, "k": 64}


def screen(blob: bytearray, offsets: NDArray[np.int64], shape: EntryShape) -> Iterator[int]:
    """The rows to look at. Row n is the line of `blob` that starts at offsets[n]."""
    entry = rb"(?:startpos|%b)(?:\n| moves(?>(?: (?:%b))+)\n)" % (shape.position, shape.move)
    sound_entries, weights = re.compile(rb"(?:%b)*" % entry), _weights(shape)
    for first in range(0, len(offsets) - 1, _ROWS_AT_ONCE):
        starts = offsets[first : first + _ROWS_AT_ONCE + 1]
        text = bytes(blob[starts[0] : starts[-1]])
        places = [*_misspelt(text, sound_entries)]
        misspelt = np.searchsorted(starts - starts[0], places, side="right") - 1
        yield from (first + np.union1d(misspelt, _misshapen(text, weights, shape.files))).tolist()


def _weights(shape: EntryShape) -> bytes:
    """For each character of a board: its low four bits count squares, and its high four kings.

    A character that does not belong weighs more squares than a rank has.
    """
    squares = {str(n): n for n in range(1, 10)} | dict.fromkeys(shape.pieces, 1)
    squares |= dict.fromkeys("/ \n" + shape.marks, 0)
    return bytes(squares.get(c, 10) + _KINGS.get(c, 0) for c in map(chr, range(256)))


def _misspelt(text: bytes, sound_entries: re.Pattern[bytes]) -> Iterator[int]:
    at = 0
    while (sound := sound_entries.match(text, at)) and sound.end() < len(text):
        yield sound.end()
        at = text.index(b"\n", sound.end()) + 1


def _misshapen(text: bytes, table: bytes, files: int) -> NDArray[np.intp]:
    """The rows whose board has a rank of the wrong length, or the wrong total weight."""
    characters = np.frombuffer(text, np.uint8)
    stops = np.flatnonzero((characters == ord("/")) | (characters <= ord(" ")))
    running = np.cumsum(np.frombuffer(text.translate(table), np.uint8), dtype=np.uint8)
    before_slash = characters[stops] == ord("/")
    is_rank = before_slash | np.roll(before_slash, 1)
    weights = np.diff(running[stops], prepend=np.uint8(0)) * is_rank
    rows = np.concatenate([[0], np.flatnonzero(characters[stops[:-1]] == ord("\n")) + 1])
    totals = np.add.reduceat(weights, rows, dtype=np.uint16)
    bad_total = (totals != 0) & (totals != files**2 + sum(_KINGS.values()))
    bad_rank = np.logical_or.reduceat(is_rank & (weights % 16 != files), rows)
    return np.flatnonzero(bad_total | bad_rank)

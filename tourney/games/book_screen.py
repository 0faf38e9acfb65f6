"""Finds the entries of a book that look wrong, at about a microsecond each.

It sees broken syntax, ranks of the wrong length, a wrong number of kings and chess pawns on a back
rank. It only raises suspicion: the verdict and its wording are the referee's.
"""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tourney.games.rules import Game

_ROWS_AT_ONCE = 10_000
_KINGS = rb"(?=[^K]*+K[^K ]*+ )(?=[^k]*+k[^k ]*+ )"
_FEN = (
    rb"[1-8nbrqkNBRQK]++(?:/[1-8pnbrqkPNBRQK]++){6}+/[1-8nbrqkNBRQK]++"
    rb" [wb] (?:-|[KQA-Hkqa-h]{1,4}+) (?:-|[a-h][36])(?: \d\d?+ \d++)?+"
)
_SAN = rb"[NBRQK]?[a-h]?[1-8]?[x-]?[a-h][1-8](?:=?[NBRQnbrq])?|O-O(?:-O)?"
_SFEN = rb"(?:[1-9+plnsgbrkPLNSGBRK]++[/ ]){9}[wb] (?:-|[0-9plnsgbrPLNSGBR]++)(?: \d{1,4}+)?+"
_USI = rb"[1-9][a-i][1-9][a-i]\+?|[PLNSGBR]\*[1-9][a-i]"
_SOUND_ENTRIES = {
    game: re.compile(rb"(?:(?:startpos|%b%b)(?: moves(?: (?:%b))++)?+\n)*+" % (_KINGS, start, move))
    for game, start, move in [("chess", _FEN, _SAN), ("shogi", _SFEN, _USI)]
}
_FILES = {"chess": 8, "shogi": 9}
_WIDTHS = bytes(int(c) if c in "123456789" else c.isalpha() for c in map(chr, range(256)))


def screen(blob: bytearray, offsets: NDArray[np.int64], game: Game) -> Iterator[int]:
    """The rows to look at. Row n is the line of `blob` that starts at offsets[n]."""
    for first in range(0, len(offsets) - 1, _ROWS_AT_ONCE):
        starts = offsets[first : first + _ROWS_AT_ONCE + 1]
        text = bytes(blob[starts[0] : starts[-1]])
        places = [*_misspelt(text, game), *_misshapen(text, game)]
        rows = np.searchsorted(starts - starts[0], places, side="right") - 1
        yield from (first + np.unique(rows)).tolist()


def _misspelt(text: bytes, game: Game) -> Iterator[int]:
    at = 0
    while (sound := _SOUND_ENTRIES[game].match(text, at)) and sound.end() < len(text):
        yield sound.end()
        at = text.index(b"\n", sound.end()) + 1


def _misshapen(text: bytes, game: Game) -> NDArray[np.intp]:
    """Where ranks end that have too many or too few squares."""
    characters = np.frombuffer(text, np.uint8)
    stops = np.flatnonzero((characters == ord("/")) | (characters <= ord(" ")))
    squares = np.cumsum(np.frombuffer(text.translate(_WIDTHS), np.uint8), dtype=np.uint8)
    widths = np.diff(squares[stops], prepend=np.uint8(0))
    before_slash = characters[stops] == ord("/")
    return np.extract((before_slash | np.roll(before_slash, 1)) & (widths != _FILES[game]), stops)

"""Finds the entries of a book that look wrong, without playing through them.

It sees broken syntax, ranks of the wrong length, a wrong number of kings and chess pawns on a back
rank. It only raises suspicion: the verdict and its wording are the referee's.
"""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tourney.games.rules import GameName

_ROWS_AT_ONCE = 10_000
# The board is only skipped over here: `_misshapen` checks it faster than a pattern could.
_FEN = (
    rb"[^pP/\n]++/" + rb"[^/]++/" * 6 + rb"[^pP \n]++"
    rb" [wb] [-KQA-Hkqa-h]{1,4}+ (?:-|[a-h][36])(?: [0-9][0-9]?+ [0-9]++|)"
)
_SAN = rb"[NBRQK]?[a-h]?[1-8]?[x-]?[a-h][1-8](?:=?[NBRQnbrq])?|O-O(?:-O)?"
_SFEN = rb"[^/\n]++/" * 8 + rb"[^ \n]++ [wb] (?:-|[0-9plnsgbrPLNSGBR]++)(?: [0-9]{1,4}+|)"
_USI = rb"[1-9][a-i][1-9][a-i]\+?|[PLNSGBR]\*[1-9][a-i]"
_SOUND_ENTRIES = {
    game: re.compile(rb"(?:(?:startpos|%b)(?:\n| moves(?>(?: (?:%b))+)\n))*" % (start, move))
    for game, start, move in [("chess", _FEN, _SAN), ("shogi", _SFEN, _USI)]
}
_FILES = {"chess": 8, "shogi": 9}

# Each character of a board has a weight, whose low four bits count squares and whose high four
# count kings. A character that does not belong weighs more squares than a rank has.
_KINGS = {"K": 16, "k": 64}
_COMMON = {"/": 0, " ": 0, "\n": 0} | {str(n): n for n in range(1, 10)}
_WEIGHTS = {
    game: bytes(known.get(c, 10) + _KINGS.get(c, 0) for c in map(chr, range(256)))
    for game, known in [
        ("chess", _COMMON | dict.fromkeys("pnbrqkPNBRQK", 1)),
        ("shogi", _COMMON | dict.fromkeys("plnsgbrkPLNSGBRK", 1) | {"+": 0}),
    ]
}


def screen(blob: bytearray, offsets: NDArray[np.int64], game: GameName) -> Iterator[int]:
    """The rows to look at. Row n is the line of `blob` that starts at offsets[n]."""
    for first in range(0, len(offsets) - 1, _ROWS_AT_ONCE):
        starts = offsets[first : first + _ROWS_AT_ONCE + 1]
        text = bytes(blob[starts[0] : starts[-1]])
        misspelt = np.searchsorted(starts - starts[0], [*_misspelt(text, game)], side="right") - 1
        yield from (first + np.union1d(misspelt, _misshapen(text, game))).tolist()


def _misspelt(text: bytes, game: GameName) -> Iterator[int]:
    at = 0
    while (sound := _SOUND_ENTRIES[game].match(text, at)) and sound.end() < len(text):
        yield sound.end()
        at = text.index(b"\n", sound.end()) + 1


def _misshapen(text: bytes, game: GameName) -> NDArray[np.intp]:
    """The rows whose board has a rank of the wrong length, or the wrong total weight."""
    characters = np.frombuffer(text, np.uint8)
    stops = np.flatnonzero((characters == ord("/")) | (characters <= ord(" ")))
    running = np.cumsum(np.frombuffer(text.translate(_WEIGHTS[game]), np.uint8), dtype=np.uint8)
    before_slash = characters[stops] == ord("/")
    is_rank = before_slash | np.roll(before_slash, 1)
    weights = np.diff(running[stops], prepend=np.uint8(0)) * is_rank
    rows = np.concatenate([[0], np.flatnonzero(characters[stops[:-1]] == ord("\n")) + 1])
    totals = np.add.reduceat(weights, rows, dtype=np.uint16)
    bad_total = (totals != 0) & (totals != _FILES[game] ** 2 + sum(_KINGS.values()))
    bad_rank = np.logical_or.reduceat(is_rank & (weights % 16 != _FILES[game]), rows)
    return np.flatnonzero(bad_total | bad_rank)

"""Reads YaneuraOu's book: a line `sfen …` for each position, and under it a line for each move.

A move's line has the move, the expected reply, a score, a depth and a count. All but the move may
be `none` or missing. A position that is not listed is looked up with the board turned round and
the sides swapped, as the engine does: its large books list only positions with sente to move.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from rsshogi.core import Board

from tourney.errors import FileError
from tourney.games.book_syntax import DEFAULT_PLIES, book_lines, join_entry
from tourney.games.rules import Rules
from tourney.games.shogi.referee import START, legal_move
from tourney.text.files import JAPANESE, numbered_lines, read_blocks
from tourney.text.safe import excerpt

# Books also list moves that they have found to be bad.
SCORE_MARGIN = 100
# A book whose lines reach this many is made of lines, even if it is too wide to follow one far.
MANY_POSITIONS = 1000

_MOVE = re.compile(r"[1-9][a-i][1-9][a-i]|[PLNSGBR]\*[1-9][a-i]|[nN]one|resign|win")
_SQUARE = re.compile(r"\+?.")
_TURNED = str.maketrans("123456789abcdefghi", "987654321ihgfedcba")
_IN_HAND = re.compile(r"\d*\D")


class _YaneuraOuTree:
    """A position is an SFEN."""

    def __init__(self, path: Path, plies: int) -> None:
        self.size = 0
        self.reached = 0  # how many of its positions have been looked up
        self._moves: dict[str, str] = {}
        for _, sfen, moves in _positions(path):
            self.size += 1
            # Late positions would only take memory. A transposition can make one seem later.
            number = sfen.rpartition(" ")[2]
            if not number.isdecimal() or float(number) <= 2 * plies + 1:
                key = self.key(sfen)
                self._moves[key] = "\n".join([self._moves.get(key, ""), *moves]).lstrip()

    def key(self, position: str) -> str:
        """Programs write the pieces in hand in different orders."""
        board, turn, hands, *_ = [*position.split(), "", ""]
        return f"{board} {turn} {''.join(sorted(_IN_HAND.findall(hands)))}"

    def weighted_moves(self, position: str) -> dict[str, int]:
        lines = self._moves.get(self.key(position))
        is_turned = lines is None
        if is_turned:
            lines = self._moves.get(self.key(_turned(position)))
        if lines is None:
            return {}
        self.reached += 1
        board = Board(position)
        rows = [line.split() for line in lines.splitlines()]
        if is_turned:
            rows = [[move.translate(_TURNED), *rest] for move, *rest in rows]
        rows = [words for words in rows if legal_move(board, words[0])]
        scores = [_number(words, 2) for words in rows]
        best = max((score for score in scores if score is not None), default=0)
        return {
            words[0]: max(_number(words, 4) or 1, 1)
            for words, score in zip(rows, scores, strict=True)
            if score is None or score >= best - SCORE_MARGIN
        }

    def after(self, position: str, move: str) -> str:
        board = Board(position)
        board.push_usi(move)
        return board.to_sfen()

    def is_over(self, position: str) -> bool:
        return Board(position).is_mated()


def read_yaneuraou_book(path: Path, _rules: Rules, plies: int | None) -> Iterator[tuple[int, str]]:
    """The lines from the usual start, or each position if the book is not made of such lines."""
    plies = DEFAULT_PLIES if plies is None else plies
    tree = _YaneuraOuTree(path, plies)
    lines = book_lines(tree, START, plies)
    is_connected = tree.reached > min(tree.size / 2, MANY_POSITIONS)
    if is_connected or any(len(line) == plies for line in lines):
        return ((0, join_entry("startpos", line)) for line in lines)
    return ((number, sfen) for number, sfen, _ in _positions(path))


def _positions(path: Path) -> Iterator[tuple[int, str, list[str]]]:
    """Each position with its line's number and the lines of its moves."""
    position: tuple[int, str, list[str]] | None = None
    for number, raw in numbered_lines(read_blocks(path, JAPANESE)):
        line = raw.strip(" \t\ufeff\x1a")
        if position and _MOVE.match(line):
            position[2].append(line)
        elif line.startswith(("sfen ", "sfen\t")):
            if position:
                yield position
            position = number, " ".join(line.split()[1:]), []
        elif line and not line.startswith(("#", "//")):
            raise FileError(path, number, f"not a line of YaneuraOu's book: {excerpt(line, 60)}")
    if position:
        yield position


def _turned(position: str) -> str:
    board, turn, hands, *_ = position.split()
    board = "".join(reversed(_SQUARE.findall(board)))
    return f"{board.swapcase()} {'w' if turn == 'b' else 'b'} {hands.swapcase()}"


def _number(words: list[str], index: int) -> int | None:
    try:
        return int(words[index])
    except (IndexError, ValueError):
        return None

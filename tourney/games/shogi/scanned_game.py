"""What the CSA and KIF readers share. They split a file into games without playing through them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tourney.games.imported_result import (
    UNKNOWN,
    ImportedResult,
    Omission,
    OmittedGame,
    check_names,
)
from tourney.games.rules import Reason, Side
from tourney.games.time_controls import from_shogi_header, of_sides
from tourney.text.files import Blocks

Lines = Iterator[tuple[int, str]]
# What a closing word means: the score of the side to move, or None if unfinished, and the ending.
Closing = tuple[float | None, str]
UNFINISHED: Closing = (None, UNKNOWN)
PADDING = " \t\u3000\ufeff\x1a"  # joined files keep byte-order marks, and old ones end in Ctrl-Z
_LAST_MOVES = 12
_TAIL = 1000  # characters, in which those are looked for first


@dataclass(slots=True)
class ScannedGame:
    """What has been read of one game so far."""

    line: int
    names: dict[Side, str] = field(default_factory=dict)
    position: list[str] = field(default_factory=list)  # the lines that give the start
    moves: list[str] = field(default_factory=list)  # of the main line, as the file writes them
    date: str = ""
    end_time: str = ""
    id: str = ""
    controls: dict[Side | None, str] = field(default_factory=dict)  # under None, that of both
    byoyomi: str = ""  # if a header of its own gives it
    second_to_move: bool = False
    under_way: bool = False  # its headers are over
    closed: bool = False  # its moves are over
    score: float | None = None
    ending: str = UNKNOWN
    stated_ending: Reason | None = None  # by the comment with which we close an export
    # Each is a line's number, and what is wrong there.
    bad_line: tuple[int, str] | None = None
    unknown_word: tuple[int, str] | None = None  # matters only if nothing else gives the result

    def close(self, closing: Closing) -> None:
        score, self.ending = closing
        self.score = None if score is None else float(1 - score if self.second_to_move else score)
        self.closed = True

    def result(self, last_moves: str, plies: int) -> ImportedResult | OmittedGame:
        first, second = (self.names.get(side, "") for side in Side)
        mistake = self.bad_line or (self.score is None and self.unknown_word)
        if mistake:
            return OmittedGame(mistake[0], Omission.UNREADABLE, mistake[1])
        if omitted := check_names(self.line, first, second):
            return omitted
        if self.score is None:
            return OmittedGame(self.line, Omission.UNFINISHED, "it has no result")
        ending, date = self.stated_ending or self.ending, self.date or self.end_time
        fields = first, second, self.score, ending, date, "", self.id, self.end_time, ""
        control = of_sides(*map(self._control, Side))
        return ImportedResult("shogi", *fields, control, "".join(self.position), last_moves, plies)

    def _control(self, side: Side) -> str:
        control = from_shogi_header(self.controls.get(side) or self.controls.get(None, ""))
        return f"{control}秒読み{self.byoyomi}" if self.byoyomi else control


def scan_results(
    scan: Callable[[Lines], Iterator[ScannedGame]], blocks: Blocks, ply: str, move: re.Pattern[str]
) -> Iterator[ImportedResult | OmittedGame]:
    """`ply` is a pattern for the lines of one ordinary move, and `move` finds any move."""
    pattern = re.compile(rf"(?=(.*))(?:{ply}(?:{ply}{ply})*|.*\n)")
    passed: list[str] = []  # the text since the last game

    def without_move_pairs() -> Lines:
        """Less the pairs of moves that follow a move: they leave the turn as it is."""
        for number, block in blocks:
            for match in pattern.finditer(block):
                yield number, match[1]
                text = match[0]
                number += text.count("\n")
                passed.append(text)

    for game in scan(without_move_pairs()):
        yield game.result(*_summary("".join(passed), move))
        passed.clear()


def _summary(text: str, move: re.Pattern[str]) -> tuple[str, int]:
    """A game's `last_moves` and `plies`. Searching all of its comments would be slow."""
    searched = min(len(text), _TAIL)
    moves = move.findall(text, len(text) - searched)
    if len(moves) <= _LAST_MOVES and searched < len(text):
        searched, moves = len(text), move.findall(text)
    return "".join(moves[-_LAST_MOVES:]), len(moves) * len(text) // max(1, searched)

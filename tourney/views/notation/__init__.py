"""Moves and scores as players write them. Each game has a module of its name here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module

from tourney.games.rules import Rules, Side

Square = tuple[int, int]  # its column and row, from the top left as the first side sees it


@dataclass(frozen=True)
class Frame:
    """A position, and the move that led to it."""

    position: str  # FEN or SFEN
    check: tuple[Square, ...] = ()  # the king that is in check
    sent: str = ""  # the move in protocol notation
    move: str = ""
    number: int = 0
    prefix: str = ""  # the number as it is written, such as "12." or "12…"
    mover: Side = Side.FIRST
    squares: tuple[Square, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.prefix} {self.move}"


@dataclass(frozen=True)
class Notation:
    # Given a start, moves and a ply: the frames from that ply up to the first illegal move.
    frames: Callable[[Rules, str, Sequence[str], int], Iterator[Frame]]
    book_entry: Callable[[str], str]  # of what a user typed as an opening
    squares: Callable[[str], tuple[Square, ...]]  # of a move as it is sent: any origin, the target
    side_effect_rows: Callable[[Rules], range]  # in which a move may empty other squares than those
    sides: tuple[str, str]
    colours: tuple[str, str]
    position_format: str
    numbers_in_lines: bool  # whether a line of moves has the moves' numbers
    score_format: Callable[[int], str]
    score_scale: int  # the score at which a side can expect 88% of the points
    score_marks: tuple[int, ...]  # for a graph's axis
    example_opening: str
    handicap: Callable[[str], str] = lambda _: ""  # its name, if a position is the start of one
    pieces: str = ""  # SVG definitions, if the board needs any


def as_entry(text: str) -> str:
    """A position, or moves from the usual start, in the form that books have."""
    words = [word for word in text.split() if word not in ("position", "fen", "sfen")]
    is_moves = words and words[0] != "startpos" and "/" not in words[0]
    return " ".join(["startpos", "moves", *words] if is_moves else words)


def notation(rules: Rules) -> Notation:
    found: Notation = import_module(f"{__name__}.{rules.game}").NOTATION
    return found


def line_of(rules: Rules, frames: Sequence[Frame]) -> list[str]:
    """The names of consecutive moves, with their numbers where players write them."""
    numbered = notation(rules).numbers_in_lines
    return [
        frame.name if numbered and not (n and frame.mover) else frame.move
        for n, frame in enumerate(frames)
    ]

"""A finished game as plain data, and the formats in which it is written."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import import_module
from typing import Literal

from tourney.games.registry import game_type
from tourney.games.rules import GameName, Reason, Rules, Side
from tourney.text.safe import excerpt

MATE = 100_000  # a score of MATE - n is "mate n" as the engine counts it; MATE itself has no count
LARGEST_CENTIPAWNS = 99_000  # any larger score is a mate
LONGEST_PV = 32  # moves that are kept

Bound = Literal["lower", "upper"]

_ENDING_COMMENT = re.compile(rf"ending: ({'|'.join(Reason)})(?:,|$)")


def mate_score(count: int) -> int:
    return max(MATE - count, LARGEST_CENTIPAWNS + 1)


@dataclass(frozen=True, slots=True)
class MoveInfo:
    """What an engine said about its move."""

    score: int | None  # centipawns for the mover
    depth: int | None
    millis: int
    nodes: int | None = None
    # In UCI or USI notation, from the position before the move. The moves may be illegal.
    pv: tuple[str, ...] = ()
    bound: Bound | None = None  # "lower" if the true score is at least `score`; None if exact

    @property
    def mate(self) -> int | None:
        """The engine's count to mate, 0 if it gave none; None if the score is not a mate."""
        if self.score is None or abs(self.score) <= LARGEST_CENTIPAWNS:
            return None
        return max(MATE - abs(self.score), 0)


@dataclass(frozen=True, slots=True)
class GameRecord:
    id: str
    rules: Rules
    first: str
    second: str
    round: int  # in this pairing's stream, from 0
    start: str
    moves: tuple[str, ...]  # legal ones only; the opening's come first
    move_infos: tuple[MoveInfo, ...]  # for the moves after the opening
    score: float
    reason: Reason
    offender: str | None  # the engine at fault in a forfeit, which need not be the one to move
    detail: str  # untrusted text, such as an illegal move as the engine wrote it
    time: float  # when the game ended, in seconds since the epoch
    worker: str | None
    time_controls: tuple[str, str]  # as a PGN TimeControl tag has them; "-" for none
    seconds_per_move: tuple[float, float] = (0, 0)  # each side's byoyomi or movetime
    seconds: float = 0  # that the game took

    @property
    def winner(self) -> Side | None:
        return {1.0: Side.FIRST, 0.0: Side.SECOND}.get(self.score)

    @property
    def started(self) -> datetime:
        return datetime.fromtimestamp(self.time - self.seconds, UTC)

    @property
    def ended(self) -> datetime:
        return datetime.fromtimestamp(self.time, UTC)

    def moves_with_info(self) -> Iterator[tuple[str, MoveInfo | None]]:
        """Each move with its search, which is None for a move of the opening."""
        opening: list[MoveInfo | None] = [None] * (len(self.moves) - len(self.move_infos))
        return zip(self.moves, [*opening, *self.move_infos], strict=True)

    def mover(self, ply: int) -> Side:
        """Who is to move after that many of `moves`."""
        first_to_move = self.start.split()[1] == game_type(self.rules).first_side
        return Side((ply + (not first_to_move)) % 2)

    def ending_comment(self) -> str:
        """Closes an export, since no format has a word for every ending."""
        parts = [f"ending: {self.reason}"]
        if self.offender is not None:
            parts.append(f"by {excerpt(self.offender, 60)}")
        if self.detail:
            parts.append(excerpt(self.detail, 140))
        return ", ".join(parts)


def read_ending_comment(comment: str) -> Reason | None:
    match = _ENDING_COMMENT.match(comment)
    return Reason(match[1]) if match else None


@dataclass(frozen=True)
class RecordFormat:
    name: str  # which is also its extension
    write: Callable[[GameRecord, str], str]  # a game, given its event
    encoding: str = "utf-8"  # unless the user names another
    header: Callable[[str], str] = lambda _encoding: ""  # starts a file
    separator: str = ""  # goes between two games
    file_per_game: Literal["never", "in a folder", "always"] = "never"
    has_searches: bool = True
    has_ids: bool = True  # a game's text holds its id


def record_formats(game: GameName) -> tuple[RecordFormat, ...]:
    """Each game lists its own in its module `formats`."""
    formats: tuple[RecordFormat, ...] = import_module(f"tourney.games.{game}.formats").FORMATS
    return formats

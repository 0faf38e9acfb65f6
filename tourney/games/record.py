"""A finished game as plain data."""

from dataclasses import dataclass

from tourney.games.rules import Reason, Rules

MATE = 100_000  # a score of MATE - n is "mate n" as the engine counts it; MATE itself has no count


@dataclass(frozen=True, slots=True)
class Note:
    """What an engine said about its move."""

    score: int | None  # centipawns for the mover; its last exact score
    depth: int | None
    millis: int


@dataclass(frozen=True, slots=True)
class GameRecord:
    id: str
    rules: Rules
    first: str
    second: str
    round: int  # in this pairing's stream, from 0
    start: str
    moves: tuple[str, ...]  # legal ones only; the opening's come first
    notes: tuple[Note, ...]  # for the last len(notes) moves: the rest are the opening
    score: float
    reason: Reason
    offender: str | None  # the engine at fault in a forfeit, which need not be the one to move
    detail: str  # untrusted text, such as an illegal move as the engine wrote it
    time: float  # when the game ended, in seconds since the epoch
    worker: str | None
    time_controls: tuple[str, str]  # as a PGN TimeControl tag has them; "-" for none

"""Reads players and results from PGN."""

import re
from collections.abc import Iterator
from pathlib import Path

from tourney.errors import FileError
from tourney.games.chess.pgn_reader import RESULTS, PgnGame, read_games
from tourney.games.ending_comment import read_ending_comment
from tourney.games.imported_result import UNFINISHED, UNKNOWN, ImportedResult
from tourney.games.rules import Reason
from tourney.text.files import read_blocks
from tourney.text.safe import excerpt

# The words with which fastchess and cutechess close a game, then the Termination tag's.
_PHRASES = {
    "syzygy": Reason.TABLEBASE,
    "tb adjudication": Reason.TABLEBASE,
    " mates": Reason.CHECKMATE,
    "stalemate": Reason.STALEMATE,
    "repetition": Reason.REPETITION,
    "fifty move": Reason.FIFTY_MOVES,
    "timeout": Reason.TIME,
    "insufficient": Reason.INSUFFICIENT_MATERIAL,
    "resigns": Reason.RESIGNATION,
    "on time": Reason.TIME,
    "disconnects": Reason.CRASH,
    "stall": Reason.HANG,
    "illegal move": Reason.ILLEGAL_MOVE,
    "adjudication": Reason.ADJUDICATED_WIN,
    "time forfeit": Reason.TIME,
    "rules infraction": Reason.ILLEGAL_MOVE,
    "abandoned": Reason.CRASH,
}
_TAIL = re.compile(r"(#)?\s*+(?:\{([^{}]*+)\}\s*+)?(1-0|0-1|1/2-1/2|½-½|\*)\s*+\Z")
_TAIL_LENGTH = 400


def read_pgn_results(path: Path) -> Iterator[ImportedResult]:
    for game in read_games(path, read_blocks(path)):
        white, black = (game.tags.get(tag, "").strip() for tag in ("White", "Black"))
        if not white or not black:
            raise FileError(path, game.line, "a game needs both a White and a Black tag")
        text = game.movetext.rstrip()[-_TAIL_LENGTH:]
        tail = _TAIL.search(text, max(text.rfind("{") - 3, 0))
        tagged = game.tags.get("Result", "").strip() or "*"
        closing = tail[3] if tail else "*"
        if tagged not in RESULTS:
            raise FileError(path, game.line, f"the result {excerpt(tagged)} is not one of PGN's")
        scores = {RESULTS[tagged], RESULTS[closing]} - {None}
        if len(scores) > 1:
            problem = f"the Result tag says {tagged}, but the moves end with {closing}"
            raise FileError(path, game.line, problem)
        score = scores.pop() if scores else None
        ending = UNFINISHED if score is None else _ending(game, tail, score)
        yield ImportedResult("chess", white, black, score, str(ending))


def _ending(game: PgnGame, tail: re.Match[str] | None, score: float) -> str:
    comment = " ".join(tail[2].split()) if tail and tail[2] else ""
    if ours := read_ending_comment(comment):
        return ours
    if tail and tail[1]:
        return Reason.CHECKMATE
    words = f"{comment}\n{game.tags.get('Termination', '')}".lower()
    reason = next((reason for phrase, reason in _PHRASES.items() if phrase in words), UNKNOWN)
    return Reason.ADJUDICATED_DRAW if reason is Reason.ADJUDICATED_WIN and score == 0.5 else reason

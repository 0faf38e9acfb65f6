"""What other runners' tags and comments say about a game's ending and its round."""

import re

from tourney.games.ending_comment import read_ending_comment
from tourney.games.imported_result import UNKNOWN
from tourney.games.rules import Reason

LONGEST_TAIL = 400  # characters of the moves in which to look for the ending
_LAST_MOVES = 200  # characters
_PLY_WIDTH = 5  # characters, without comments

# The words of a closing comment or a Termination tag, as fastchess, cutechess and c-chess-cli
# write them. The first phrase that occurs decides.
_PHRASES = {
    "syzygy": Reason.TABLEBASE,
    "tb adjudication": Reason.TABLEBASE,
    "tablebase": Reason.TABLEBASE,
    " mates": Reason.CHECKMATE,
    "checkmate": Reason.CHECKMATE,
    "stalemate": Reason.STALEMATE,
    "repetition": Reason.REPETITION,
    "fifty move": Reason.FIFTY_MOVES,
    "50 move": Reason.FIFTY_MOVES,
    "timeout": Reason.TIME,
    "insufficient": Reason.INSUFFICIENT_MATERIAL,
    "resign": Reason.RESIGNATION,
    "on time": Reason.TIME,
    "disconnect": Reason.CRASH,
    "stall": Reason.HANG,
    "illegal move": Reason.ILLEGAL_MOVE,
    "maximal game length": Reason.MAX_PLIES,
    "adjudicat": Reason.ADJUDICATED_WIN,
    "time forfeit": Reason.TIME,
    "rules infraction": Reason.ILLEGAL_MOVE,
    "abandoned": Reason.CRASH,
}
_LAST_COMMENT = re.compile(r"(#)?\s*+(?:\{([^{}]*+)\}\s*+)?\Z")


def round_of(number: str, fen: str) -> str:
    """Some runners give both games from an opening one number, and others only the same FEN."""
    return fen or number.partition(".")[0].strip("?- ")


def summary_of(text: str, start: int, end: int) -> tuple[str, int]:
    """The `last_moves` and `plies` of the movetext between two places. Counting would be slow."""
    if end - start < LONGEST_TAIL:
        moves = text[start:end].strip()
        return moves[-_LAST_MOVES:], len(moves) // _PLY_WIDTH
    return text[end - LONGEST_TAIL : end].rstrip()[-_LAST_MOVES:], (end - start) // _PLY_WIDTH


def ending_of(tail: str, termination: str, score: float) -> str:
    """`tail` is the end of the moves, without the result."""
    last = _LAST_COMMENT.search(tail, max(tail.rfind("{") - 2, 0))
    comment = " ".join(last[2].split()) if last and last[2] else ""
    if ours := read_ending_comment(comment):
        return ours
    if last and last[1]:
        return Reason.CHECKMATE
    words = f"{comment}\n{termination}".lower().replace("-", " ").replace("_", " ")
    reason = next((reason for phrase, reason in _PHRASES.items() if phrase in words), UNKNOWN)
    return Reason.ADJUDICATED_DRAW if reason is Reason.ADJUDICATED_WIN and score == 0.5 else reason

"""How a game of PGN ended, from the words of its closing comment and its Termination tag."""

import re

from tourney.games.imported_result import UNKNOWN
from tourney.games.record import read_ending_comment
from tourney.games.rules import Reason

# Each begins at the start of a word, and the first that occurs decides. A word that a comment may
# use in another sense counts only as a whole line.
_PHRASES = [
    (r"syzygy|tb adjudication|tb position|tb mate|tablebase|egtb", Reason.TABLEBASE),
    (r"mates\b|checkmate|^mate$", Reason.CHECKMATE),
    (r"stalemate", Reason.STALEMATE),
    (r"repetition|(?:3|three) ?fold", Reason.REPETITION),
    (r"(?:fifty|50) ?move", Reason.FIFTY_MOVES),
    (r"timed? ?out\b", Reason.TIME),
    (r"insufficient", Reason.INSUFFICIENT_MATERIAL),
    (r"resign", Reason.RESIGNATION),
    (r"(?:on|by|out of) time\b|flag fell|^(?:time|flag)$", Reason.TIME),
    (r"time ?(?:loss|up\b|(?:limit )?exceeded)|exceeded (?:the )?time", Reason.TIME),
    (r"disconnect|(?<!gui )crash(?:e[sd])?\b(?! w[io]n)|exit(?:s|ed)\b|died\b", Reason.CRASH),
    (r"stall(?:s|ed)?\b|unresponsive|no response|not respond|^(?:hang|hung)$", Reason.HANG),
    (r"(?:illegal|invalid) ?move|^illegal$", Reason.ILLEGAL_MOVE),
    (r"(?:false|invalid|wrong) (?:\w+ )?claim", Reason.FALSE_DECLARATION),
    (r"maximal game length", Reason.MAX_PLIES),
    (r"time ?forfeit", Reason.TIME),
    (r"adjudicat", Reason.ADJUDICATED_WIN),
    (r"rules infraction", Reason.ILLEGAL_MOVE),
    (r"abandon|forfeit", Reason.CRASH),
]
_ANY_PHRASE = re.compile(
    rf"\b(?:{'|'.join(f'({phrase})' for phrase, _ in _PHRASES)})", re.MULTILINE
)
_LAST_COMMENT = re.compile(r"(#)?\s*+(?:\{([^{}]*+)\}\s*+)?\Z")


def ending_of(tail: str, termination: str, score: float) -> str:
    """`tail` is the end of the moves, without the result."""
    last = _LAST_COMMENT.search(tail, max(tail.rfind("{") - 2, 0))
    comment = " ".join(last[2].split()) if last and last[2] else ""
    ours = read_ending_comment(comment)
    if ours:
        return ours
    if last and last[1]:
        return Reason.CHECKMATE
    words = f"{comment}\n{termination.strip()}".lower().replace("-", " ").replace("_", " ")
    found = _ANY_PHRASE.finditer(words)
    first = min((match.lastindex or 0 for match in found), default=None)
    reason = UNKNOWN if first is None else _PHRASES[first - 1][1]
    return Reason.ADJUDICATED_DRAW if reason is Reason.ADJUDICATED_WIN and score == 0.5 else reason

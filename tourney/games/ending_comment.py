"""The comment that closes an exported game, since no format has a word for every ending."""

import re
from typing import TYPE_CHECKING

from tourney.games.rules import Reason
from tourney.text.safe import excerpt

if TYPE_CHECKING:
    from tourney.games.record import GameRecord

_REASON = re.compile(rf"ending: ({'|'.join(Reason)})(?:,|$)")


def write_ending_comment(record: "GameRecord") -> str:
    """One line, such as `ending: illegal_move, by Toga, e2e5`."""
    parts = [f"ending: {record.reason}"]
    if record.offender is not None:
        parts.append(f"by {excerpt(record.offender, 60)}")
    if record.detail:
        parts.append(excerpt(record.detail, 140))
    return ", ".join(parts)


def read_ending_comment(comment: str) -> Reason | None:
    match = _REASON.match(comment)
    return Reason(match[1]) if match else None

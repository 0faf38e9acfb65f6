"""A game as a journal record, and back."""

import hashlib
import time
from typing import TYPE_CHECKING

from tourney.games.record import GameRecord
from tourney.games.rules import Reason
from tourney.log.journal import Record
from tourney.log.searches import read_searches, write_searches
from tourney.play.job import Job, Outcome

if TYPE_CHECKING:  # workers import this module, and have no use for pydantic
    from tourney.log.session import Session


UNFINISHED = "unfinished"
"""The type of a record that is like a game's, for a try at a game that is played again."""


def game_id(first: str, second: str, round_number: int, leg: int | None = None) -> str:
    """The pairing, the round, and which of its two games: the same in every run."""
    names = "\0".join(sorted((first, second))).encode()
    letter = "ab"[first > second if leg is None else leg]
    return f"{hashlib.sha256(names).hexdigest()[:12]}-{round_number}{letter}"


def game_to_record(job: Job, outcome: Outcome, seconds: float, worker: str | None) -> Record:
    # The moves are one string, which a resume reads many times faster than a list.
    entry: Record = {
        "type": "game",
        "id": game_id(job.first, job.second, job.round, job.leg),
        "first": job.first,
        "second": job.second,
        "round": job.round,
        "score": outcome.ending.score,
        "reason": outcome.ending.reason.value,
        "start": job.opening.start,
        "opening": f"{job.opening.key:x}",
        "moves": " ".join(outcome.moves),
        **write_searches(outcome),
        "time": round(time.time(), 3),
        "seconds": round(seconds, 3),
    }
    if job.leg is not None:
        entry["leg"] = job.leg
    if any(job.options):
        entry["options"] = [dict(values) for values in job.options]
    if worker:
        entry["worker"] = worker
    if forfeit := outcome.forfeit:
        entry["forfeit"] = {
            "engine": (job.first, job.second)[forfeit.side],
            "detail": forfeit.detail,
            "conversation": forfeit.conversation,
            "stderr": forfeit.stderr,
        }
        if forfeit.excuse:
            entry["forfeit"] |= {"excuse": forfeit.excuse.value, "cause": forfeit.cause}
    return entry


def game_from_record(entry: Record, session: "Session") -> GameRecord:
    """`session` is the one in which the game was played."""
    forfeit = entry.get("forfeit", {})
    first, second = entry["first"], entry["second"]
    moves = tuple(entry["moves"].split())
    return GameRecord(
        id=str(entry["id"]),
        rules=session.rules,
        first=first,
        second=second,
        round=entry["round"],
        start=str(entry["start"]),
        moves=moves,
        move_infos=read_searches(entry, moves),
        score=entry["score"],
        reason=Reason(entry["reason"]),
        offender=forfeit.get("engine"),
        detail=forfeit.get("detail", ""),
        time=float(entry["time"]),
        worker=entry.get("worker"),
        time_controls=(session.engines[first].time_control, session.engines[second].time_control),
        seconds_per_move=(session.engines[first].per_move, session.engines[second].per_move),
        seconds=float(entry["seconds"]),
    )

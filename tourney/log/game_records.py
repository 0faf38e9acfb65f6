"""A game as a journal record, and back."""

import hashlib
import time
from typing import TYPE_CHECKING

from tourney.games.record import GameRecord, MoveInfo
from tourney.games.rules import Reason
from tourney.log.journal import Record
from tourney.play.job import Job, Outcome

if TYPE_CHECKING:  # worker processes import this module, and have no other use for pydantic
    from tourney.log.records import Session


def game_id(first: str, second: str, round_number: int) -> str:
    """The pairing, the round, and which of its two games: the same in every run."""
    names = "\0".join(sorted((first, second))).encode()
    return f"{hashlib.sha256(names).hexdigest()[:12]}-{round_number}{'ab'[first > second]}"


def _blank_if_none(value: int | None) -> int | str:
    return "" if value is None else value


def game_to_record(job: Job, outcome: Outcome, seconds: float, worker: str | None) -> Record:
    # Moves and notes are one string each, which a resume reads many times faster than lists.
    entry: Record = {
        "type": "game",
        "id": game_id(job.first, job.second, job.round),
        "first": job.first,
        "second": job.second,
        "round": job.round,
        "score": outcome.ending.score,
        "reason": outcome.ending.reason,
        "start": job.opening.start,
        "opening": f"{job.opening.key:x}",
        "moves": " ".join(outcome.moves),
        "notes": " ".join(
            f"{_blank_if_none(info.score)}/{_blank_if_none(info.depth)}/{info.millis}"
            for info in outcome.move_infos
        ),
        "time": round(time.time(), 3),
        "seconds": round(seconds, 3),
    }
    if worker:
        entry["worker"] = worker
    if forfeit := outcome.forfeit:
        entry["forfeit"] = {
            "engine": (job.first, job.second)[forfeit.side],
            "detail": forfeit.detail,
            "conversation": forfeit.conversation,
            "stderr": forfeit.stderr,
        }
    return entry


def _move_info(text: str) -> MoveInfo:
    score, depth, millis = text.split("/")
    return MoveInfo(int(score) if score else None, int(depth) if depth else None, int(millis))


def game_from_record(entry: Record, session: "Session") -> GameRecord:
    """`session` is the one in which the game was played."""
    forfeit = entry.get("forfeit", {})
    first, second = entry["first"], entry["second"]
    return GameRecord(
        id=str(entry["id"]),
        rules=session.rules,
        first=first,
        second=second,
        round=entry["round"],
        start=str(entry["start"]),
        moves=tuple(entry["moves"].split()),
        move_infos=tuple(map(_move_info, entry["notes"].split())),
        score=entry["score"],
        reason=Reason(entry["reason"]),
        offender=forfeit.get("engine"),
        detail=forfeit.get("detail", ""),
        time=float(entry["time"]),
        worker=entry.get("worker"),
        time_controls=(session.engines[first].time_control, session.engines[second].time_control),
    )

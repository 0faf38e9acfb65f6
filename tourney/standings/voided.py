"""What has become of the rounds that were voided."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tourney.log.totals import Pairing

if TYPE_CHECKING:  # `rate` would import pydantic for it
    from tourney.log.state import LogState


@dataclass(frozen=True)
class VoidedRounds:
    """Those of one pairing, by their numbers from 0."""

    pairing: Pairing
    rounds: tuple[int, ...]
    missing: tuple[int, ...]  # those of them that have not been played again
    waiting: tuple[int, ...]  # whole rounds that are no evidence until a missing one is played
    replayed: float | None  # when the latest replay ended


def voided_rounds(log: LogState) -> tuple[VoidedRounds, ...]:
    return tuple(_of_pairing(log, pairing) for pairing in sorted(log.voided))


def _of_pairing(log: LogState, pairing: Pairing) -> VoidedRounds:
    times, stream = log.voided[pairing], log.streams[pairing]
    missing = sorted(number for number, time in times.items() if time is None)
    later = range(missing[0], stream.begun) if missing else ()
    waiting = filter(stream.has_round, later)
    replayed = max((time for time in times.values() if time is not None), default=None)
    return VoidedRounds(pairing, tuple(sorted(times)), tuple(missing), tuple(waiting), replayed)

"""Totals of the games that are not plain evidence, and why."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tourney.games.rules import Excuse
from tourney.log.totals import Pairing

if TYPE_CHECKING:  # `rate` starts faster without it
    from tourney.log.state import LogState


@dataclass(frozen=True)
class Flaws:
    forfeits: Mapping[str, Counter[str]] = field(default_factory=dict)  # by engine, then by ending
    attempts: Mapping[str, Counter[str]] = field(default_factory=dict)  # by engine, then by excuse
    copies: int = 0  # games that repeat an earlier one move for move
    foregone: int = 0  # rounds in which the opening decided both games
    own_faults: int = 0  # failed games that `forfeits = "count"` would take as losses
    machine_faults: int = 0  # games that the machine cut short


@dataclass(frozen=True)
class Unreliable:
    """Why a run's games cannot meet its goal, or meet it only if they are all taken as scored."""

    flaws: Flaws  # of the pairings that are in the way
    out_of_reach: bool = False  # more games like these would not help
    withdrawn: bool = False  # the run itself, by an earlier version's rules, called the goal met


def flaws_of(log: LogState, pairings: Collection[Pairing]) -> Flaws:
    from tourney.log.credits import is_foregone

    forfeits: defaultdict[str, Counter[str]] = defaultdict(Counter)
    attempts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    chosen = {frozenset(names) for names in pairings} if log.totals.forfeits else set()
    for kind, number in log.totals.forfeits.items():
        if {kind.offender, kind.opponent} in chosen:
            forfeits[kind.offender][kind.cause] += number
    copies = foregone = own_faults = machine_faults = 0
    for names in pairings:
        stream = log.streams[names]
        for attempt in stream.attempts():
            attempts[names[attempt.offender]][attempt.excuse] += 1
            machine_faults += attempt.excuse is not Excuse.OUTAGE
        for _, (one, other) in stream.unusual_rounds():
            copies += one.copy + other.copy
            foregone += is_foregone(one, other)
            own_faults += one.is_own_fault + other.is_own_fault
            machine_faults += one.excused + other.excused
    return Flaws(dict(forfeits), dict(attempts), copies, foregone, own_faults, machine_faults)


def blank_scores(log: LogState, pairings: Iterable[Pairing]) -> dict[Pairing, list[int]]:
    """The games of blank rounds, as `GameTotals.scores` counts them."""
    assert log.session
    listed = list(log.session.engines)
    scores: defaultdict[Pairing, list[int]] = defaultdict(lambda: [0, 0, 0])
    for one, other in pairings:
        for _, legs in log.streams[one, other].copied_rounds():
            for number, leg in enumerate(legs):
                one_is_first = number == 0
                if log.session.conditions.keep_colours:
                    one_is_first = listed.index(one) < listed.index(other)
                if one_is_first:
                    scores[one, other][2 - leg.half_points] += 1
                else:
                    scores[other, one][leg.half_points] += 1
    return scores

"""The kinds of evidence, by what each assumes, with the driver and the forecast of each."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.certificate import Certificate
from tourney.ranking.drivers.guarded import GuardedDriver
from tourney.ranking.drivers.protocol import Driver, RoundsLeft
from tourney.ranking.drivers.streams import StreamDriver
from tourney.ranking.evidence.direct import DirectEvidence
from tourney.ranking.evidence.elo import EloEvidence
from tourney.ranking.evidence.protocol import Evidence
from tourney.ranking.forecast import direct, elo
from tourney.ranking.goal import Assumption, Goal
from tourney.ranking.methods import check
from tourney.ranking.played import Choice, Played, Streams, Withdrawal
from tourney.ranking.settings import Question
from tourney.ranking.shares import after_withdrawal


@dataclass(frozen=True)
class EvidenceKind:
    evidence: type[Evidence]
    driver: type[Driver]
    likely_rounds: Callable[[Certificate, Goal, list[Floats], float, np.random.Generator], Floats]


KINDS: dict[Assumption, EvidenceKind] = {
    "no-cycles": EvidenceKind(DirectEvidence, StreamDriver, direct.likely_rounds),
    "elo": EvidenceKind(EloEvidence, GuardedDriver, elo.likely_rounds),
}


def goal_in_force(goal: Goal, choices: Sequence[Choice]) -> Goal:
    """Dropping the assumption from a pooled log is a withdrawal too."""
    is_withdrawn = Withdrawal() in choices if goal.pools else goal.shares.pooled < 1
    return after_withdrawal(goal) if is_withdrawn else goal


def certify(
    k: int, goal: Goal, streams: Streams | None = None, choices: Sequence[Choice] = ()
) -> Certificate:
    goal = goal_in_force(goal, choices)
    certificate = Certificate(k, goal, KINDS[goal.assume].evidence(k, goal))
    certificate.update(streams or {}, choices)
    return certificate


def start_sorter(
    question: Question, played: Played, rounds_left: RoundsLeft = lambda _: math.inf
) -> Driver:
    check(question.method, question.k, question.goal)
    goal = goal_in_force(question.goal, played.choices)
    certificate = certify(question.k, goal)
    return KINDS[goal.assume].driver(replace(question, goal=goal), played, certificate, rounds_left)

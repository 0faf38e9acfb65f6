"""The kinds of evidence, by what each assumes. Nothing else asks which kind is in use."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tourney.ranking.arrays import Floats
from tourney.ranking.certificate import Certificate
from tourney.ranking.drivers.batches import BatchDriver
from tourney.ranking.drivers.protocol import Driver, RoundsLeft
from tourney.ranking.drivers.streams import StreamDriver
from tourney.ranking.evidence.direct import DirectEvidence
from tourney.ranking.evidence.elo import EloEvidence
from tourney.ranking.evidence.protocol import Evidence
from tourney.ranking.forecast import direct, elo
from tourney.ranking.goal import Assumption, Goal
from tourney.ranking.methods import check
from tourney.ranking.played import Batch, Played, Streams
from tourney.ranking.settings import Question


@dataclass(frozen=True)
class EvidenceKind:
    evidence: type[Evidence]
    driver: type[Driver]
    likely_rounds: Callable[[Certificate, Goal, Floats | None, float, np.random.Generator], Floats]


KINDS: dict[Assumption, EvidenceKind] = {
    "no-cycles": EvidenceKind(DirectEvidence, StreamDriver, direct.likely_rounds),
    "elo": EvidenceKind(EloEvidence, BatchDriver, elo.likely_rounds),
}


def certify(
    k: int, goal: Goal, streams: Streams | None = None, batches: Sequence[Batch] = ()
) -> Certificate:
    certificate = Certificate(k, goal, KINDS[goal.assume].evidence(k, goal))
    certificate.update(streams or {}, batches)
    return certificate


def start_sorter(
    question: Question, played: Played, rounds_left: RoundsLeft = lambda _: math.inf
) -> Driver:
    k, goal = question.k, question.goal
    check(question.method, k, goal)
    return KINDS[goal.assume].driver(question, played, certify(k, goal), rounds_left)

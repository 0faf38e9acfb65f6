"""The pairs whose unfinished or blank rounds keep a run's goal out of reach."""

from collections.abc import Mapping

import numpy as np

from tourney.ranking.arrays import Bools
from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.betting import edge
from tourney.ranking.evidence.counts import Sums
from tourney.ranking.goal import Pair, pair_count
from tourney.ranking.reach import LEAST_FAULTS, LEAST_GAIN, are_blocked, is_exhausted
from tourney.ranking.sorters.precision import Precision
from tourney.ranking.sprt import Sprt

_ENOUGH_ROUNDS = 10
"""Of an item, before the doubt in its estimate is taken to last."""


def obstacles(
    certificate: Certificate,
    streams: Mapping[Pair, bytes | bytearray],
    test: Sprt | None,
    anchor: int | None,
) -> list[Pair]:
    """Empty if the goal can still be reached. For a test, it must not have decided."""
    k, goal = certificate.k, certificate.goal
    exhausted = np.zeros((k, k), dtype=bool)
    for (i, j), stream in streams.items():
        if j < k and is_exhausted(bytes(stream)):
            exhausted[i, j] = exhausted[j, i] = True
    if test:
        found = exhausted | _against_test(certificate, test)
    elif goal.precision is not None:
        found = exhausted | _against_precision(certificate, Precision(goal.precision, anchor))
    else:
        found = _against_order(certificate, exhausted)
    return [(i, j) for i, j in np.argwhere(np.triu(found | found.T, 1)).tolist()]


def _against_order(certificate: Certificate, exhausted: Bools) -> Bools:
    k, goal = certificate.k, certificate.goal
    blocked = are_blocked(certificate.evidence.sums(), edge(goal.margin))[:k, :k]
    found: Bools = (blocked | exhausted) & certificate.working_summary().open
    counted = pair_count(k) - pair_count(k - goal.places(k))
    may_stay_open = counted - goal.pairs_needed(k)
    return found if found.sum() > may_stay_open else np.zeros_like(found)


def _against_test(certificate: Certificate, test: Sprt) -> Bools:
    sums = Sums.of(certificate.credited())
    midpoint = test.midpoint(np.sqrt(sums.squares.sum() / max(1.0, sums.weights.sum())))
    return are_blocked(sums, np.array([[0.0, -midpoint], [midpoint, 0.0]]))


def _against_precision(certificate: Certificate, precision: Precision) -> Bools:
    leads = Sums.of(certificate.credited()).leads
    games_in_doubt = -leads - leads.T
    played = certificate.table.sum(axis=(1, 2))
    too_wide = precision.doubts(certificate) > (1 - LEAST_GAIN) * precision.target
    lasting = (games_in_doubt.sum(axis=1) >= LEAST_FAULTS) & (played >= _ENOUGH_ROUNDS)
    found: Bools = (games_in_doubt > 0) & (too_wide & lasting)[:, None]
    return found

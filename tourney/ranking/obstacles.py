"""The pairs whose unfinished or blank rounds keep a run's goal out of reach.

This only decides when a run gives up. It certifies nothing.
"""

import numpy as np

from tourney.ranking.arrays import Bools, Floats
from tourney.ranking.certificate import Certificate
from tourney.ranking.evidence.betting import edge
from tourney.ranking.evidence.counts import Sums
from tourney.ranking.goal import Pair, pair_count
from tourney.ranking.played import Streams
from tourney.ranking.results import LEAST_GAIN, blanks
from tourney.ranking.settings import Question
from tourney.ranking.sorters.placing import Placing
from tourney.ranking.sorters.precision import Precision
from tourney.ranking.sprt import Sprt

LEAST_FAULTS = 10
"""Games. Fewer say too little about those to come."""
_ENOUGH_ROUNDS = 10
"""Of an engine, before the doubt in its estimate is taken to last."""
STANDARD_ERRORS = 3.0
_PAST_BOUNDS = 1.5
_FEWEST_BLANKS, _ENOUGH_BLANKS = 10, 200


def obstacles(question: Question, certificate: Certificate, streams: Streams) -> list[Pair]:
    """Empty if the goal can still be reached. For a test, it must not have decided."""
    k = question.k
    exhausted = np.zeros((k, k), dtype=bool)
    for (i, j), stream in streams.items():
        if j < k and is_exhausted(bytes(stream)):
            exhausted[i, j] = exhausted[j, i] = True
    if question.method.sprt:
        found = exhausted | _against_test(certificate, question.method.sprt)
    elif question.precision:
        found = exhausted | _against_precision(certificate, question.precision)
    else:
        found = _against_order(certificate, exhausted)
    return [(i, j) for i, j in np.argwhere(np.triu(found | found.T, 1)).tolist()]


def _against_order(certificate: Certificate, exhausted: Bools) -> Bools:
    k, goal = certificate.k, certificate.goal
    blocked = _are_blocked(certificate.evidence.sums(), edge(goal.margin))[:k, :k]
    found: Bools = (blocked | exhausted) & certificate.working_summary().open
    counted = pair_count(k) - pair_count(k - goal.places(k))
    may_stay_open = counted - goal.pairs_needed(k)
    # Blank rounds do not make a pair look dearer, so a sorter may never turn to the others.
    spent = sum(certificate.rounds[i, j] for i, j in np.argwhere(found | found.T).tolist())
    is_stuck = (found & exhausted).any() and spent > certificate.rounds.total() / 2
    return found if found.sum() > may_stay_open or is_stuck else np.zeros_like(found)


def _against_test(certificate: Certificate, test: Sprt) -> Bools:
    credited = certificate.credited()
    sums = Sums.of(credited)
    # Between the hypotheses the two ratios drift apart, and neither comes to its own bound.
    least, most = test.llr(credited[0, 1].tolist()), test.llr(credited[1, 0, ::-1].tolist())
    lower, upper = test.bounds
    has_diverged = least <= _PAST_BOUNDS * lower and most >= _PAST_BOUNDS * upper
    if has_diverged and -sums.leads.sum() >= LEAST_FAULTS:
        return ~np.eye(2, dtype=bool)
    midpoint = test.midpoint(np.sqrt(sums.squares.sum() / max(1.0, sums.weights.sum())))
    return _are_blocked(sums, np.array([[0.0, -midpoint], [midpoint, 0.0]]))


def _against_precision(certificate: Certificate, precision: Precision | Placing) -> Bools:
    leads = Sums.of(certificate.credited()).leads
    games_in_doubt = -leads - leads.T
    played = certificate.table.sum(axis=(1, 2))
    too_wide = precision.doubts(certificate) > (1 - LEAST_GAIN) * precision.target
    lasting = (games_in_doubt.sum(axis=1) >= LEAST_FAULTS) & (played >= _ENOUGH_ROUNDS)
    found: Bools = (games_in_doubt > 0) & (too_wide & lasting)[:, None]
    return found


def _are_blocked(sums: Sums, allowance: Floats | float) -> Bools:
    """The pairs on which the credits leave too little payoff for a claim either way.

    A claim for i against j pays i's lead, plus the allowance for each unit of weight.
    """
    # Each engine's credit is below the middle of the two by this much.
    doubt = -(sums.leads + sums.leads.T) / 2
    payoff = sums.leads + allowance * sums.weights
    scatter = np.maximum(sums.squares - sums.leads**2 / np.maximum(sums.weights, 1), 0)
    hoped = payoff + STANDARD_ERRORS * np.sqrt(scatter + 1)
    too_little = hoped < LEAST_GAIN * (hoped + doubt)
    blocked: Bools = too_little & too_little.T & (doubt >= LEAST_FAULTS / 2)
    return blocked


def is_exhausted(results: bytes) -> bool:
    """Whether a stream's latest rounds are all blank: half of it, or a great many."""
    latest = len(results) - len(blanks(results).rstrip(b"\1"))
    return latest >= max(_FEWEST_BLANKS, min(len(results) / 2, _ENOUGH_BLANKS))

"""Which certified results rest on forfeits rather than on play, where forfeits count."""

import math
from collections import Counter
from dataclasses import dataclass

from tourney.standings.table import Row, Standings

# A lead is measured in standard deviations between equal engines. Certifying one takes 3 to 5.
_LEAST_PART = 0.6  # of the lead, that forfeits must have given
_CLEAR_LEAD = 5.0  # without the forfeits, that would be certified anyway


@dataclass(frozen=True)
class DecidedPair:
    upper: Row
    lower: Row
    forfeits: int  # by the lower engine against the upper
    losses: int  # of the lower engine against the upper, with those


def decided_by_forfeits(standings: Standings) -> list[DecidedPair]:
    """The settled pairs, or an SPRT's result, that would be in doubt without their forfeits."""
    if not standings.session or standings.session.ranking.forfeits != "count":
        return []
    rows = {row.name: row for row in standings.rows}
    forfeits: Counter[tuple[str, str]] = Counter()
    for kind, number in standings.forfeits.items():
        forfeits[kind.offender, kind.opponent] += number
    place = {name: n for n, name in enumerate(rows)}
    decided = []
    for (offender, opponent), number in forfeits.items():
        upper, lower = rows[opponent], rows[offender]
        if not _is_claimed(standings, upper, lower, place[opponent] < place[offender]):
            continue
        as_first = standings.scores.get((upper.index, lower.index), (0, 0, 0))
        as_second = standings.scores.get((lower.index, upper.index), (0, 0, 0))
        wins, losses = as_first[0] + as_second[2], as_first[2] + as_second[0]
        gain, deviation = number - forfeits[opponent, offender], math.sqrt(wins + losses)
        if gain >= _LEAST_PART * deviation and wins - losses - gain < _CLEAR_LEAD * deviation:
            decided.append(DecidedPair(upper, lower, number, max(wins, number)))
    return sorted(decided, key=lambda pair: -pair.forfeits)


def _is_claimed(standings: Standings, upper: Row, lower: Row, in_order: bool) -> bool:
    if standings.sprt:
        return standings.decision == ("H1" if upper.index == 0 else "H0")
    if not standings.proof:
        return False
    return in_order and bool(standings.proof.summary.settled[upper.index, lower.index])

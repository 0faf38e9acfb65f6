"""What each engine is credited with for a round that is not plain evidence.

docs/guarantee.md gives these rules, and proves that claims stand under them.
"""

from typing import NamedTuple

from tourney.games.rules import Excuse
from tourney.ranking.goal import ForfeitRule
from tourney.ranking.results import BLANK, FOREGONE, Result


class Attempt(NamedTuple):
    """A try at a game that an engine failed to finish, after which the game was played again."""

    offender: int  # 0 for the pairing's first name, 1 for the other
    excuse: Excuse


class Leg(NamedTuple):
    """One game of a round."""

    half_points: int  # for the pairing's first name
    forfeited: bool = False
    foregone: bool = False  # from their first searches, the engines scored the winner as winning
    copy: bool = False  # of a game of an earlier round, move for move
    attempts: tuple[Attempt, ...] = ()
    excused: bool = False  # the machine caused the forfeit, once too often to play it again

    @property
    def failed(self) -> bool:
        return self.forfeited or bool(self.attempts)

    @property
    def is_own_fault(self) -> bool:
        """Whether an engine failed in it, and not because of the machine."""
        had_outage = any(attempt.excuse is Excuse.OUTAGE for attempt in self.attempts)
        return (self.forfeited or had_outage) and not self.excused


def is_foregone(one: Leg, other: Leg) -> bool:
    """Whether the opening decided both games, so that each engine won one."""
    return one.foregone and other.foregone and one.half_points != other.half_points


def is_plain(one: Leg, other: Leg) -> bool:
    return not (one.failed or other.failed or one.copy or other.copy or is_foregone(one, other))


def is_copy(one: Leg, other: Leg) -> bool:
    """Whether the round was finished, and both of its games are copies."""
    return one.copy and other.copy and not (one.failed or other.failed)


def round_result(one: Leg, other: Leg, rule: ForfeitRule) -> Result:
    if is_copy(one, other):
        score = one.half_points + other.half_points
        first, second = (BLANK if points >= 2 else points for points in (score, 4 - score))
        return Result(score, first, second)
    if is_foregone(one, other) and not (one.failed or other.failed):
        return FOREGONE
    games = _game_result(one, rule), _game_result(other, rule)
    score, first, second = map(sum, zip(*games, strict=True))
    return Result(score, first, second)


def _game_result(leg: Leg, rule: ForfeitRule) -> tuple[int, int, int]:
    """The first name's half-points, its credit, and the other's credit."""
    points = leg.half_points
    if leg.failed and (rule == "doubt" or leg.excused):
        return points, 0, 0
    outages = [attempt for attempt in leg.attempts if attempt.excuse is Excuse.OUTAGE]
    if outages:
        points = 2 * outages[0].offender
    most = 1 if leg.copy else 2
    credited = [min(points, most), min(2 - points, most)]
    for attempt in leg.attempts:
        credited[attempt.offender] = 0
    return points, credited[0], credited[1]

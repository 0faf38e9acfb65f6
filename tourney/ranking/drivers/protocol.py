"""What a run, the simulator and `rank()` see of a sorter."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Protocol

from tourney.ranking.certificate import Certificate
from tourney.ranking.goal import Pair
from tourney.ranking.played import Choice, Played
from tourney.ranking.settings import Question
from tourney.ranking.sorters.planner import APART, Planner, Together
from tourney.ranking.sorters.round_robin import RoundRobin
from tourney.ranking.sorters.streams import RoundRequest

RoundsLeft = Callable[[int], float]
"""What the budget allows after so many rounds. It steers, and the caller enforces it."""


class Driver(Protocol):
    """One run of a sorter. Call `advance`, extend the streams that it wants, and repeat."""

    order: tuple[int, ...] | None
    """The sorter's output, strongest first, once it has finished."""

    def __init__(
        self, question: Question, played: Played, certificate: Certificate, rounds_left: RoundsLeft
    ) -> None: ...

    @property
    def certificate(self) -> Certificate:
        """It has taken in nothing but what has been read."""

    @property
    def read(self) -> Mapping[Pair, int]:
        """How far each stream among the field has been read."""

    @property
    def choices(self) -> Sequence[Choice]:
        """All so far. Log the new ones after `advance`, before beginning any round."""

    def advance(
        self, slots: int = 1, unavailable: Collection[int] = (), together: Together = APART
    ) -> list[RoundRequest]:
        """Read all that can be read. Returns what is wanted next, or [] once finished.

        It asks for enough to keep `slots` busy without the engines that are `unavailable`. The
        rounds that it needs of those stay wanted. It allows for `together`.
        """


def planner_for(question: Question) -> Planner | None:
    """For the sorters and goals whose plan is the same on any evidence."""
    method, precision = question.method, question.precision
    if not method.sorter.pairs:
        return precision
    goal_met = precision.finished if precision else Certificate.has_ended
    return RoundRobin(method.sorter.pairs(question.k), method.rounds, goal_met)

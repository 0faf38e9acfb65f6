"""What a tournament is asked to find out, and by which method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tourney.errors import GoalError
from tourney.ranking import methods
from tourney.ranking.goal import ForfeitRule, Goal
from tourney.ranking.methods import Method
from tourney.ranking.sorters.placing import Placing
from tourney.ranking.sorters.precision import Precision

SORTER_KEYS = {name: sorter.keys for name, sorter in methods.SORTERS.items()}


@dataclass(frozen=True)
class RankingSettings:
    method: Method
    goal: Goal
    forfeits: ForfeitRule = "doubt"
    place: tuple[str, ...] = ()  # the engines that need the goal's precision, if not all do

    def check(self, engines: int) -> None:
        methods.check(self.method, engines, self.goal)
        if self.place and self.goal.precision is None:
            raise GoalError(
                "place needs precision, the ± Elo to place an engine to: set it, for example to 20"
            )


@dataclass(frozen=True)
class Question:
    """What is asked about a field. Its engines are numbered by their place in `names`."""

    names: Sequence[str]
    method: Method
    goal: Goal
    seed: int = 0
    anchor: int | None = None
    """The engine that `precision` is measured from."""
    by_the_clock: bool = False
    """Whether the budget depends on how long the games take."""
    shares_openings: bool = False
    """Whether different pairs may play the same openings. Their rounds then form no couples."""
    placing: Placing | None = None
    """The goal's precision, if it is asked on a rating list."""

    @property
    def k(self) -> int:
        return len(self.names)

    @property
    def precision(self) -> Precision | Placing | None:
        if self.placing:
            return self.placing
        return None if self.goal.precision is None else Precision(self.goal.precision, self.anchor)


@dataclass(frozen=True)
class RatingSettings:
    anchor: str | None = None  # an engine whose rating is fixed
    anchor_elo: float = 0
    advantage: bool = False  # fit what the first move is worth
    fixed: Mapping[str, float] = field(default_factory=dict)  # more such engines, with their Elo

    @property
    def anchors(self) -> dict[str, float]:
        """Every fixed rating."""
        return ({} if self.anchor is None else {self.anchor: self.anchor_elo}) | dict(self.fixed)

"""What a tournament is asked to find out, and by which method."""

from collections.abc import Mapping
from dataclasses import dataclass

from tourney.ranking import methods
from tourney.ranking.goal import ForfeitRule, Goal, Pair
from tourney.ranking.methods import Method

SORTER_KEYS = {name: sorter.keys for name, sorter in methods.SORTERS.items()}


@dataclass(frozen=True)
class RankingSettings:
    method: Method
    goal: Goal
    forfeits: ForfeitRule = "doubt"

    def check(self, engines: int) -> None:
        methods.check(self.method, engines, self.goal)

    def scheduled(self, engines: int, played: Mapping[Pair, int]) -> int | None:
        """The games left of a fixed schedule, given each pair's rounds so far."""
        rounds, pairs = self.method.rounds, self.method.sorter.pairs
        if not (rounds and pairs):
            return None
        return 2 * sum(max(0, rounds - played.get(pair, 0)) for pair in pairs(engines))


@dataclass(frozen=True)
class RatingSettings:
    anchor: str | None = None  # the engine whose rating is fixed
    anchor_elo: float = 0
    advantage: bool = False  # fit what the first move is worth

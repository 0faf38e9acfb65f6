"""What a tournament is asked to find out, and by which method."""

from collections.abc import Mapping
from dataclasses import dataclass

from tourney.config.schema import RankingSection
from tourney.ranking import methods
from tourney.ranking.goal import Goal, GoalError, Pair
from tourney.ranking.methods import Method
from tourney.ranking.sprt import Sprt

SORTER_KEYS = {
    "sprt": ("elo0", "elo1", "alpha", "beta", "model"),
    "pac": ("oracle",),
    "round-robin": ("rounds",),
    "gauntlet": ("rounds",),
}


@dataclass(frozen=True)
class RankingSettings:
    method: Method
    goal: Goal

    @classmethod
    def of(cls, ranking: RankingSection) -> "RankingSettings":
        """Raises GoalError for a key that does not apply to the sorter."""
        sorter = ranking.sorter
        test = ranking.model_dump(include=set(SORTER_KEYS["sprt"]), exclude_none=True)
        if test and sorter != "sprt":
            raise GoalError(f'{", ".join(test)}: only for sorter = "sprt", not {sorter!r}')
        if sorter == "sprt" and (ranking.elo0 is None or ranking.elo1 is None):
            raise GoalError('sorter = "sprt" needs elo0 and elo1, such as 0 and 5')
        method = Method(
            sorter, ranking.oracle or "merge-sort", ranking.rounds, Sprt(**test) if test else None
        )
        margin = methods.default_margin(sorter) if ranking.margin is None else ranking.margin
        return cls(method, Goal(ranking.delta, margin, ranking.agreement, ranking.top))

    def check(self, engines: int) -> None:
        methods.check(self.method, engines, self.goal)

    def scheduled(self, engines: int, played: Mapping[Pair, int]) -> int | None:
        """The games left of a fixed schedule, given each pair's rounds so far."""
        if not (rounds := self.method.rounds):
            return None
        hosts = 1 if self.method.name == "gauntlet" else engines
        pairs = ((i, j) for i in range(hosts) for j in range(i + 1, engines))
        return 2 * sum(max(0, rounds - played.get(pair, 0)) for pair in pairs)

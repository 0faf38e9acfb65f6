"""The same pairs play evenly: for a number of rounds, or until the goal is met."""

from collections.abc import Callable
from dataclasses import dataclass

from tourney.ranking.certificate import Certificate
from tourney.ranking.goal import Pair
from tourney.ranking.sorters.planner import Situation

_GROWTH = 32
"""Between looks at the certificate, each pair's rounds grow by one part in this many."""


@dataclass(frozen=True)
class RoundRobin:
    pairs: list[Pair]
    rounds: int | None
    goal_met: Callable[[Certificate], bool]

    def finished(self, certificate: Certificate) -> bool:
        if self.rounds is None:
            return self.goal_met(certificate)
        return all(certificate.rounds[pair] >= self.rounds for pair in self.pairs)

    def plan(self, certificate: Certificate, situation: Situation) -> dict[Pair, int]:
        planned = {p: situation.planned.get(p, 0) for p in self.pairs if situation.can_play(p)}
        if not planned:
            return {}
        # The pairs that are behind catch up first, as after a newcomer has joined.
        level = min(planned.values())
        level += max(
            1 + level // _GROWTH,
            situation.least // len(planned),
            situation.together.each(len(planned)),
        )
        level = min(level, self.rounds or level)
        return {pair: level - rounds for pair, rounds in planned.items() if rounds < level}

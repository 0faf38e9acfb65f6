"""The result of a bisection: the commit that lost Elo, or the suspects."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from tourney.ranking.match_score import MatchScore
from tourney.standings.logged import Logged
from tourney.standings.table import Row

if TYPE_CHECKING:  # `rate` starts faster without it
    from tourney.ranking.bisection.rest import Rest

# "found": a commit is weaker than its parent. "range": it is weaker than the last commit before it
# that can play. "no_loss": BAD is within the margin of GOOD.
BisectionOutcome = Literal["found", "range", "no_loss", "undecided"]
_COVERED = 0.95  # of the belief in a drop, by the suspects


@dataclass(frozen=True)
class BisectedCommit:
    number: int  # from 0 for GOOD
    name: str  # as an engine
    hash: str
    subject: str
    chance: float  # that the drop is here: an estimate
    stepped_over: str | None  # why
    against_parent: MatchScore | None  # or against the last commit before it that can play
    evidence: float  # from those games, as a share of what convicts


@dataclass(frozen=True)
class Conviction:
    """The last of `commits` is weaker than `parent`. Any others cannot play."""

    parent: BisectedCommit
    commits: Sequence[BisectedCommit]
    rest: Rest | None  # None if there are no other commits


@dataclass(frozen=True, kw_only=True)
class Bisected(Logged):
    """The table has the commits that have been built, oldest first."""

    commits: Sequence[BisectedCommit]
    outcome: BisectionOutcome
    conviction: Conviction | None
    no_drop: float  # the chance that no one commit has dropped: an estimate
    whole_loss: MatchScore | None  # of GOOD against BAD
    same_program: bool  # GOOD and BAD
    # The commits' chances after so many games, from the start. It is too slow for every frame.
    narrowing: Callable[[], list[tuple[int, Sequence[float]]]]

    @property
    def commit(self) -> BisectedCommit | None:
        """The one that was found."""
        return self.suspects[0] if self.outcome == "found" else None

    @property
    def suspects(self) -> Sequence[BisectedCommit]:
        """The likeliest first, or a convicted range in its order."""
        if self.outcome != "undecided":
            return self.conviction.commits if self.conviction else ()
        return [self.commits[n] for n in likeliest([commit.chance for commit in self.commits])]

    def claims_lead(self, upper: Row, lower: Row) -> bool:
        found = self.conviction
        if found:
            return (upper.name, lower.name) == (found.parent.name, found.commits[-1].name)
        ends = self.commits[-1].name, self.commits[0].name
        return self.outcome == "no_loss" and (upper.name, lower.name) == ends


def likeliest(chances: Sequence[float]) -> list[int]:
    """The numbers of the fewest commits that hold most of the belief. Equals stay together."""
    order = sorted(range(1, len(chances)), key=lambda number: -round(chances[number], 9))
    left = _COVERED * sum(chances)
    for number in order:
        left -= chances[number]
        if left <= 0:
            break
    return [each for each in order if chances[each] >= (1 - 1e-6) * chances[number]]


def binned(chances: Sequence[float], most: int) -> list[float]:
    """Of the commits after GOOD, added up in at most so many runs of equal length."""
    size = math.ceil((len(chances) - 1) / max(1, most))
    return [sum(chances[start : start + size]) for start in range(1, len(chances), size)]

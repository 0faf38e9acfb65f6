"""The result of an SPRT of the first engine, the candidate, against the second."""

from dataclasses import dataclass
from typing import Any

from tourney.ranking.match_score import MatchScore
from tourney.ranking.sprt import Sprt, SprtState
from tourney.standings.judged import Judged
from tourney.standings.table import Row

OUTCOMES = {"H1": "passed", "H0": "failed", None: "undecided"}


@dataclass(frozen=True, kw_only=True)
class Tested(Judged):
    test: Sprt
    sprt: SprtState
    rounds: bytes  # the results of those that the test counts
    score: MatchScore  # the candidate's, in them

    def claims(self) -> dict[str, Any]:
        return {"decision": self.decision}

    def claims_lead(self, upper: Row, lower: Row) -> bool:
        return self.decision == ("H1" if upper.index == 0 else "H0")

    @property
    def decision(self) -> str | None:
        return self.sprt.decision

    @property
    def outcome(self) -> str:
        return OUTCOMES[self.decision]

    @property
    def uncounted_games(self) -> int:
        return self.rows[0].games - self.score.games

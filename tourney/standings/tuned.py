"""The result of a tuning: the values, and their match against the starting ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tourney.ranking.goal import State
from tourney.ranking.match_score import MatchScore
from tourney.standings.judged import Judged
from tourney.standings.table import Table

if TYPE_CHECKING:  # `rate` starts faster without them
    from tourney.log.records import LoggedWarning
    from tourney.log.session import LoggedTuning, Session

TuningOutcome = Literal["better", "worse", "unclear", "unchanged", "unchecked"]


@dataclass(frozen=True)
class ClosingMatch:
    """It has a log of its own."""

    score: MatchScore  # of the tuned values
    standings: Judged
    rounds: int  # that were played, with the blank ones that `score` leaves out
    leader: int | None  # as `MatchScore.leader`, if it holds for that side's credits too


@dataclass(frozen=True)
class Tuned(Table):
    """The table is of the plus side and the minus side, without the closing match."""

    folder: Path
    session: Session
    tuning: LoggedTuning
    rounds: int  # that are complete
    values: dict[str, float]  # by option, rounded as the engine takes them
    path: Sequence[tuple[int, Mapping[str, float]]]  # by the number of rounds
    logged_warnings: Sequence[LoggedWarning]
    match_folder: Path
    match: ClosingMatch | None = None
    state: State = State.BUDGET  # or running, or interrupted; `complete` says how far it came

    @property
    def title(self) -> str:
        return self.session.title

    @property
    def rates(self) -> list[float]:
        """The distinct ones of its options."""
        return sorted({option.rate or self.tuning.rate for option in self.tuning.options.values()})

    @property
    def rounds_left(self) -> int:
        return max(0, self.tuning.rounds - self.rounds)

    @property
    def unchanged(self) -> bool:
        return all(self.values[name] == each.start for name, each in self.tuning.options.items())

    @property
    def needs_match(self) -> bool:
        played = self.match.rounds if self.match else 0
        return not self.unchanged and played < self.tuning.match_rounds

    @property
    def complete(self) -> bool:
        return not self.rounds_left and not self.needs_match

    @property
    def outcome(self) -> TuningOutcome:
        """Only a match that was played to its end counts: one that stops when ahead is biased."""
        if self.complete and self.unchanged:
            return "unchanged"
        if not (self.match and self.complete and self.tuning.match_rounds):
            return "unchecked"
        if self.match.leader is None:
            return "unclear"
        return "better" if self.match.leader == 0 else "worse"

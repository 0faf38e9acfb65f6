"""What a ranking, a test and a bisection share: the facts of a log."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tourney.events import StopWarning
from tourney.ranking.goal import State
from tourney.standings.flaws import Flaws, Unreliable
from tourney.standings.listed import Listed
from tourney.standings.table import Row, Table

if TYPE_CHECKING:  # `rate` starts faster without them
    from tourney.log.game_records import LoggedGame
    from tourney.log.records import LoggedWarning, Void
    from tourney.log.searches import EngineSearches
    from tourney.log.session import Session
    from tourney.log.state import SessionTotals, WorkerTotals
    from tourney.standings.voided import VoidedRounds

_SOME_SLOTS = 8
# A lead is measured in standard deviations between equal engines. Certifying one takes 3 to 5.
_LEAST_PART = 0.6  # of the lead, that forfeits must have given
_CLEAR_LEAD = 5.0  # without the forfeits, that would be certified anyway


class DecidedPair(NamedTuple):
    upper: Row
    lower: Row
    forfeits: int  # by the lower engine against the upper
    losses: int  # of the lower engine against the upper, with those


@dataclass(frozen=True, kw_only=True)
class Logged(Table):
    """What a log says of its games and its runs, whatever was asked of them."""

    state: State
    session: Session
    lines_used: int  # by one pairing, or by all together where they were dealt
    schedule_is_complete: bool
    flaws: Flaws
    absent: Mapping[str, str]  # listed engines that cannot play, and why
    voids: tuple[Void, ...]
    voided: tuple[VoidedRounds, ...]
    sessions: tuple[SessionTotals, ...]
    workers: Mapping[str, WorkerTotals]
    searches: Mapping[str, EngineSearches]  # by engine
    recent_forfeits: tuple[LoggedGame, ...]
    game_seconds: float | None  # the mean
    logged_warnings: tuple[LoggedWarning, ...]
    history_games: int = 0  # which only the estimates use
    whole_list: Listed | None = None  # the history's players with the field, if there is one
    unreliable: Unreliable | None = None  # in that state
    reached: State | None = None  # by a run that has met its goal, and goes on
    games_needed: int | None = None  # an estimate of those still to play
    folder: Path | None = None  # of the log

    def claims_lead(self, upper: Row, lower: Row) -> bool:
        """Whether the verdict puts the one above the other."""
        raise NotImplementedError

    @property
    def title(self) -> str:
        return self.session.title

    @property
    def all_names(self) -> list[str]:
        """The engines in the table, then those that have left."""
        left = (name for session in self.sessions for name in session.left)
        return list(dict.fromkeys([*self.names, *left]))

    @property
    def state_so_far(self) -> State:
        return self.reached or self.state

    @property
    def is_waiting(self) -> bool:
        """For new engines, with its goal met."""
        return bool(self.reached) and not self.session.keep_going

    @property
    def last_change(self) -> float:
        """The time of the latest session, game or void."""
        latest = self.sessions[-1]
        return max(latest.time, latest.last_game_time, *(void.time for void in self.voids))

    @property
    def stopped_by_fault(self) -> bool:
        return any(warning.kind == StopWarning.kind for warning in self.logged_warnings)

    @property
    def book_ran_out(self) -> bool:
        session = self.session
        if not session.book_size or session.conditions.repeat:
            return False
        return self.lines_used > session.book_size

    @property
    def timed(self) -> bool:
        """Whether any engine plays under a clock."""
        return any(engine.time_control != "-" for engine in self.session.engines.values())

    @property
    def voided_rounds(self) -> int:
        return sum(void.round_count for void in self.voids)

    @property
    def games_an_hour(self) -> float | None:
        """In the latest session that played enough games to say."""
        for session in reversed(self.sessions):
            seconds = session.last_game_time - session.time
            if session.games >= 2 * (session.concurrency or _SOME_SLOTS) and seconds > 0:
                return 3600 * session.games / seconds
        slots = self.session.concurrency
        return 3600 * slots / self.game_seconds if slots and self.game_seconds else None

    def searches_of(self, row: Row) -> EngineSearches:
        return self.searches.get(row.name) or super().searches_of(row)

    def decided_by_forfeits(self) -> list[DecidedPair]:
        """Where forfeits count, the claims that would be in doubt without them."""
        if self.session.ranking.forfeits != "count":
            return []
        rows = {row.name: row for row in self.rows}
        forfeits: Counter[tuple[str, str]] = Counter()
        for kind, number in self.forfeits.items():
            forfeits[kind.offender, kind.opponent] += number
        decided = []
        for (offender, opponent), number in forfeits.most_common():
            upper, lower = rows[opponent], rows[offender]
            wins, _, losses = self.results(upper.index, lower.index)
            gain, deviation = number - forfeits[opponent, offender], math.sqrt(wins + losses)
            is_clear = wins - losses - gain >= _CLEAR_LEAD * deviation
            if gain >= _LEAST_PART * deviation and not is_clear and self.claims_lead(upper, lower):
                decided.append(DecidedPair(upper, lower, number, max(wins, number)))
        return decided

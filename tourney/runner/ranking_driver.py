"""Feeds the sorter the games that have been recorded, and says what it wants played."""

import math
from collections import Counter
from collections.abc import Sequence

from tourney.log.journal import Record
from tourney.log.streams import pairing_of
from tourney.ranking.driver import SorterDriver
from tourney.ranking.goal import Pair
from tourney.runner.assignment import Plan
from tourney.runner.job_source import Activity
from tourney.runner.progress import Pace
from tourney.runner.recorder import Recorder
from tourney.standings.builder import StandingsBuilder


class RankingDriver:
    """For the log's latest session."""

    def __init__(self, recorder: Recorder, pace: Pace) -> None:
        self._log, self._pace = recorder.log, pace
        self.builder = builder = StandingsBuilder(self._log)
        self.read: dict[Pair, int] | None = None  # once the sorter has finished
        max_games = builder.session.ranking.max_games
        self._max_games = math.inf if max_games is None else max_games
        head_start = builder.head_start()
        self._unread_games = self._log.head_start_games - 2 * sum(head_start.values())
        self._sorter = SorterDriver(
            builder.method,
            len(builder.names),
            builder.goal,
            builder.streams,
            names=builder.names,
            seed=builder.session.conditions["seed"],
            head_start=head_start,
            games_left=self._games_left if pace.deadline or max_games is not None else None,
        )
        open_ended = not (builder.method.rounds or builder.method.sprt)
        if (
            head_start
            and open_ended
            and StandingsBuilder(self._log, head_start).certificate().summary().met
        ):
            self.read = head_start

    def advance(self, records: Sequence[Record], activity: Activity) -> list[Plan]:
        """Returns what is wanted now, which is nothing once the sorter has finished."""
        games = (record for record in records if record["type"] == "game")
        self.builder.refresh({pairing_of(game["first"], game["second"]) for game in games})
        if self.read is not None:
            return []
        if requests := self._sorter.advance():
            return [Plan(self.builder.names, requests)]
        # A short fixed schedule reads less than the log already held.
        self.read = Counter(self._sorter.read) | Counter(self.builder.head_start())
        return []

    def _games_left(self, used: int) -> float:
        unread = self._log.totals.games - self._unread_games - used
        return min(self._max_games - self._unread_games - used, unread + self._pace.games_left())

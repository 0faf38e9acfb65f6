"""Feeds the sorter the games that have been recorded, and says what it wants played."""

import math
from collections import Counter
from collections.abc import Sequence

from tourney.log.decoder import Record
from tourney.log.game_records import LoggedGame
from tourney.log.records import LoggedBatch
from tourney.log.streams import pairing_of
from tourney.ranking.assumptions import start_sorter
from tourney.ranking.goal import Pair
from tourney.ranking.obstacles import LEAST_FAULTS
from tourney.ranking.sorters.streams import RoundRequest
from tourney.runner.assignment import Plan
from tourney.runner.job_source import Activity
from tourney.runner.progress import Pace
from tourney.runner.recorder import Recorder
from tourney.standings.builder import StandingsBuilder

_LOOK_GROWTH = 10
"""Between looks at whether the goal is out of reach, flaws grow by one part in this many."""


class RankingDriver:
    """For the log's latest session."""

    def __init__(self, recorder: Recorder, pace: Pace) -> None:
        self._recorder, self._log, self._pace = recorder, recorder.log, pace
        self.builder = builder = StandingsBuilder(self._log)
        self.read: dict[Pair, int] | None = None  # once the sorter has finished
        max_games = builder.session.ranking.max_games
        self._max_games = math.inf if max_games is None else max_games
        played = builder.played()
        self._head_start = Counter(played.head_start)
        self._unread_games = self._log.head_start_games - 2 * self._head_start.total()
        self._sorter = start_sorter(builder.question, played, self._rounds_left)
        self._logged_batches = len(self._sorter.batches)
        self._unusual_before = self._log.unusual_rounds
        self._unusual_at_next_look = LEAST_FAULTS // 2

    def advance(self, records: Sequence[Record], activity: Activity) -> list[Plan]:
        """Returns what is wanted now, which is nothing once the sorter has finished."""
        self._refresh(records)
        if self.read is not None:
            return []
        if requests := self._requests(activity):
            if self._is_out_of_reach(activity.slots):
                self.read = self.builder.rounds()
                return []
            return [Plan(self.builder.names, requests)]
        # A short fixed schedule reads less than the log already held.
        self.read = Counter(self._sorter.read) | self._head_start
        return []

    def _is_out_of_reach(self, slots: int) -> bool:
        """A fixed schedule is played out, and a run that follows its config may get a new field."""
        if self.builder.question.method.rounds or self.builder.session.follow:
            return False
        unusual = self._log.unusual_rounds - self._unusual_before
        # One mishap can spoil a round in every slot, and says nothing about the rounds to come.
        if unusual < max(self._unusual_at_next_look, 2 * slots):
            return False
        self._unusual_at_next_look = unusual + 1 + unusual // _LOOK_GROWTH
        return bool(self.builder.conclusion().obstacles)

    def _refresh(self, records: Sequence[Record]) -> None:
        games = (record for record in records if isinstance(record, LoggedGame))
        self.builder.refresh({pairing_of(game.first, game.second) for game in games})

    def _requests(self, activity: Activity) -> list[RoundRequest]:
        """A batch that they need is on the disk when this returns."""
        names, away = self.builder.names, activity.unavailable
        unavailable = {i for i, name in enumerate(names) if name in away} if away else ()
        while True:
            requests = self._sorter.advance(max(1, activity.slots), unavailable)
            if not (new := self._sorter.batches[self._logged_batches :]):
                return requests
            for batch in new:
                self._recorder.write(LoggedBatch.of(batch, self.builder.all_names))
            self._logged_batches += len(new)
            self._refresh(self._recorder.flush())

    def _rounds_left(self, read: int) -> float:
        used = self._unread_games + 2 * read
        unread = self._log.totals.games - used
        return min(self._max_games - used, unread + self._pace.games_left()) / 2

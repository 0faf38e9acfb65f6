"""Feeds the sorter the games that have been recorded, and says what it wants played."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace

from tourney.log.journal import Record
from tourney.log.records import LoggedBatch
from tourney.log.streams import pairing_of
from tourney.ranking.driver import RoundRequest, SorterDriver
from tourney.ranking.goal import Pair
from tourney.ranking.methods import Method
from tourney.ranking.reach import LEAST_FAULTS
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
            anchor=builder.anchor,
            batches=tuple(builder.batches()),
            begun=builder.begun(),
        )
        self._logged_batches = len(self._sorter.batches)
        self._subfield: _SubfieldSorter | None = None
        self._unusual_before = self._log.unusual_rounds
        self._unusual_at_next_look = LEAST_FAULTS // 2
        # A sorter from a paper would otherwise play its own comparisons to the end.
        if builder.method.sorter.paper and head_start:
            certificate = StandingsBuilder(self._log, head_start).certificate()
            self.read = head_start if certificate.summary().met else None

    def advance(self, records: Sequence[Record], activity: Activity) -> list[Plan]:
        """Returns what is wanted now, which is nothing once the sorter has finished."""
        self._refresh(records)
        if self.read is not None:
            return []
        if requests := self._requests(activity):
            if self._is_out_of_reach(activity.slots):
                self.read = self.builder.rounds()
                return []
            return [Plan(self.builder.names, requests), *self._plans_without(activity.unavailable)]
        # A short fixed schedule reads less than the log already held.
        self.read = Counter(self._sorter.read) | Counter(self.builder.head_start())
        return []

    def _is_out_of_reach(self, slots: int) -> bool:
        """A fixed schedule is played out, and a run that follows its config may get a new field."""
        if self.builder.method.rounds or self.builder.session.follow:
            return False
        unusual = self._log.unusual_rounds - self._unusual_before
        # One mishap can spoil a round in every slot, and says nothing about the rounds to come.
        if unusual < max(self._unusual_at_next_look, 2 * slots):
            return False
        self._unusual_at_next_look = unusual + 1 + unusual // _LOOK_GROWTH
        return bool(self.builder.obstacles())

    def _refresh(self, records: Sequence[Record]) -> None:
        games = (record for record in records if record["type"] == "game")
        self.builder.refresh({pairing_of(game["first"], game["second"]) for game in games})

    def _requests(self, activity: Activity) -> list[RoundRequest]:
        """A batch that they need is on the disk when this returns."""
        names, away = self.builder.names, activity.unavailable
        unavailable = {i for i, name in enumerate(names) if name in away} if away else ()
        while True:
            requests = self._sorter.advance(max(1, activity.slots), unavailable)
            if not (new := self._sorter.batches[self._logged_batches :]):
                return requests
            for batch in new:
                self._recorder.write(LoggedBatch.of(batch, self.builder.all_names).as_record())
            self._logged_batches += len(new)
            self._refresh(self._recorder.flush())

    def _plans_without(self, unavailable: Set[str]) -> list[Plan]:
        """Most sorters wait for all their pairs, so another one ranks the engines that work."""
        builder = self.builder
        waits = not (builder.goal.assume == "elo" or builder.method.rounds or builder.method.sprt)
        working = (
            [n for n in builder.names if n not in unavailable] if waits and unavailable else []
        )
        if len(working) < 2:
            self._subfield = None
            return []
        if not (self._subfield and self._subfield.names == working):
            self._subfield = _SubfieldSorter(builder, working)
        return [Plan(working, self._subfield.sorter.advance())]

    def _games_left(self, used: int) -> float:
        unread = self._log.totals.games - self._unread_games - used
        return min(self._max_games - self._unread_games - used, unread + self._pace.games_left())


class _SubfieldSorter:
    """Only chooses games. What they prove is for the certificate of the whole field to say."""

    def __init__(self, builder: StandingsBuilder, names: list[str]) -> None:
        self.names = names
        kept = set(names)
        streams = _Renumbered(
            builder.streams, [i for i, n in enumerate(builder.names) if n in kept]
        )
        top = builder.goal.top
        self.sorter = SorterDriver(
            Method("frontier"),
            len(names),
            replace(builder.goal, top=top and min(top, len(names))),
            streams,
            names=names,
            seed=builder.session.conditions["seed"],
            head_start={pair: len(stream) for pair, stream in streams.items()},
        )


class _Renumbered(Mapping[Pair, bytearray]):
    """The streams among some items, which are numbered from 0 in the same order."""

    def __init__(self, streams: Mapping[Pair, bytearray], items: Sequence[int]) -> None:
        self._streams, self._items = streams, items

    def __getitem__(self, pair: Pair) -> bytearray:
        return self._streams[self._items[pair[0]], self._items[pair[1]]]

    def __iter__(self) -> Iterator[Pair]:
        number = {item: n for n, item in enumerate(self._items)}
        return ((number[i], number[j]) for i, j in self._streams if i in number and j in number)

    def __len__(self) -> int:
        return sum(1 for _ in self)

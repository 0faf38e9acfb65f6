"""The paperwork of a run: syncing the journal, asking the sorter, and drawing up progress.

It is all too slow for the event loop, so during play one thread does it, a call at a time.
"""

import math
import time
from collections import Counter
from collections.abc import Sequence

from tourney.log.journal import JournalWriter, Record
from tourney.log.state import LogState, pairing_of
from tourney.log.totals import Pairing
from tourney.ranking.driver import RoundRequest, SorterDriver
from tourney.ranking.forecast.games import forecast
from tourney.ranking.goal import Pair
from tourney.runner.progress import PlayingPair, Progress
from tourney.standings.builder import StandingsBuilder, conclude, end_of
from tourney.standings.table import Standings, State

_GAMES_FOR_A_RATE = 8
_ROUNDS_FOR_A_FORECAST = 5  # an engine
_FORECAST_SHARE = 0.01  # of the run's time


class RankingDriver:
    def __init__(self, log: LogState, writer: JournalWriter, deadline: float | None) -> None:
        """`deadline` is by the wall clock."""
        self.log, self.writer, self.deadline = log, writer, deadline
        self.builder = builder = StandingsBuilder(log)
        ranking = builder.session.ranking
        self.max_games = math.inf if ranking.max_games is None else ranking.max_games
        self._began, self._games_before = time.monotonic(), log.totals.games
        self._forecast: float | None = None  # of the log's games at the goal
        self._next_forecast = 0.0
        head_start = builder.head_start()
        self._unread_games = log.head_start_games - 2 * sum(head_start.values())
        self._sorter_driver = SorterDriver(
            builder.method,
            len(builder.names),
            builder.goal,
            builder.streams,
            names=builder.names,
            seed=builder.session.conditions["seed"],
            head_start=head_start,
            games_left=self._games_left if deadline or ranking.max_games is not None else None,
        )
        self._read: dict[Pair, int] | None = None  # once the sorter has finished
        open_ended = not (builder.method.rounds or builder.method.sprt)
        if (
            head_start
            and open_ended
            and StandingsBuilder(log, head_start).certificate().summary().met
        ):
            self._read = head_start

    def file(self, entries: Sequence[Record]) -> list[RoundRequest]:
        """Takes in records that have been written, and says what is wanted: nothing when done."""
        self._enter(entries)
        if self._read is not None:
            return []
        requests = self._sorter_driver.advance()
        if not requests:
            # A short fixed schedule reads less than the log already held.
            self._read = Counter(self._sorter_driver.read) | Counter(self.builder.head_start())
        return requests

    def close(self, entries: Sequence[Record], interrupted: bool) -> Standings:
        self._enter(entries)
        standings = conclude(self.log, self._read, interrupted and self._read is None)
        self.writer.append(end_of(standings, self._read).as_record())
        self.writer.sync()
        return standings

    def progress(self, playing: Counter[Pairing], slots: int) -> Progress:
        standings = self.builder.standings(State.RUNNING)
        rows = {row.name: (place, row) for place, row in enumerate(standings.rows)}
        certificate = self.builder.certificate()
        pairs = []
        for names, count in playing.items():
            (place, upper), (_, lower) = sorted((rows[name] for name in names), key=lambda r: r[0])
            closeness = certificate.progress(upper.index, lower.index)
            pairs.append((place, PlayingPair(upper.name, lower.name, count, closeness)))
        rate = self._rate()
        return Progress(
            standings,
            tuple(pair for _, pair in sorted(pairs, key=lambda item: item[0])),
            slots,
            time.monotonic() - self._began,
            rate and 3600 * rate,
            rate and self._seconds_left(rate),
        )

    def _enter(self, entries: Sequence[Record]) -> None:
        if entries:
            self.writer.sync()
            for entry in entries:
                self.log.add(entry)
            games = (entry for entry in entries if entry["type"] == "game")
            self.builder.refresh({pairing_of(game["first"], game["second"]) for game in games})

    def _rate(self) -> float | None:
        """Games a second in this run."""
        games = self.log.totals.games - self._games_before
        return games / (time.monotonic() - self._began) if games >= _GAMES_FOR_A_RATE else None

    def _games_left(self, used: int) -> float:
        left = self.max_games - self._unread_games - used
        if self.deadline and (rate := self._rate()):
            unread = self.log.totals.games - self._unread_games - used
            left = min(left, unread + rate * max(0.0, self.deadline - time.time()))
        return left

    def _seconds_left(self, rate: float) -> float | None:
        builder, games = self.builder, self.log.totals.games
        if (began := time.monotonic()) >= self._next_forecast:
            self._forecast = None if builder.method.sprt else games + self._games_to_go()
            self._next_forecast = began + (time.monotonic() - began) / _FORECAST_SHARE
        target = min(self.max_games, math.inf if self._forecast is None else self._forecast)
        seconds = max(0.0, target - games) / rate
        if self.deadline:
            seconds = min(seconds, max(0.0, self.deadline - time.time()))
        return seconds if math.isfinite(seconds) else None

    def _games_to_go(self) -> float:
        """Exact for a fixed schedule; otherwise what frontier would be likely to need."""
        builder, k = self.builder, len(self.builder.names)
        played = {pair: len(stream) for pair, stream in builder.streams.items()}
        if (scheduled := builder.session.settings.scheduled(k, played)) is not None:
            return scheduled
        if sum(played.values()) < _ROUNDS_FOR_A_FORECAST * k:
            return math.inf
        return forecast(builder.certificate()).games

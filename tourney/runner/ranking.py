"""The tournament of a ranking or a test: a sorter reads the games, and says what it wants next."""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Protocol

from tourney.errors import RunError, TourneyError
from tourney.events import Notice
from tourney.log.decoder import Record
from tourney.log.game_records import LoggedGame
from tourney.log.records import (
    Absent,
    LoggedChoice,
    LoggedWithdrawal,
    logged_choices,
)
from tourney.log.state import LogState
from tourney.log.streams import pairing_of
from tourney.log.totals import Pairing
from tourney.ranking.assumptions import start_sorter
from tourney.ranking.drivers.protocol import RoundsLeft
from tourney.ranking.goal import Pair
from tourney.ranking.narrowing import next_margin
from tourney.ranking.obstacles import LEAST_FAULTS
from tourney.ranking.played import Played
from tourney.ranking.settings import Question
from tourney.ranking.sorters.planner import Together
from tourney.ranking.together import SpareRounds
from tourney.runner.assignment import Agenda, RankingAssigner
from tourney.runner.field import Field
from tourney.runner.progress import Activity, Pace, Progress, ProgressEstimator
from tourney.runner.recorder import Recorder
from tourney.runner.setup import Setup
from tourney.runner.tournament import RunResult, Tournament
from tourney.standings.builder import StandingsBuilder
from tourney.standings.conclusion import conclude, end_of

_LOOK_GROWTH = 10
"""Between looks at whether the goal is out of reach, flaws grow by one part in this many."""


@dataclass(frozen=True)
class NewChoices:
    """They must be on the disk before the sorter is asked again."""

    records: tuple[LoggedChoice, ...]


@dataclass(frozen=True)
class Finished:
    read: Mapping[Pair, int]  # the rounds that the sorter read


class SessionSorter:
    """The sorter of the log's latest session. It runs in a thread, and changes only itself."""

    def __init__(self, log: LogState, pace: Pace) -> None:
        self._log, self._pace = log, pace
        self.builder = builder = StandingsBuilder(log)
        max_games = builder.session.ranking.max_games
        self._max_games = math.inf if max_games is None else max_games
        played = builder.played()
        self._head_start = Counter(played.head_start)
        self._unread_games = log.head_start_games - 2 * self._head_start.total()
        self._start(builder.question, played, self._rounds_left)
        self._unusual_before = log.unusual_rounds
        self._unusual_at_next_look = LEAST_FAULTS // 2
        self._finished: Finished | None = None
        self._answered_for: tuple[int, Set[str]] | None = None  # slots, and unavailable engines

    def has_news(self, records: Sequence[Record], activity: Activity) -> bool:
        """Whether `ask` could give another answer. It reads only whole rounds, in their order."""
        return self._answered_for != (activity.slots, activity.unavailable) or any(
            game.round < len(self._log.streams[pairing_of(game.first, game.second)].results)
            for game in records
            if isinstance(game, LoggedGame)
        )

    @property
    def has_narrowed(self) -> bool:
        return self._goal != self.builder.question.goal

    def narrow(self, begun: Mapping[Pairing, int]) -> bool:
        """Once it has finished, takes up a narrower margin if it can. So many rounds were begun.

        The new sorter is told no budget, or it would give up the margin for the most pairs.
        """
        builder = self.builder
        margin = next_margin(self._goal, self._driver.certificate.summary())
        if margin is None or self._driver.order is None:
            return False
        played = builder.played()
        in_run = {builder.pair(names): rounds for names, rounds in begun.items()}
        seen = Counter({pair: rounds for pair, rounds in in_run.items() if pair})
        seen |= Counter(played.seen) | Counter(played.begun)
        played = replace(played, head_start=builder.rounds(), seen=seen)
        question = replace(builder.question, goal=replace(self._goal, margin=margin))
        self._head_start, self._finished = Counter(played.head_start), None
        self._start(question, played, lambda _: math.inf)
        return True

    def _start(self, question: Question, played: Played, rounds_left: RoundsLeft) -> None:
        self._goal, self._spare = question.goal, SpareRounds(question)
        self._driver = start_sorter(question, played, rounds_left)
        self._logged_choices = len(self._driver.choices)

    def ask(self, records: Sequence[Record], activity: Activity) -> Agenda | NewChoices | Finished:
        """`records` are those that the log has gained since the last call."""
        builder, driver = self.builder, self._driver
        games = (record for record in records if isinstance(record, LoggedGame))
        builder.refresh({pairing_of(game.first, game.second) for game in games})
        self._answered_for = activity.slots, activity.unavailable
        if self._finished:
            return self._finished
        away = activity.unavailable
        unavailable = {i for i, name in enumerate(builder.names) if name in away} if away else ()
        together = self._together(activity.together)
        requests = driver.advance(max(1, activity.slots), unavailable, together)
        choices = driver.choices[self._logged_choices :]
        self._logged_choices += len(choices)
        if choices:
            return NewChoices(tuple(logged_choices(choices, builder.all_names)))
        if not requests:  # a short fixed schedule reads less than the log already held
            self._finished = Finished(Counter(driver.read) | self._head_start)
        elif self._is_out_of_reach(activity.slots):
            self._finished = Finished(builder.rounds())
        # A batch's rounds are all read, so a slot may stay for as many as it has.
        is_batched = driver.certificate.goal.pools
        stay = together.wanted if is_batched else together.ahead(len(builder.names))
        return self._finished or Agenda(builder.names, tuple(requests), self._pools(), stay)

    def _together(self, wanted: int) -> Together:
        """A fixed schedule plays the same rounds in any order."""
        if wanted == 1 or self.builder.question.method.rounds:
            return Together(wanted)
        return Together(wanted, self._spare.of(self._driver.certificate))

    def _pools(self) -> bool:
        return self._driver.certificate.goal.pools and not self.builder.question.shares_openings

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

    def _rounds_left(self, read: int) -> float:
        used = self._unread_games + 2 * read
        unread = self._log.totals.games - used
        return min(self._max_games - used, unread + self._pace.games_left()) / 2


class FieldWatcher(Protocol):
    """What makes engines join and leave a run."""

    def changes(self, run: "RankingTournament") -> AsyncIterator[Field]:
        """It is resumed when the new field is playing."""

    def last_look(self, run: "RankingTournament") -> None:
        """Logs what has changed too late to join or leave."""


@dataclass(frozen=True)
class _Change:
    field: Field
    made: asyncio.Event


class RankingTournament(Tournament):
    assigner: RankingAssigner

    def __init__(self, setup: Setup, recorder: Recorder, watcher: FieldWatcher | None = None):
        super().__init__(setup, recorder)
        self._watcher = watcher
        self._change: _Change | None = None
        self._absent: Mapping[str, str] = {}
        self._read: Mapping[Pair, int] | None = None  # once the sorter has finished

    @property
    def finished(self) -> bool:
        return not (self.assigner.wants_games or self._change or self.setup.options.follow)

    def set_absent(self, engines: Mapping[str, str]) -> None:
        """By name, why each listed engine does not play. While any does not, no goal is met."""
        if engines != self._absent:
            self._absent = engines
            self.recorder.write(Absent(engines=dict(engines)))

    async def begin(self) -> None:
        budget = self.setup.config.max_games
        self._write_session()
        self.set_absent(self.field.absent)
        self._write_setup_warnings()
        await self._start_sorter()
        max_games = math.inf if budget is None else budget
        self.assigner = RankingAssigner(self.log, self._openings(), max_games)
        if self.setup.options.keep_going and budget is None and not self.setup.deadline:
            text = "there is no budget, so the run goes on until you stop it with Ctrl-C"
            self.emit(Notice(f"{text}, or the exact order is proved"))
        await self._ask_sorter(Activity(slots=self.slots or 1))
        if self.assigner.wants_games:
            self._say_if_spent()

    async def watch(self) -> None:
        if not self._watcher:
            return
        async for field in self._watcher.changes(self):
            self.assigner.engines &= set(field.names)
            self._change = _Change(field, asyncio.Event())
            await self._change.made.wait()

    async def advance(self, activity: Activity) -> None:
        """Engines that leave finish their games before the field changes."""
        change, staying = self._change, self.assigner.engines
        if not change or any({job.first, job.second} - staying for job in activity.playing):
            await self._ask_sorter(activity)
            return
        # A session needs two engines. With fewer, nothing is played until the next change.
        if len(change.field.engines) >= 2:
            await self._change_field(change.field)
        await self._ask_sorter(activity)
        self._change = None
        change.made.set()

    def progress(self, activity: Activity) -> Progress:
        waiting = self.setup.options.follow and not self.assigner.wants_games
        return self._estimator.progress(activity, waiting)

    async def conclude(self, interrupted: bool, fault: TourneyError | None) -> RunResult:
        read = self._read
        try:
            if self._watcher:
                self._watcher.last_look(self)
        except RunError as error:
            fault = fault or error
        fault = await self._flush(fault)
        standings = conclude(self.log, read, read is None and bool(interrupted or fault))
        standings = replace(standings, folder=self.setup.config.log)
        return await self._close(standings, end_of(standings, read), fault)

    async def _change_field(self, field: Field) -> None:
        self.assigner.agenda, self._read = Agenda(), None
        await self.recorder.flush()
        self._take_field(field)
        self._write_session(same_run=True)
        await self._start_sorter()
        self.assigner.resume()

    async def _start_sorter(self) -> None:
        await self.recorder.flush()
        self._sorter = await asyncio.to_thread(SessionSorter, self.log, self.pace)
        self._estimator = ProgressEstimator(self._sorter.builder, self.pace)

    async def _narrow(self) -> bool:
        is_first_step = not self._sorter.has_narrowed
        narrows = await asyncio.to_thread(self._sorter.narrow, self.assigner.begun())
        if narrows and is_first_step and not self._absent:
            self.emit(Notice("the goal is met; going on to narrow the margin"))
        return narrows

    async def _ask_sorter(self, activity: Activity) -> None:
        """It hears only of synced games, and no round begins before its records are synced."""
        records = await self.recorder.flush()
        if not self._sorter.has_news(records, activity):
            return
        while True:
            answer = await asyncio.to_thread(self._sorter.ask, records, activity)
            match answer:
                case NewChoices():
                    for record in answer.records:
                        self.recorder.write(record)
                    if LoggedWithdrawal() in answer.records:  # as a resumed run would
                        await self._start_sorter()
                case Agenda():
                    deal = self.assigner.dealer.deal(answer.to_deal())
                    if not deal:
                        self.assigner.agenda = answer
                        return
                    self.recorder.write(deal)
                case Finished():
                    if not (self.setup.options.keep_going and await self._narrow()):
                        self.assigner.agenda, self._read = Agenda(), answer.read
                        return
            records = await self.recorder.flush()

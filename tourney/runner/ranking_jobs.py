"""The job source of a ranking: the sorter's requests, turned into games for the slots."""

import asyncio
import math
from collections.abc import Mapping, Sequence, Set

from tourney.log.decoder import Record
from tourney.play.job import Job
from tourney.ranking.goal import Pair
from tourney.runner.assignment import GameAssigner, Plan
from tourney.runner.executor import Executor, Slot
from tourney.runner.field import Field
from tourney.runner.job_source import Activity
from tourney.runner.open_run import OpenRun
from tourney.runner.progress import Pace, ProgressEstimator
from tourney.runner.ranking_driver import RankingDriver

_POLL = 0.05


class RankingJobs:
    def __init__(self, run: OpenRun, waits: bool) -> None:
        """Begins the run's session. With `waits`, it is not finished when the goal is met."""
        self._run, self._waits = run, waits
        self._pace = Pace(run.log, run.deadline)
        self._change: Field | None = None
        self._leavers_are_held = False
        self._begin_session()
        self._assigner = GameAssigner(run.log, run.openings(), self._max_games())
        self._assigner.plans = self._driver.advance([], Activity(slots=run.slots or 1))

    @property
    def read(self) -> Mapping[Pair, int] | None:
        """The rounds that the sorter read, once it has finished."""
        return self._driver.read

    @property
    def wants_games(self) -> bool:
        return bool(self._assigner.plans) and len(self.engines) >= 2

    @property
    def engines(self) -> Set[str]:
        return self._assigner.field

    @property
    def finished(self) -> bool:
        return not (self._change or self.wants_games or self._waits)  # a change empties the plans

    @property
    def spent(self) -> bool:
        return self._assigner.spent

    def take(self, slot: Slot, slots: int, avoid: Set[str]) -> Job | None:
        return self._assigner.take(slot, slots, avoid)

    def give_back(self, slot: Slot, job: Job | None) -> None:
        self._assigner.give_back(slot, job)

    def waiting_slots(self) -> Set[Slot]:
        return self._assigner.waiting_slots()

    def advance(self, records: Sequence[Record], activity: Activity) -> None:
        plans = self._driver.advance(records, activity)
        if self._change and self._leavers_have_finished(activity):
            # A session needs two engines. With fewer, nothing is played until the next change.
            if len(self._change.engines) >= 2:
                plans = self._apply(self._change, activity)
            self._change = None
        self._assigner.plans = plans
        options = self._run.options
        if activity.show and options.show and options.wants_progress(self._pace.elapsed()):
            waiting = self._waits and not self.wants_games
            options.show(self._estimator.progress(activity, waiting))

    async def change_field(self, change: Field, executor: Executor) -> None:
        """Returns when the new field is playing. Engines that leave finish their games first."""
        executor.set_engines(change.known)
        self._assigner.field = self._assigner.field & set(change.names)
        self._leavers_are_held, self._change = False, change
        while self._change:
            await asyncio.sleep(_POLL)

    def _leavers_have_finished(self, activity: Activity) -> bool:
        """The first activity after a change may be older than the change, so it is not trusted."""
        held, self._leavers_are_held = self._leavers_are_held, True
        field = self._assigner.field
        return held and all(job.first in field and job.second in field for job in activity.playing)

    def _apply(self, change: Field, activity: Activity) -> list[Plan]:
        self._run.set_field(change)
        self._assigner.plans = ()
        self._begin_session()
        self._assigner.field = frozenset(self._driver.builder.names)
        self._assigner.resume()
        self._assigner.max_games = self._max_games()
        self._assigner.plans = plans = self._driver.advance([], activity)
        return plans

    def _begin_session(self) -> None:
        self._run.write_session(self._run.new_session())
        self._run.recorder.flush()
        self._driver = RankingDriver(self._run.recorder, self._pace)
        self._estimator = ProgressEstimator(self._driver.builder, self._pace)

    def _max_games(self) -> float:
        budget = self._run.config.max_games
        return math.inf if budget is None else budget

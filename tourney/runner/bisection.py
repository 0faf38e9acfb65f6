"""The tournament of a bisection. A commit is built and admitted when a plan first has it."""

import asyncio
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from tourney.admission.admit import Purpose, admit
from tourney.admission.ready import ReadyEngine, Refusal
from tourney.engines.spec import EngineSpec
from tourney.errors import InputError, TourneyError
from tourney.events import Notice, SetupWarning
from tourney.log.bisection import LoggedCommits, SteppedOver
from tourney.log.session import LoggedBisection
from tourney.ranking.bisection.plan import batch_size
from tourney.ranking.bisection.search import OutOfReach
from tourney.ranking.goal import Pair, State
from tourney.ranking.sorters.streams import RoundRequest
from tourney.runner import preflight
from tourney.runner.assignment import Agenda, RankingAssigner
from tourney.runner.field import refusal_of
from tourney.runner.progress import Activity, PlayingPair, Progress
from tourney.runner.recorder import Recorder
from tourney.runner.setup import Setup
from tourney.runner.tournament import RunResult, Tournament
from tourney.standings.bisection import BisectionBuilder, end_of_bisection
from tourney.text.commands import command_line


class BisectionTournament(Tournament):
    assigner: RankingAssigner

    def __init__(
        self,
        setup: Setup,
        recorder: Recorder,
        asked: LoggedBisection,
        commits: LoggedCommits,
        specs: Mapping[str, EngineSpec],
    ) -> None:
        """`specs` has every commit, by name. The setup's field is GOOD and BAD."""
        super().__init__(setup, recorder)
        self._asked, self._commits, self._specs = asked, commits, specs
        self._is_over = self._is_out_of_reach = False
        self._planned_for: object = None
        self._usual_slots = self.slots or 1
        self._next_plan = 0  # in rounds
        self._wanted: list[str] = []
        self._tried = set(setup.field.names)
        self._wants_builds = asyncio.Event()

    @property
    def finished(self) -> bool:
        return self._is_over

    async def begin(self) -> None:
        log, config = self.log, self.setup.config
        if not log.bisection or log.bisection.record.hashes != self._commits.hashes:
            self.recorder.write(self._commits)
        self._write_session(bisection=self._asked)
        self._write_setup_warnings()
        await self.recorder.flush()
        self._builder = await asyncio.to_thread(BisectionBuilder, log, config.log)
        max_games = math.inf if config.max_games is None else config.max_games
        self.assigner = RankingAssigner(log, self._openings(), max_games)
        await self.advance(Activity())
        if not self.finished:
            self._say_if_spent()

    async def advance(self, activity: Activity) -> None:
        await self.recorder.flush()
        assert self.log.session
        if self.assigner.engines != self.log.session.engines.keys():
            self.assigner.resume()
        self._usual_slots = activity.slots or self._usual_slots  # a paused pool has none
        plan = await asyncio.to_thread(self._new_plan, self._usual_slots)
        if plan is not None:
            self._set_agenda(plan)
        self._wants_builds.set()

    async def watch(self) -> None:
        while True:
            await self._wants_builds.wait()
            self._wants_builds.clear()
            names = [name for name in self._wanted if name not in self._tried]
            if names and not self.assigner.spent:
                self._tried.update(names)
                await self._admit(names)

    def progress(self, activity: Activity) -> Progress:
        rate, place = self.pace.games_a_second(), self._builder.names.index
        pairs = Counter(tuple(sorted((j.first, j.second), key=place)) for j in activity.playing)
        playing = (PlayingPair(older, newer, slots, 0) for (older, newer), slots in pairs.items())
        return Progress(
            self._builder.standings(State.RUNNING),
            tuple(playing),
            activity.slots,
            self.pace.elapsed(),
            rate and 3600 * rate,
            None,
            activity.outages,
        )

    async def conclude(self, interrupted: bool, fault: TourneyError | None) -> RunResult:
        fault = await self._flush(fault)
        self._builder.refresh()
        state = State.INTERRUPTED if interrupted or fault else State.BUDGET
        standings = self._builder.standings(State.UNRELIABLE if self._is_out_of_reach else state)
        return await self._close(standings, end_of_bisection(standings), fault)

    def _new_plan(self, slots: int) -> Mapping[Pair, int] | None:
        """None if the last one still stands. Called in a thread."""
        self._builder.refresh()
        search = self._builder.search
        verdict = search.verdict()
        self._is_out_of_reach = isinstance(verdict, OutOfReach)
        planned_for = slots, search.commits, len(self.log.sessions), verdict
        if planned_for == self._planned_for and search.rounds < self._next_plan:
            return None
        self._planned_for, self._next_plan = planned_for, search.rounds + batch_size(search.rounds)
        return search.plan(slots)

    def _set_agenda(self, plan: Mapping[Pair, int]) -> None:
        """Until all of its commits are in, the others do not play ahead of it."""
        names, streams = self._builder.names, self._builder.search.streams
        ready = self.assigner.engines
        planned = [names[number] for pair in plan for number in pair]
        self._wanted = [name for name in dict.fromkeys(planned) if name not in ready]
        requests = []
        for pair, rounds in plan.items():
            read = len(streams.get(pair, b""))
            if names[pair[0]] in ready and names[pair[1]] in ready:
                limit = read + rounds if self._wanted else None
                requests.append(RoundRequest(pair, read, read + rounds, limit))
        self.assigner.agenda = Agenda(tuple(names), tuple(requests))
        self._is_over = not plan

    async def _admit(self, names: Iterable[str]) -> None:
        setup = self.setup
        terms = preflight.terms_of(setup.config, setup.inputs, self.log, Purpose.BISECT)
        history = terms.history.with_engines(self.field.engines)
        terms = replace(terms, history=history, quiet=self.quiet)
        async with self.pool.checking():
            results = await admit([self._specs[name] for name in names], terms, self.emit)
        joining = []
        for name, result in results.items():
            if isinstance(result, ReadyEngine):
                joining.append(result)
            else:
                self._step_over(name, result)
        if not joining:
            return
        said = {text for engine in self.field.engines for text in engine.warnings}
        for engine in joining:
            for text in (text for text in engine.warnings if text not in said):
                self.emit(SetupWarning(f"engine {engine.name!r} {text}"))
        self._take_field(replace(self.field, engines=(*self.field.engines, *joining)))
        self._write_session(same_run=True, bisection=self._asked)

    def _step_over(self, name: str, refusal: Refusal) -> None:
        """Not one that has games, or the games would decide which pairs can convict."""
        config = self.setup.config
        if name in self.log.totals.engines():
            void = command_line("void", config.log, "--engine", name)
            raise InputError(
                *refusal_of(config, {name: refusal}, len(self.field.engines)).problems,
                f"Commit {name} has played, so it is stepped over only after `{void}`.",
            )
        self.emit(Notice(f"stepping over {name}: {refusal.cause}"))
        self.recorder.write(SteppedOver(engine=name, cause=refusal.cause.partition("\n")[0]))

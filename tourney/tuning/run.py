"""A tuning from beginning to end: the SPSA rounds, then a match against the starting values."""

import asyncio
from collections import deque
from collections.abc import Iterator, Set
from dataclasses import replace

from tourney.admission.admit import Purpose
from tourney.admission.ready import ReadyEngine, with_options
from tourney.config.loading import ConfigSource
from tourney.config.ranking import ranking_settings
from tourney.config.schema import RankingSection
from tourney.errors import InputError, RunError, TourneyError
from tourney.events import Notice
from tourney.games.rules import Opening
from tourney.log.reader import JournalReader
from tourney.log.session import Session
from tourney.log.state import LogState
from tourney.log.streams import pairing_of
from tourney.play.job import Job, OptionValues
from tourney.ranking.goal import State
from tourney.runner import preflight
from tourney.runner.field import Field, admit_field
from tourney.runner.pool import FreeSlot, Slot
from tourney.runner.progress import Activity, Progress, Sink
from tourney.runner.ranking import RankingTournament
from tourney.runner.recorder import Recorder
from tourney.runner.run import Execute, run_alone
from tourney.runner.setup import RunOptions, Setup, open_log
from tourney.runner.tournament import RunResult, Tournament
from tourney.standings.tuned import Tuned
from tourney.text.phrases import count
from tourney.tuning.settings import refuse_other_options, resolve_tuning
from tourney.tuning.spsa import Spsa, Values, as_text, starting_values
from tourney.tuning.state import TuningState
from tourney.tuning.status import status_of, with_match

# Rounds that are played at the same time learn nothing from each other, so their number is limited.
_SHARE_AT_ONCE = 0.1
_ALWAYS_AT_ONCE = 8


class TuningAssigner:
    def __init__(
        self, session: Session, state: TuningState, openings: Iterator[Opening], first_round: int
    ) -> None:
        """`openings` starts with that of `first_round`. All rounds before it are complete."""
        assert session.tuning
        self._state, self._rounds = state, session.tuning.rounds
        self._spsa = Spsa(session.tuning, session.conditions.seed)
        self._plus, self._minus = session.engines
        self._upcoming = enumerate(openings, first_round)
        self._begun = len(state.completed)
        self._most_at_once = max(_ALWAYS_AT_ONCE, _SHARE_AT_ONCE * self._rounds)
        self._queue: deque[Job] = deque()

    @property
    def wants_games(self) -> bool:
        return len(self._state.completed) < self._rounds

    @property
    def engines(self) -> Set[str]:
        return {self._plus, self._minus}

    @property
    def spent(self) -> bool:
        return False

    def take(self, free: FreeSlot) -> Job | None:
        if free.avoid:
            return None
        at_once = self._begun - len(self._state.completed)
        if not self._queue and self._begun < self._rounds and at_once < self._most_at_once:
            self._begun += 1
            self._queue.extend(self._next_round())
        return self._queue.popleft() if self._queue else None

    def give_back(self, slot: Slot, job: Job | None) -> None:
        if job:
            self._queue.appendleft(job)

    def waiting_slots(self) -> Set[Slot]:
        return frozenset()

    def _next_round(self) -> list[Job]:
        """The games that the next round lacks."""
        state = self._state
        number, opening = next(item for item in self._upcoming if item[0] not in state.completed)
        half = state.half_rounds.get(number)
        if half:
            plus, minus = half.options
        else:
            plus, minus = map(_option_values, self._spsa.sides(state.values, number))
        jobs = [
            Job(self._plus, self._minus, number, opening, options=(plus, minus)),
            Job(self._minus, self._plus, number, opening, options=(minus, plus)),
        ]
        return [jobs[half.plus_moved_first]] if half else jobs


def _option_values(values: Values) -> OptionValues:
    return tuple((name, as_text(value)) for name, value in values.items())


class TuningTournament(Tournament):
    def __init__(self, setup: Setup, recorder: Recorder) -> None:
        super().__init__(setup, recorder)
        self._tuning = resolve_tuning(setup.config, setup.field.engines[0])
        self._state = TuningState()

    async def begin(self) -> None:
        config, log = self.setup.config, self.log
        if log.totals.games and log.session and log.session.tuning:
            refuse_other_options(config, log.session.tuning, self._tuning)
            self._state.replay(JournalReader(config.log))
        session = self._write_session(tuning=self._tuning)
        self._write_setup_warnings()
        await self.advance(Activity())
        pairing = pairing_of(*session.engines)
        used = log.streams[pairing].openings(both_legs=False)
        openings = self._openings().sequence(*pairing, used)
        self.assigner = TuningAssigner(session, self._state, openings, len(used))

    async def advance(self, activity: Activity) -> None:
        for record in await self.recorder.flush():
            self._state.add(record)

    def progress(self, activity: Activity) -> Progress:
        status, rate = self._status(), self.pace.games_a_second()
        hourly = rate and 3600 * rate
        left = rate and (2 * self._tuning.rounds - status.games) / rate
        elapsed = self.pace.elapsed()
        return Progress(status, (), activity.slots, elapsed, hourly, left, activity.outages)

    async def conclude(self, interrupted: bool, fault: TourneyError | None) -> RunResult:
        try:
            await self.advance(Activity())
        except RunError as error:
            fault = fault or error
        status = with_match(self._status())
        if interrupted and not fault:
            status = replace(status, state=State.INTERRUPTED)
        return RunResult(status, fault)

    def _status(self) -> Tuned:
        return status_of(self.setup.config.log, self.log, self._state)


def run_tuning(
    source: ConfigSource, options: RunOptions, events: Sink, execute: Execute
) -> RunResult:
    """Starts or continues it."""
    config, problems = source.load(options.overrides, growing=True)
    if not config.tune and not problems:
        raise InputError(
            f"{config.path} has no [tune] section. Add one, such as\n    [tune]\n"
            "    options = { Skill = { min = 0, max = 100, step = 10 } }"
        )
    inputs = preflight.resolve_inputs(config, problems, events.emit)

    async def admit(log: LogState) -> Field:
        terms = preflight.terms_of(config, inputs, log, Purpose.RUN)
        field = await admit_field(terms, events.emit)
        resolve_tuning(config, field.engines[0])  # a mistake is refused before anything is written
        return field

    async def main() -> RunResult:
        async with open_log(config, inputs, admit, options, events.emit) as (setup, recorder):
            status, fault = await run_alone(TuningTournament(setup, recorder), events)
            assert isinstance(status, Tuned)
            if fault or status.rounds_left or not status.needs_match:
                return RunResult(status, fault)
            task = asyncio.current_task()
            if task and task.cancelling():  # perhaps only after the last round
                return RunResult(replace(status, state=State.INTERRUPTED))
            return await _play_match(setup, status, events)

    return execute(main())


async def _play_match(setup: Setup, status: Tuned, events: Sink) -> RunResult:
    """Its length is fixed beforehand and its games took no part in tuning, so it has no bias.

    It has a pool of its own, so that the tuning's idle processes hold no memory that it needs.
    """
    tuning, engine = status.tuning, setup.field.engines[0]
    engines = (
        _with_values(engine, "tuned", status.values),
        _with_values(engine, "start", starting_values(tuning)),
    )
    schedule = RankingSection(sorter="round-robin", rounds=tuning.match_rounds)
    config = replace(
        setup.config,
        title=setup.config.path.stem,
        log=status.match_folder,
        engines=tuple(each.listed for each in engines),
        ranking=ranking_settings(schedule),
        max_time=None,
        tune=None,
    )

    async def admit(log: LogState) -> Field:
        """The engine has been admitted to the tuning, and its values name the match's log."""
        terms = preflight.terms_of(config, setup.inputs, log, Purpose.RUN)
        return Field.of(terms, engines, {})

    options = replace(setup.options, fresh=False, until=setup.deadline)
    games = count(2 * tuning.match_rounds, "fresh game")
    events.emit(Notice(f"tuning is over; the tuned values now play the starting ones, in {games}"))
    try:
        async with open_log(config, setup.inputs, admit, options, events.emit) as opened:
            match, fault = await run_alone(RankingTournament(*opened), events)
        interrupted = match.state is State.INTERRUPTED and not fault
    except asyncio.CancelledError:
        interrupted, fault = True, None
    except InputError as error:
        interrupted, fault = False, error
    state = State.INTERRUPTED if interrupted else State.BUDGET
    return RunResult(replace(with_match(status), state=state), fault)


def _with_values(engine: ReadyEngine, name: str, values: Values) -> ReadyEngine:
    return with_options(engine, name, {option: as_text(value) for option, value in values.items()})

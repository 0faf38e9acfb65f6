"""Plays the tests of any number of candidates at once, on one pool.

Every log is opened and every engine checked before the first game, also for a test that may never
be played. So no check disturbs a clock, and a mistake is known before the night begins.
"""

import asyncio
import contextlib
import os
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass, replace

from tourney.admission import built
from tourney.admission.admit import Purpose
from tourney.admission.examined import Examined
from tourney.admission.ready import ReadyEngine
from tourney.config.config import Config
from tourney.errors import InputError, OtherTerms, TourneyError
from tourney.events import Emit, Message, Notice, RunWarning, SetupWarning
from tourney.log.folder import remove_if_unused
from tourney.log.session import Session
from tourney.log.state import LogState
from tourney.ranking.goal import GOAL_MET
from tourney.runner import capacity, preflight
from tourney.runner.field import Field, admit_field
from tourney.runner.overview import JointSink
from tourney.runner.pool import Pool
from tourney.runner.progress import Sink
from tourney.runner.ranking import RankingTournament
from tourney.runner.recorder import Recorder
from tourney.runner.run import run
from tourney.runner.setup import RunOptions, Setup, open_log
from tourney.standings.tested import Tested
from tourney.tools.patch_test import Candidate, PatchTest, all_problems, left_out


@dataclass(frozen=True)
class CandidateResult:
    name: str
    tests: tuple[Tested, ...] = ()  # those that have begun
    tests_to_pass: int = 1
    error: TourneyError | None = None  # that kept it from playing, or stopped its games

    @property
    def deciding(self) -> Tested | None:
        """The test that gives its verdict. A pass is none while another test has to follow."""
        if not self.tests:
            return None
        is_last = len(self.tests) == self.tests_to_pass
        return self.tests[-1] if is_last or self.tests[-1].decision != "H1" else None

    @property
    def outcome(self) -> str:
        if self.deciding:
            return self.deciding.outcome
        return "undecided" if self.tests or not self.error else "untested"


async def run_tests(
    candidates: Sequence[Candidate], options: RunOptions, events: Sink
) -> list[CandidateResult]:
    """In the same order. Once games have begun, cancelling it returns the results so far.

    Raises InputError if no candidate can play.
    """
    entries = {candidate: _Entry(candidate) for candidate in candidates}
    async with contextlib.AsyncExitStack() as stack:
        for entry in entries.values():
            stack.push_async_callback(entry.close)
        ready = await _open_all(list(entries.values()), options, _each_once(events.emit))
        is_alone = len(entries) == len(ready[0].logs) == 1
        joint = JointSink(events, [entry.result.name for entry in ready])
        shared = _shared_setup([setup for entry in ready for setup, _ in entry.logs], options)
        pool = await stack.enter_async_context(contextlib.aclosing(shared.new_pool()))

        async def play(entry: _Entry) -> None:
            name = entry.result.name
            await entry.play(shared, pool, events if is_alone else joint.part(name))
            joint.end(name)
            if not is_alone:
                _say_how_it_ended(entry.result, events.emit)

        await _to_their_end([asyncio.create_task(play(entry)) for entry in ready])
    results = [entries[candidate].result for candidate in candidates]
    if not any(result.tests for result in results):
        raise next(entry.result.error for entry in ready if entry.result.error)
    return results


def _say_how_it_ended(result: CandidateResult, emit: Emit) -> None:
    if result.error:
        emit(RunWarning(f"{result.name} has stopped: {result.error}"))
    elif result.outcome != "undecided":
        emit(Notice(f"{result.name} has {result.outcome}"))


class _Entry:
    """A candidate, from the opening of its logs to its result."""

    def __init__(self, candidate: Candidate) -> None:
        self._tests, self._stack = candidate.tests, contextlib.AsyncExitStack()
        self.logs: list[tuple[Setup, Recorder]] = []
        self.result = CandidateResult(candidate.name, (), len(self._tests), candidate.refusal)

    async def open(self, options: RunOptions, examined: Examined, emit: Emit) -> None:
        for test in self._tests:
            self._stack.callback(remove_if_unused, test.config.log)
            opening = _open_test(test, options, examined, emit)
            self.logs.append(await self._stack.enter_async_context(opening))

    async def play(self, shared: Setup, pool: Pool, events: Sink) -> None:
        """Its logs are closed as soon as it is done, so that `status` shows how they ended."""
        try:
            await self._play(shared, pool, events)
        except TourneyError as error:
            self.result = replace(self.result, error=error)
        await self.close()

    async def _play(self, shared: Setup, pool: Pool, events: Sink) -> None:
        task = asyncio.current_task()
        assert task
        for own, recorder in self.logs:
            if self.result.tests:
                events.emit(Notice("the first test has accepted H1, and the second follows"))
            setup = replace(own, slots=shared.slots, deadline=shared.deadline)
            tested, fault = await run(RankingTournament(setup, recorder), pool, events)
            assert isinstance(tested, Tested)
            self.result = replace(self.result, tests=(*self.result.tests, tested), error=fault)
            has_passed = tested.decision == "H1" and tested.state in GOAL_MET
            if fault or task.cancelling() or not has_passed:
                return

    async def close(self) -> None:
        await self._stack.aclose()


async def _open_all(entries: Sequence[_Entry], options: RunOptions, emit: Emit) -> list[_Entry]:
    """Returns those that can play."""
    examined, refused = Examined(), {}
    for entry in entries:
        try:
            await entry.open(options, examined, emit)
        except InputError as error:
            refused[entry.result.name] = error
            entry.result = replace(entry.result, error=error)
            await entry.close()
    ready = [entry for entry in entries if not entry.result.error]
    if not ready:
        raise all_problems(refused.values())
    for name, refusal in refused.items():
        emit(left_out(name, refusal))
    engines = [engine for entry in ready for engine in entry.logs[0][0].field.engines]
    for text in built.warnings(engines):  # each log has compared only its own two
        emit(SetupWarning(text))
    for entry in ready:
        logs = ", and then ".join(os.path.normpath(setup.config.log) for setup, _ in entry.logs)
        which = "this test" if len(entries) == 1 else entry.result.name
        emit(Notice(f"the log of {which} is {logs}"))
    return ready


def _each_once(emit: Emit) -> Emit:
    """What concerns the baseline or the machine comes up for every log."""
    said: set[Message] = set()

    def emit_new(message: Message) -> None:
        if message not in said:
            said.add(message)
            emit(message)

    return emit_new


def _shared_setup(setups: Sequence[Setup], options: RunOptions) -> Setup:
    """For all their engines together: the slots that suit every test, and one deadline."""
    first = setups[0]
    engines = {repr(replace(e.spec, name="")): e for each in setups for e in each.field.engines}
    field = replace(first.field, engines=(*engines.values(),)) if setups[1:] else first.field
    local = capacity.concurrency(first.config, field)
    asked = options.cluster.slots(local) if options.cluster else local
    slots = asked and min(asked, *(setup.slots or asked for setup in setups))
    deadline = options.deadline(first.config, time.time())
    return replace(first, field=field, slots=slots, deadline=deadline)


async def _to_their_end(tasks: Sequence[asyncio.Task[None]]) -> None:
    """A cancellation is passed on to them, and they then end with their results so far."""
    with contextlib.suppress(asyncio.CancelledError):
        await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    for task in tasks:
        task.result()


@contextlib.asynccontextmanager
async def _open_test(
    test: PatchTest, options: RunOptions, examined: Examined, emit: Emit
) -> AsyncIterator[tuple[Setup, Recorder]]:
    """Continues the test in its log, unless that was of other engines or on other terms."""
    config, inputs = test.config, test.inputs

    async def admit(log: LogState) -> Field:
        if log.session and log.totals.games:
            _refuse_another_kind(config, log.session)
        terms = preflight.terms_of(config, inputs, log, Purpose.TEST)
        field = await admit_field(replace(terms, examined=examined), emit)
        return field.warning(*_warnings(*field.engines))

    async with contextlib.AsyncExitStack() as stack:
        try:
            opened = await stack.enter_async_context(open_log(config, inputs, admit, options, emit))
        except OtherTerms as error:
            changes = "; ".join(error.changes)
            emit(Notice(f"this is a new test, since the one in its log differs: {changes}"))
            anew = replace(options, fresh=True)
            opened = await stack.enter_async_context(open_log(config, inputs, admit, anew, emit))
        setup, recorder = opened
        yield replace(setup, options=options), recorder  # for the words on how to continue


def _refuse_another_kind(config: Config, session: Session) -> None:
    if not session.settings.method.sprt:
        raise InputError(f"{config.log} holds a tournament, not a test; give another --log")
    if list(session.engines) != [spec.name for spec in config.engines]:
        raise OtherTerms("", [f"it tested {' against '.join(map(repr, session.engines))}"])


def _warnings(candidate: ReadyEngine, baseline: ReadyEngine) -> Iterator[str]:
    ours, theirs = candidate.known.contents, baseline.known.contents
    assert ours and theirs
    if candidate.logged.identity == baseline.logged.identity and not any(ours.changes_to(theirs)):
        yield f"{candidate.name} and {baseline.name} are the same program with the same settings"

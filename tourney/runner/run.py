"""A run: one tournament's games on a pool, from its first session to its result."""

import asyncio
import contextlib
from collections.abc import Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeVar

from tourney import system
from tourney.admission.admit import Purpose
from tourney.config.loading import ConfigSource
from tourney.errors import InputError, JournalChanged, RunError, TourneyError
from tourney.log.reading import read_log
from tourney.log.state import LogState
from tourney.log.writer import rescue
from tourney.ranking.narrowing import why_not_narrow
from tourney.runner import preflight
from tourney.runner.field import Field, admit_field
from tourney.runner.follow import Departures, Follower
from tourney.runner.pool import Pool
from tourney.runner.progress import Began, Sink
from tourney.runner.ranking import RankingTournament
from tourney.runner.scheduler import Scheduler
from tourney.runner.setup import RunOptions, open_log
from tourney.runner.task_pool import uninterrupted
from tourney.runner.tournament import RunResult, Tournament
from tourney.text.commands import command_line, command_words, same_command
from tourney.text.phrases import count

T = TypeVar("T")


class Execute(Protocol):
    """Runs a coroutine in a new event loop, and cancels it if the user interrupts."""

    def __call__(self, main: Coroutine[Any, Any, T], /) -> T: ...


async def run(tournament: Tournament, pool: Pool, events: Sink) -> RunResult:
    """Cancelling it stops the games, and it then returns the standings so far."""
    tournament.listener, tournament.pool = events.emit, pool
    events.emit(Began())
    interrupted, fault = False, None
    try:
        await uninterrupted(tournament.begin())
        fault = await _play(tournament, pool, events)
    except asyncio.CancelledError:
        interrupted = True
    concluding = asyncio.create_task(tournament.conclude(interrupted, fault))
    with contextlib.suppress(asyncio.CancelledError):  # there is nothing left to stop
        await uninterrupted(concluding)
    result = concluding.result()
    if not result.fault:
        return result
    explained = RunError(f"{result.fault}\n{_fate_of_games(tournament)}")
    explained.__cause__ = result.fault
    return RunResult(result.standings, explained)


async def run_alone(tournament: Tournament, events: Sink) -> RunResult:
    """On a pool of its own."""
    async with contextlib.aclosing(tournament.setup.new_pool()) as pool:
        return await run(tournament, pool, events)


def run_ranking(
    source: Path | ConfigSource, options: RunOptions, events: Sink, execute: Execute = system.run
) -> RunResult:
    """Starts or continues a config's tournament."""
    source = ConfigSource(source) if isinstance(source, Path) else source
    follower = Follower(source, options, events.emit) if options.follow else None
    if follower:
        config, problems = execute(follower.first_config()), list[str]()
        options = replace(options, until=follower.deadline)
    else:
        config, problems = source.load(options.overrides)
    if config.tune:
        command = command_line("tune", source.path)
        raise InputError(f"{source.path} has a [tune] section, so it is run with `{command}`")
    obstacle = why_not_narrow(config.ranking) if options.keep_going else None
    if obstacle:
        problems.append(f"--keep-going narrows the margin, but {obstacle}")
    inputs = preflight.resolve_inputs(config, problems, events.emit)
    has_checkpoints = any(spec.checkpoint for spec in config.engines)
    watcher = follower or (Departures() if has_checkpoints else None)

    async def admit(log: LogState) -> Field:
        if follower:
            return await follower.first_field(
                preflight.terms_of(config, inputs, log, Purpose.FOLLOW)
            )
        return await admit_field(preflight.terms_of(config, inputs, log, Purpose.RUN), events.emit)

    async def main() -> RunResult:
        async with open_log(config, inputs, admit, options, events.emit) as (setup, recorder):
            return await run_alone(RankingTournament(setup, recorder, watcher), events)

    return execute(main())


async def _play(tournament: Tournament, pool: Pool, events: Sink) -> TourneyError | None:
    """Returns the fault that has stopped the games, if one has."""
    if tournament.finished or tournament.assigner.spent:
        return None
    try:
        async with asyncio.TaskGroup() as group:
            watching = group.create_task(tournament.watch())
            await Scheduler(tournament, pool, events).run()
            watching.cancel()
    except ExceptionGroup as errors:
        first = errors.exceptions[0]
        if isinstance(first, TourneyError):
            return first
        raise first from None
    return None


def _fate_of_games(tournament: Tournament) -> str:
    """What is true of them after a fault. Saves them if that is needed."""
    try:
        tournament.recorder.writer.sync()
    except JournalChanged:
        return _rescue(tournament)
    except RunError as error:
        return f"The latest games may not have reached the disk: {error}"
    again = same_command(tournament.setup.options.fresh)
    return f"The games finished so far are safe; {again} continues the run."


def _rescue(tournament: Tournament) -> str:
    games, setup = tournament.log.totals.games, tournament.setup
    try:
        folder = rescue(tournament.recorder.writer)
        saved = read_log(folder).totals.games
    except TourneyError as error:
        return f"Its {count(games, 'game')} could not be saved: {error}"
    which, lost = f"All {saved:,}", ""
    if saved < games:
        which = f"{saved:,} of the {games:,}"
        lost = " The others are lost, and will be played again."
    again = same_command(setup.options.fresh)
    if folder != setup.config.log:
        again += f", adding `{command_words('--log', folder)}`"
    return f"{which} games were saved in {folder}.{lost} To continue, run {again}."

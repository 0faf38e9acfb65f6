"""A tournament's run from beginning to end: check, replay the log, play, and conclude."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from tourney import system
from tourney.admission.admit import Purpose
from tourney.config.loading import ConfigSource
from tourney.errors import InputError, RunError
from tourney.log.records import LoggedWarning
from tourney.log.state import LogState
from tourney.runner import identity, preflight
from tourney.runner.departures import Departures
from tourney.runner.executor import Executor
from tourney.runner.field import Field, admit_field
from tourney.runner.follow import FieldWatcher
from tourney.runner.open_run import Execute, OpenRun, RunOptions, Stop, open_run
from tourney.runner.ranking_jobs import RankingJobs
from tourney.standings.conclusion import conclude, end_of
from tourney.standings.kinds import Ranked, Tested
from tourney.text.commands import command_line

__all__ = ["RunOptions", "RunStopped", "play_ranking", "run_tournament"]


class Follow(Protocol):
    """What makes engines join and leave a run."""

    def changes(self, run: OpenRun) -> AsyncIterator[Field]: ...

    def last_look(self, run: OpenRun) -> None:
        """Logs what has changed too late for the field to follow."""


class RunStopped(RunError):
    """A fault ended a run that had begun, which still has standings."""

    def __init__(self, message: str, standings: Ranked | Tested) -> None:
        super().__init__(message)
        self.standings = standings

    def __reduce__(self) -> tuple[object, ...]:
        return RunError, self.args


def run_tournament(
    source: Path | ConfigSource, options: RunOptions, execute: Execute = system.run
) -> tuple[Ranked | Tested, Path]:
    """Starts or continues a config's tournament. Returns its standings and its log folder."""
    source = ConfigSource(source) if isinstance(source, Path) else source
    watcher = FieldWatcher(source, options) if options.follow else None
    if watcher:
        config, problems = execute(watcher.first_config()), list[str]()
        options = replace(options, until=watcher.deadline)
    else:
        config, problems = source.load(options.overrides)
    if config.tune:
        command = command_line("tune", source.path)
        raise InputError(f"{source.path} has a [tune] section, so it is run with `{command}`")
    inputs = preflight.resolve_inputs(config, problems, options.notify)

    async def admit(log: LogState) -> Field:
        terms = identity.terms_of(config, inputs, log, Purpose.FOLLOW if watcher else Purpose.RUN)
        return await (watcher.first_field(terms) if watcher else admit_field(terms, options.notify))

    has_checkpoints = any(spec.checkpoint for spec in config.engines)
    changes = watcher or (Departures() if has_checkpoints else None)
    with open_run(config, inputs, admit, options, execute) as run:
        return play_ranking(run, execute, changes), config.log


def play_ranking(run: OpenRun, execute: Execute, follow: Follow | None = None) -> Ranked | Tested:
    """Raises RunStopped if a fault ends it."""
    jobs = RankingJobs(run, waits=run.options.follow)

    async def change_fields(executor: Executor) -> None:
        assert follow
        async for change in follow.changes(run):
            await jobs.change_field(change, executor)

    stop = Stop()
    if jobs.spent and jobs.wants_games:
        run.options.notify(
            f"no game will be played: the log has {run.log.totals.games:,} games, and the "
            f"budget is {run.config.max_games:,}. Raise max_games, or give --max-games"
        )
    elif not jobs.finished:
        stop = execute(run.play(jobs, change_fields if follow else None))
    return _conclude(run, jobs, stop, follow)


def _conclude(
    run: OpenRun, jobs: RankingJobs, stop: Stop, follow: Follow | None
) -> Ranked | Tested:
    recorder, fault = run.recorder, stop.fault
    try:
        if follow:
            follow.last_look(run)
        recorder.flush()
    except RunError as error:
        fault = fault or error
    standings = conclude(run.log, jobs.read, jobs.read is None and bool(stop.interrupted or fault))
    standings = replace(standings, folder=run.config.log)
    if not fault:
        try:
            recorder.write(end_of(standings, jobs.read))
            recorder.flush()
            return standings
        except RunError as error:
            fault = error
    warning = LoggedWarning(kind="stopped", text=f"the run was stopped: {fault}")
    with contextlib.suppress(RunError):
        recorder.write(warning)
    standings = replace(standings, logged_warnings=(*standings.logged_warnings, warning))
    raise RunStopped(run.explain(fault), standings) from fault

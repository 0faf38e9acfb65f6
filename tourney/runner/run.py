"""A tournament's run from beginning to end: check, replay the log, play, and conclude."""

import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from pathlib import Path

from tourney import system
from tourney.config.config import Config
from tourney.config.loading import ConfigSource
from tourney.errors import InputError, RunError
from tourney.log.records import LoggedWarning
from tourney.runner import field
from tourney.runner.departures import departures
from tourney.runner.executor import Executor
from tourney.runner.follow import FieldWatcher
from tourney.runner.open_run import Execute, OpenRun, RunOptions, Stop, open_run
from tourney.runner.preflight import ResolvedInputs
from tourney.runner.ranking_jobs import FieldChange, RankingJobs
from tourney.standings.conclusion import conclude, end_of
from tourney.standings.kinds import Ranked, Tested
from tourney.text.commands import command_line

__all__ = ["RunOptions", "RunStopped", "run_config", "run_tournament"]

Follow = Callable[[OpenRun], AsyncIterator[FieldChange]]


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
    follow: Follow | None
    if options.follow:
        watcher = FieldWatcher(source, options)
        config, problems = execute(watcher.first_field()), list[str]()
        follow, options = watcher.changes, replace(options, until=watcher.deadline)
    else:
        config, problems = source.load(options.overrides)
        follow = departures if any(member.file for member in config.members.values()) else None
    if config.tune:
        command = command_line("tune", source.path)
        raise InputError(f"{source.path} has a [tune] section, so it is run with `{command}`")
    config, inputs = field.resolve_field(config, problems, options.notify, fresh=options.fresh)
    return run_config(config, inputs, options, execute, follow), config.log


def run_config(
    config: Config,
    inputs: ResolvedInputs,
    options: RunOptions,
    execute: Execute = system.run,
    follow: Follow | None = None,
) -> Ranked | Tested:
    """With `follow`, engines join and leave as it says.

    Raises RunStopped if a fault ends it.
    """
    with open_run(config, inputs, options, execute) as run:
        return play_ranking(run, execute, follow)


def play_ranking(
    run: OpenRun, execute: Execute = system.run, follow: Follow | None = None
) -> Ranked | Tested:
    jobs = RankingJobs(run, waits=run.options.follow)

    async def change_fields(executor: Executor) -> None:
        assert follow
        async for change in follow(run):
            await jobs.change_field(change, executor)

    stop = Stop()
    if jobs.spent and jobs.wants_games:
        run.options.notify(
            f"no game will be played: the log has {run.log.totals.games:,} games, and the "
            f"budget is {run.config.max_games:,}. Raise max_games, or give --max-games"
        )
    elif not jobs.finished:
        stop = execute(run.play(jobs, change_fields if follow else None))
    return _conclude(run, jobs, stop)


def _conclude(run: OpenRun, jobs: RankingJobs, stop: Stop) -> Ranked | Tested:
    recorder, fault = run.recorder, stop.fault
    try:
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

"""Makes the config of `tourney bisect`, finds its log, and runs it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.admission.admit import Purpose
from tourney.admission.settings import plain_identity
from tourney.builds.build import Build
from tourney.builds.repository import Repository
from tourney.config.config import Config
from tourney.engines import locate, secrets
from tourney.engines.spec import Commit, EngineSpec, Recipe
from tourney.errors import InputError
from tourney.events import Emit, Notice
from tourney.log import journal
from tourney.log.bisection import LoggedCommits
from tourney.log.reading import read_log
from tourney.log.session import LoggedBisection
from tourney.log.state import LogState
from tourney.runner import preflight
from tourney.runner.bisection import BisectionTournament
from tourney.runner.field import Field, admit_field
from tourney.runner.preflight import ResolvedInputs
from tourney.runner.progress import Sink
from tourney.runner.run import run_alone
from tourney.runner.setup import RunOptions, open_log
from tourney.runner.tournament import RunResult
from tourney.standings.bisection import bisection_of
from tourney.text.commands import command_line
from tourney.tools import discovery
from tourney.tools.flag_config import FlagConfig, GameFlags
from tourney.tools.named_engines import EngineFinder


@dataclass(frozen=True)
class Bisection:
    config: Config  # its engines are GOOD and BAD
    inputs: ResolvedInputs
    asked: LoggedBisection
    commits: LoggedCommits
    specs: Mapping[str, EngineSpec]  # of every commit, by name
    build: Build | None  # of GOOD, which the cache keeps meanwhile


async def prepare(
    asked: LoggedBisection,
    flags: GameFlags,
    recipe: Recipe | None,
    overrides: Mapping[str, object],
    fresh: bool,
    emit: Emit,
) -> Bisection:
    """It builds GOOD, to see what the engine plays."""
    configs = FlagConfig(flags, overrides, {"assume": "no-cycles"}, ("delta", "margin"))
    repository = Repository.at(locate.resolve(configs.folder, configs.repository))
    history = commits_between(repository, asked.good, asked.bad)
    finder = EngineFinder(configs, recipe, emit)
    good = finder.revision(history[0].short, history[0])
    _refuse_unfit_settings(configs.load([good.keys])[0])
    good = await finder.built(good)
    game = configs.game or discovery.commonest_game([good.plays or {}])
    config, problems = configs.load([good.section(game)], game)
    inputs = preflight.resolve_inputs(config, problems, emit)

    logs = _Logs(config, inputs, is_given=bool(overrides.get("log")))
    earlier = None if fresh else logs.unfinished_part(history, asked)
    if earlier:
        moved = f"{asked.bad} has moved on to {history[-1].short}"
        anew = f"give {history[-1].short} in its place"
        emit(Notice(f"{moved}; continuing up to {earlier[-1].short}. For all the commits, {anew}"))
        history = earlier
    commits = LoggedCommits(commits=[(commit.hash, commit.subject) for commit in history])
    names = commits.names()
    specs = {n: _of_commit(config.engines[0], n, c) for n, c in zip(names, history, strict=True)}
    config = replace(
        config,
        engines=(specs[names[0]], specs[names[-1]]),
        members={},
        title=f"{asked.good}..{asked.bad}",
        log=logs.of(history),
    )
    return Bisection(config, inputs, asked, commits, specs, good.build)


def commits_between(repository: Repository, good_name: str, bad_name: str) -> list[Commit]:
    """With both, oldest first. Each is the first parent of the next."""
    good, bad = repository.resolve(good_name), repository.resolve(bad_name)
    if good == bad:
        raise InputError(f"{good_name!r} and {bad_name!r} are the same commit, {good.short}")
    later = repository.first_parents(good, bad)
    if not later:
        swapped = command_line("bisect", bad_name, good_name)
        raise InputError(
            f"{bad_name!r} is older than {good_name!r}, and the older one comes first: {swapped}"
        )
    base = repository.find(f"{later[0].hash}^")
    if base == good:
        return [good, *later]
    problem = f"{good_name!r} is not among the first parents of {bad_name!r}"
    if base:
        nearest = command_line("bisect", base.short, bad_name)
        raise InputError(f"{problem}. The last of those that it descends from is in: {nearest}")
    shallow = "; the clone is shallow, and `git fetch --unshallow` gets its history"
    raise InputError(f"{problem}, and descends from none{shallow * repository.is_shallow()}")


def _refuse_unfit_settings(config: Config) -> None:
    """With kept colours, the first move alone would convict. Copies would convict nobody."""
    if config.openings.keep_colours or config.openings.repeat:
        raise InputError("a bisection needs openings.swap on and openings.repeat off")
    if len(config.engines) > 1:
        raise InputError("a bisection needs one engine for each commit, so no `sweep` or `files`")


def _of_commit(spec: EngineSpec, name: str, commit: Commit) -> EngineSpec:
    assert spec.source
    return replace(spec, name=name, source=replace(spec.source, commit=commit))


class _Logs:
    """Unless one is given, a log is named by its ends and by all that decides its games."""

    def __init__(self, config: Config, inputs: ResolvedInputs, is_given: bool) -> None:
        spec = config.engines[0]
        assert spec.source
        settings = secrets.without_key(plain_identity(spec, "").sealed().facts())
        recipe = spec.source.recipe and vars(spec.source.recipe)
        facts = preflight.logged_conditions(config, inputs).facts(), settings, recipe
        self._digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:8]
        self._log, self._is_given = config.log, is_given

    def of(self, history: Sequence[Commit]) -> Path:
        return self._log if self._is_given else self._named(history[0].short, history[-1].short)

    def unfinished_part(self, history: list[Commit], asked: LoggedBisection) -> list[Commit] | None:
        """What the same command was bisecting, if BAD has gained commits since."""
        pattern = self._named(history[0].short, "*")
        folders = [self._log] if self._is_given else sorted(pattern.parent.glob(pattern.name))
        if not self._is_given and self.of(history) in folders:
            return None
        for folder in (each for each in folders if (each / journal.NAME).is_file()):
            log = read_log(folder)
            if not (log.bisection and log.session and log.session.bisection == asked):
                continue
            hashes = log.bisection.record.hashes
            part = history[: len(hashes)]
            is_part = part != history and [commit.hash for commit in part] == hashes
            if is_part and bisection_of(log, folder, running=False).outcome == "undecided":
                return part
        return None

    def _named(self, good: str, bad: str) -> Path:
        return self._log.with_name(f"bisect-{good}-{bad}-{self._digest}")


async def run_bisection(bisection: Bisection, options: RunOptions, events: Sink) -> RunResult:
    """Starts or continues it."""
    config, inputs, commits = bisection.config, bisection.inputs, bisection.commits

    async def admit(log: LogState) -> Field:
        if log.streams and not (log.bisection and log.bisection.record.hashes == commits.hashes):
            names = log.bisection.names if log.bisection else None
            held = f"the bisection from {names[0]} to {names[-1]}" if names else "no bisection"
            remedy = "Use another log, or start again with --fresh"
            raise InputError(f"{config.log} holds {held}. {remedy}")
        terms = preflight.terms_of(config, inputs, log, Purpose.BISECT)
        return await admit_field(terms, events.emit)

    async with open_log(config, inputs, admit, options, events.emit) as (setup, recorder):
        tournament = BisectionTournament(setup, recorder, bisection.asked, commits, bisection.specs)
        return await run_alone(tournament, events)

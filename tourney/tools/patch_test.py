"""The configs and logs of `tourney test`: for each candidate, an SPRT against the baseline.

A test's names, conditions and log depend only on its own two engines. So it is the same test
whichever other candidates are given with it.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.admission.settings import plain_identity
from tourney.config.config import Config
from tourney.config.schema import TomlTable
from tourney.engines import locate, secrets, side_files
from tourney.engines.limits import TimeControl
from tourney.engines.spec import Commit, EngineSpec, Recipe
from tourney.errors import InputError, StartError
from tourney.events import Emit, Notice, RunWarning
from tourney.games.rules import GameName
from tourney.log import journal
from tourney.log.logged_engine import Identity
from tourney.log.reader import JournalReader
from tourney.log.records import Facts
from tourney.log.session import Session
from tourney.log.upgrade import earlier_facts
from tourney.ranking.methods import SPRT_KEYS
from tourney.runner import preflight
from tourney.runner.preflight import ResolvedInputs
from tourney.tools import discovery
from tourney.tools.flag_config import FlagConfig, GameFlags
from tourney.tools.named_engines import EngineFinder, NamedEngine

_RANKING = {"sorter": "sprt", "elo0": 0, "elo1": 5}
_SEEDS = 2**63


@dataclass(frozen=True)
class PatchTest:
    config: Config
    inputs: ResolvedInputs
    engines: tuple[NamedEngine, NamedEngine]  # which keep their builds in the cache


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str  # as it was given
    tests: tuple[PatchTest, ...] = ()  # each is played once the one before has passed
    refusal: InputError | None = None  # then it has none


async def prepare(
    names: Sequence[str],
    flags: GameFlags,
    overrides: Mapping[str, object],
    emit: Emit,
    recipe: Recipe | None = None,
    then: TimeControl | None = None,
) -> list[Candidate]:
    """`names` are the candidates and then the baseline. One that is given twice is one object.

    Raises InputError for a mistake that they all share, or if no candidate is left. What can be
    known without a build is said before the first.
    """
    configs = FlagConfig(flags, overrides, _RANKING, SPRT_KEYS)
    finder, (*given, last) = EngineFinder(configs, recipe, emit), names
    found: dict[str, NamedEngine] = {}
    refusals: dict[str, InputError] = {}
    for name in dict.fromkeys(names):
        try:
            found[name] = await finder.find(name)
        except InputError as error:
            refusals[name] = error
    if last in refusals or refusals.keys() >= set(given):
        raise all_problems(refusals.values())
    if recipe and not any(engine.is_revision for engine in found.values()):
        raise InputError("--build and --program are for revisions, and none of the names is one")
    for name, refusal in refusals.items():
        emit(left_out(name, refusal))
    for text in _git_warnings(
        finder, [found[name] for name in given if name in found], found[last]
    ):
        emit(RunWarning(text))

    baseline = await finder.built(found[last])
    is_alone = len(set(given)) == 1 and not then
    maker = _TestMaker(configs, baseline, then, bool(overrides.get("log")), is_alone, emit)
    maker.check()
    candidates: dict[str, Candidate] = {}
    by_log: dict[Path, Candidate] = {}
    for name in [name for name in found if name in given]:
        try:
            tests = maker.tests(await finder.built(found[name]))
            candidates[name] = by_log.setdefault(tests[0].config.log, Candidate(name, tests))
        except InputError as error:
            refusals[name] = error
            if refusals.keys() >= set(given):
                raise all_problems(refusals.values()) from error
            emit(left_out(name, error))
    chosen = [candidates.get(name) or Candidate(name, refusal=refusals[name]) for name in given]
    for candidate in by_log.values():
        if chosen.count(candidate) > 1:
            emit(Notice(f"{candidate.name} is given more than once, and is tested once"))
    return chosen


def _git_warnings(
    finder: EngineFinder, candidates: Sequence[NamedEngine], baseline: NamedEngine
) -> Iterator[str]:
    names: dict[Commit, str] = {}
    for name, engine in {each.given: each for each in candidates}.items():
        if engine.commit and names.setdefault(engine.commit, name) != name:
            yield f"{name} is the same commit as {names[engine.commit]}, and is tested again"
        if finder.has_diverged(engine, baseline):
            yield (
                f"{name} lacks commits that {baseline.given} has, so its test measures those too. "
                "A rebase would leave only its own change"
            )


def left_out(name: str, error: InputError) -> RunWarning:
    return RunWarning(f"{name} is left out: {error}")


def all_problems(errors: Iterable[InputError]) -> InputError:
    return InputError(*dict.fromkeys(problem for error in errors for problem in error.problems))


class _TestMaker:
    def __init__(
        self,
        configs: FlagConfig,
        baseline: NamedEngine,
        then: TimeControl | None,
        has_log_flag: bool,
        is_alone: bool,
        emit: Emit,
    ) -> None:
        self._configs, self._baseline, self._then, self._emit = configs, baseline, then, emit
        self._has_log_flag, self._is_alone = has_log_flag, is_alone
        self._inputs: dict[GameName, ResolvedInputs] = {}  # a book is read once

    def check(self) -> None:
        """Raises InputError for what is wrong with the settings or the baseline."""
        game = self._game([self._baseline])
        stages = self._stages([self._baseline.section(game)], game)
        first, *longer = (config.engines[0].limits for config in stages)
        if any(limits.seconds_per_move <= first.seconds_per_move for limits in longer):
            self._emit(
                RunWarning(f"--then {self._then} is no longer than the first test's {first}")
            )

    def tests(self, candidate: NamedEngine) -> tuple[PatchTest, ...]:
        pair = candidate, self._baseline
        game = self._game(pair)
        engines = _named([each.given for each in pair], [each.section(game) for each in pair])
        tests = []
        for config, suffix in zip(self._stages(engines, game), ("", "-then"), strict=False):
            names = (re.sub(r"[^\w.+-]+", "_", spec.name)[:30] for spec in config.engines)
            config = replace(config, title="-vs-".join(names) + suffix)
            log = self._log_of(config, self._inputs[game])
            tests.append(PatchTest(replace(config, log=log), self._inputs[game], pair))
        return tuple(tests)

    def _game(self, engines: Sequence[NamedEngine]) -> GameName:
        answers = [engine.plays for engine in engines if engine.plays]
        return self._configs.game or discovery.commonest_game(answers)

    def _stages(self, engines: Sequence[TomlTable], game: GameName) -> list[Config]:
        """A second test has another seed, or it would replay the openings that gave the pass."""
        first, problems = self._configs.load(engines, game)
        if problems or game not in self._inputs:
            self._inputs[game] = preflight.resolve_inputs(first, problems, self._emit)
        if not self._then:
            return [first]
        second, problems = self._configs.load(engines, game, {"tc": str(self._then)})
        if problems:
            raise InputError(*problems)
        openings = replace(second.openings, seed=(second.openings.seed + 1) % _SEEDS)
        return [first, replace(second, openings=openings)]

    def _log_of(self, config: Config, inputs: ResolvedInputs) -> Path:
        """`--log` is the log of a lone test, and otherwise the folder of the logs."""
        if not self._has_log_flag:
            return _log_in(config.log.parent, config, inputs)
        own = _log_in(config.log, config, inputs)
        if (own / journal.NAME).exists():
            return own
        has_tests = any(config.log.glob(f"*-vs-*/{journal.NAME}"))
        return config.log if (self._is_alone and not has_tests) or _is_its_log(config) else own


def _named(commands: Sequence[str], engines: Sequence[TomlTable]) -> list[TomlTable]:
    names = discovery.distinct_names(commands, [engine.get("name", "") for engine in engines])
    if names[0] == names[1]:
        names = ["candidate", "baseline"]
    return [engine | {"name": name} for engine, name in zip(engines, names, strict=True)]


def _log_in(folder: Path, config: Config, inputs: ResolvedInputs) -> Path:
    """Named by the settings and by the files that they name, so each such test keeps its own."""

    def named(hide: Callable[[Identity], Facts]) -> Path:
        facts: list[object] = [preflight.logged_conditions(config, inputs).facts()]
        for spec in config.engines:
            facts += _engine_facts(spec, hide)
        digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
        return folder / f"{config.title}-{digest[:8]}"

    earlier = named(earlier_facts)
    if (earlier / journal.NAME).exists():
        return earlier
    return named(lambda plain: secrets.without_key(plain.sealed().facts()))


def _engine_facts(spec: EngineSpec, hide: Callable[[Identity], Facts]) -> list[object]:
    """A revision is known by its commit, since two builds of it need not have the same bytes."""
    if spec.source:
        return [hide(plain_identity(spec, spec.source.commit.hash)), str(spec.source.recipe)]
    try:
        return [hide(plain_identity(spec, locate.fingerprint(spec))), side_files.digests(spec)]
    except StartError as error:
        raise InputError(f"engine {spec.name!r}: {error}") from error


def _is_its_log(config: Config) -> bool:
    """Whether `config.log` is of these two builds, at these limits and with this seed."""
    session = next(JournalReader(config.log).skim(Session), None)
    if not session or session.conditions.seed != config.openings.seed:
        return False
    if list(session.engines) != [spec.name for spec in config.engines]:
        return False
    for spec, logged in zip(config.engines, session.engines.values(), strict=True):
        now = plain_identity(
            spec, spec.source.commit.hash if spec.source else locate.fingerprint(spec)
        )
        then = logged.build.commit if logged.build else logged.identity.binary
        if (then, logged.identity.limits) != (now.binary, now.limits):
            return False
    return True

"""Tries an engine before it is trusted with games: its options, its limit and its moves."""

import contextlib
import math
import re
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace

import psutil

from tourney import system
from tourney.engines import side_files
from tourney.engines.check.clock_check import clock_finding
from tourney.engines.check.cpu_check import cpus_wanted
from tourney.engines.check.limit_check import (
    answers,
    limit_objection,
    objection_in_a_run,
    shortened,
)
from tourney.engines.check.limit_form import has_fraction, needs_whole_seconds, reads_wrong_clock
from tourney.engines.check.move_check import book_warning, cut_short, move_objection
from tourney.engines.check.option_check import complaints, rejections
from tourney.engines.check.trial import TrialRunner
from tourney.engines.check.xboard_check import chess960_objection, nps_objection, scores_for_white
from tourney.engines.engine import Engine, Unsaid
from tourney.engines.limits import Limits, OwnClockLimits, WholeSecondLimits
from tourney.engines.loaded import Footprint
from tourney.engines.options import Option
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import EngineStarter
from tourney.errors import StartError
from tourney.games.registry import game_type
from tourney.text.phrases import did_you_mean

THREAD_OPTIONS = ("Threads", "Thread", "USI_Threads", "ThreadNum", "UCT_Threads")
_GPU_THREADS = re.compile(r"UCT_Threads\d*")
HASH_OPTIONS = ("Hash", "USI_Hash")
BOOK_OPTIONS = ("OwnBook", "USI_OwnBook")

# Gives an engine's spec more options, once its handshake has shown which it offers.
ChooseOptions = Callable[[EngineSpec, Sequence[Option]], EngineSpec]


@dataclass(frozen=True)
class CheckResult:
    """Objections and warnings each begin with a verb, to follow the engine's name."""

    title: str
    options: tuple[Option, ...]  # as it advertises them
    threads: int
    footprint: Footprint
    own_book: str | None  # the option that has its book on
    objections: tuple[str, ...]  # reasons to refuse it
    warnings: tuple[str, ...]
    keeps_limit: bool = True
    speed: float | None = None  # nodes a second
    bad_answer: str | None = None  # given in place of a legal move
    cpus: float | None = None  # that it wants while it thinks on a clock, if that was measured
    form: type[Limits] = Limits  # in which its limit reaches it
    scores_for_white: bool = False
    takes_any_position: bool = True

    def conveyed(self, limits: Limits) -> Limits:
        """The config's limits, in the form in which the engine has to play by them."""
        return limits.in_form(self.form)

    def objecting(self, *texts: str) -> "CheckResult":
        return replace(self, objections=(*self.objections, *texts))

    def warning(self, *texts: str) -> "CheckResult":
        return replace(self, warnings=(*self.warnings, *texts))

    @property
    def searches_soundly(self) -> bool:
        return self.keeps_limit and not self.bad_answer

    @property
    def is_ordinary(self) -> bool:
        """If not, a brief check would miss the same thing in other engines of its program."""
        return self.searches_soundly and self.form is Limits and not self.scores_for_white


async def check_engine(starter: EngineStarter, spec: EngineSpec) -> CheckResult:
    """Raises StartError if the engine does not start at all."""
    with contextlib.closing(TrialRunner(starter, await ready_engine(starter, spec))) as runner:
        return await check_running(runner)


async def check_running(runner: TrialRunner) -> CheckResult:
    """For an engine from `ready_engine`. The runner stays open."""
    engine, spec = await runner.engine(), runner.spec
    found = _examine(runner, engine)
    if not found.objections:
        found = found.objecting(*await rejections(runner.starter, engine))
    if engine.missing_features() and not spec.force:
        return found  # a search would only fail for the same reason
    found = await _try_searches(runner, found, engine.unsaid())
    if runner.trials and (spec.force or not found.objections):
        quick = cut_short(runner, max(runner.trials, key=lambda trial: trial.seconds))
        found = replace(found, scores_for_white=await scores_for_white(runner, quick))
    return replace(found, speed=runner.speed, form=type(runner.spec.limits))


async def _try_searches(
    runner: TrialRunner, found: CheckResult, unsaid: Set[Unsaid]
) -> CheckResult:
    """Leaves the runner with the engine's limits in the form that reaches it."""
    spec = runner.spec
    if await needs_whole_seconds(runner):
        runner.spec = replace(spec, limits=spec.limits.in_form(WholeSecondLimits))
    objection = await nps_objection(runner) if "nps" in unsaid else None
    objection = objection or await limit_objection(runner)
    if objection:
        is_silent = not (found.title or any(trial.finished for trial in runner.trials))
        if is_silent and spec.protocol == "xboard":
            objection += '. Does it speak XBoard? If not, leave out protocol = "xboard"'
        elif has_fraction(spec) and spec.limits.movetime:
            whole = math.ceil(spec.limits.movetime)
            objection += f". Many XBoard engines need whole seconds, as in movetime = {whole}"
        return replace(found.objecting(objection), keeps_limit=False)
    first = runner.last_at(shortened(spec.limits))
    if await reads_wrong_clock(runner):
        runner.spec = replace(spec, limits=spec.limits.in_form(OwnClockLimits))
    finding = await clock_finding(runner, first)
    if finding and finding.refuses:
        return found.objecting(finding.text)
    if finding:
        found = found.warning(finding.text)
    objection = await move_objection(runner, first)
    if objection:
        bad_answers = (trial.bad_answer for trial in runner.trials if trial.bad_answer)
        return replace(found.objecting(objection), bad_answer=next(bad_answers, None))
    variant = runner.starter.conditions.rules.variant
    if "variants" in unsaid and variant:
        found = found.warning(f"lists no `variants`, so make sure that it knows {variant}")
    elif "variants" in unsaid:
        objection = await chess960_objection(runner, cut_short(runner, first))
        if objection:
            return found.objecting(objection)
    book = None if found.own_book else book_warning(runner)
    if book:
        found = found.warning(book)
    return replace(found, cpus=await cpus_wanted(runner))


async def check_briefly(
    runner: TrialRunner, harmless: Set[str] = frozenset()
) -> CheckResult | None:
    """Examines the options and makes one very short search. None at any sign of trouble.

    It is for an engine whose program has passed the full check, with these `complaints`.
    """
    engine = await runner.engine()
    if complaints(engine).keys() - harmless or has_fraction(runner.spec):
        return None
    found = _examine(runner, engine)
    if not await answers(runner) or await scores_for_white(runner, runner.trials[-1].limits):
        return None
    return found


async def outage(
    starter: EngineStarter, spec: EngineSpec, failed_trial: bool = False
) -> str | None:
    """Checks an engine again during a run, in a new process. Says why it fails, if it does.

    An engine that had already failed its trial before the run only has to start.
    """
    try:
        with contextlib.closing(TrialRunner(starter, await ready_engine(starter, spec))) as runner:
            objection = None if failed_trial else await objection_in_a_run(runner)
    except StartError as error:
        return f"it does not start: {error}"
    return objection and f"it {objection}"


async def ready_engine(
    starter: EngineStarter, spec: EngineSpec, choose_options: ChooseOptions | None = None
) -> Engine:
    """A new process, ready for a `TrialRunner`. Raises StartError."""
    engine = await starter.launch(spec)
    if choose_options:
        engine.spec = choose_options(engine.spec, tuple(engine.options))
    try:
        await starter.ready(engine, game_type(starter.conditions.rules).test_opening.start)
    except StartError as error:  # a wrong option is the likeliest cause
        raise StartError(
            "; ".join([*_option_objections(engine, engine.spec), str(error)])
        ) from error
    return engine


def can_become(engine: Engine, spec: EngineSpec) -> bool:
    """Whether they differ only in values that a running process can be given."""
    running = engine.spec
    alike = replace(running, name=spec.name, force=spec.force, options=spec.options)
    if replace(alike, limits=spec.limits) != spec or running.limits.kinds != spec.limits.kinds:
        return False
    return running.options.keys() == spec.options.keys() and all(
        (option := engine.options.get(name)) and option.type in ("spin", "check", "combo")
        for name, value in spec.options.items()
        if value != running.options[name]
    )


def _examine(runner: TrialRunner, engine: Engine) -> CheckResult:
    """What can be told without a search."""
    spec = runner.spec
    fixed = {
        name.lower(): setting
        for name, setting in side_files.fixed_options(spec).items()
        if engine.options.get(name)
    }

    def value(name: str) -> str:
        return fixed[name.lower()][0] if name.lower() in fixed else engine.options.value(name) or ""

    def number(*names: str) -> int:
        values = map(value, names)
        return next((int(each) for each in values if each.isdecimal() and len(each) < 12), 0)

    for_each_gpu = (each.name for each in engine.options if _GPU_THREADS.fullmatch(each.name))
    book = next((name for name in BOOK_OPTIONS if value(name) == "true"), None)
    if "no_book" in value("BookFile"):
        book = None
    elif number("BookDepth") and runner.starter.conditions.rules.game == "shogi":
        book = book or "BookDepth"
    overridden = (
        f"takes {name} = {engine.mask(value(name))} from its {fixed[name.lower()][1]}, "
        f"not the config's {engine.mask(given)}"
        for name, given in spec.options.items()
        if name.lower() in fixed and value(name).lower() != given.lower()
    )
    return CheckResult(
        title=engine.title,
        options=tuple(_masked(engine, option) for option in engine.options),
        footprint=_footprint(engine, number(*HASH_OPTIONS) << 20),
        threads=max(1, number(*THREAD_OPTIONS), sum(map(number, for_each_gpu))),
        own_book=book,
        objections=(*_option_objections(engine, spec), *overridden),
        warnings=(),
        takes_any_position=engine.takes_any_position(),
    )


def _masked(engine: Engine, option: Option) -> Option:
    """An engine may offer a default that it read from its environment."""
    choices = tuple(map(engine.mask, option.choices))
    return replace(option, default=engine.mask(option.default), choices=choices)


def _footprint(engine: Engine, hash_bytes: int) -> Footprint:
    """A hash table may take its memory only as it fills."""
    processes, total = system.process_tree(engine.process.pid), 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return Footprint(max(total, hash_bytes), any(map(system.uses_gpu, processes)))


def _option_objections(engine: Engine, spec: EngineSpec) -> Iterator[str]:
    for name, value in spec.options.items():
        if option := engine.options.get(name):
            if wanted := option.objection(value):
                given = engine.mask(value)
                yield f"option {option.name!r} takes {engine.mask(wanted)}, not {given!r}"
        elif not engine.takes_unadvertised(name):
            hint = did_you_mean(name, (option.name for option in engine.options))
            yield f"has no option {name!r}{hint}"
    yield from engine.missing_features()

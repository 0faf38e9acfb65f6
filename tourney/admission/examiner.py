"""Starts the engines of a field, several at a time, to identify and check them."""

import asyncio
import contextlib
import math
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from tourney import system
from tourney.admission.examination import Examination, Lane
from tourney.config.config import Config
from tourney.engines import locate
from tourney.engines.check.engine_check import CheckResult, ChooseOptions
from tourney.engines.identity import signature
from tourney.engines.limits import Limits
from tourney.engines.options import parse_integer
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import EngineStarter, plain_starter
from tourney.errors import StartError
from tourney.events import Emit, Notice

T = TypeVar("T")
_L = TypeVar("_L")

LARGE_FIELD = 50
FULL_CHECKS = 8  # of each program and kind of limit in a large field
_AT_ONCE, _OF_A_GAME = 8, 2  # engines: the most to check at once, and before any has been seen
_LEAST_CPUS = 0.25  # that starting and checking an engine takes, even if it sleeps as it thinks
_QUIET_FIELD = 8  # with no more engines than this, no progress is reported
_PROGRESS_INTERVAL = 3.0  # seconds


async def examine(
    specs: Sequence[EngineSpec],
    starter: EngineStarter,
    emit: Emit,
    in_full: Collection[str] = (),
    choose_options: ChooseOptions | None = None,
) -> dict[str, Examination | StartError]:
    """By name. Of a large field only a sample, and those named, get the full check."""
    distinct = {_key(spec): spec for spec in specs}
    stand_in = {spec.name: distinct[_key(spec)].name for spec in specs}
    lanes = [Lane(starter, choose_options) for _ in range(_places(starter))]
    passes = _Passes(list(distinct.values()), lanes, _Load(starter), emit)
    with contextlib.ExitStack() as stack:
        for lane in lanes:
            stack.callback(lane.close)
        await passes.run({stand_in[name] for name in in_full})
    return {name: passes.results[other] for name, other in stand_in.items()}


async def signing_again(
    engines: Sequence[tuple[EngineSpec, Examination]], starter: EngineStarter, times: int
) -> set[str]:
    """The names of those whose signatures come again in so many new processes."""
    distinct = {_key(spec): (spec, found.observation) for spec, found in engines}
    answers, load = {}, _Load(starter)
    for _, found in engines:
        load.add(found.check)

    async def ask(_: int, key: str) -> None:
        spec, seen = distinct[key]
        answers[key] = await signature.comes_again(starter, spec, seen.signature, seen.time, times)

    await _in_lanes(range(_places(starter)), distinct, ask, load)
    return {spec.name for spec, _ in engines if answers[_key(spec)]}


async def titles(config: Config) -> dict[str, str]:
    """By name, what each engine calls itself. It is empty for one that does not start."""
    by_key = {_handshake_key(spec): spec for spec in config.engines}
    found = dict.fromkeys(by_key, "")

    async def greet(starter: EngineStarter, key: str) -> None:
        with contextlib.suppress(StartError):
            engine = await starter.launch(by_key[key])
            starter.discard(engine)
            found[key] = engine.title

    async with plain_starter(config.conditions, config.hardware) as starter:
        await _in_lanes([starter] * _places(starter), by_key, greet, _Load(starter))
    return {spec.name: found[_handshake_key(spec)] for spec in config.engines}


class _Load:
    """How many engines the machine can check at once, by the largest seen so far."""

    def __init__(self, starter: EngineStarter) -> None:
        self.most = min(_OF_A_GAME, system.core_count())
        self._is_capped = bool(starter.processes.room.max_loaded)
        self._free_memory = system.memory().available
        self._fitting = _AT_ONCE

    def add(self, check: CheckResult) -> None:
        """Off the clock, waiting for a CPU does no harm, and part of a start is spent waiting."""
        cpus = check.threads / 2 if check.cpus is None else check.cpus
        by_cpus = system.core_count() / max(cpus, _LEAST_CPUS)
        by_memory = self._free_memory / 2 / max(1, check.footprint.memory)
        by_gpu = _OF_A_GAME if check.footprint.on_gpu and not self._is_capped else _AT_ONCE
        self.most = self._fitting = max(
            1, min(self._fitting, round(by_cpus), int(by_memory), by_gpu)
        )


class _Passes:
    """First the full checks, then one engine of each kind, then the others of its kind."""

    def __init__(
        self, specs: Sequence[EngineSpec], lanes: Sequence[Lane], load: _Load, emit: Emit
    ) -> None:
        self.results: dict[str, Examination | StartError] = {}
        self._specs, self._lanes, self._load, self._emit = specs, lanes, load, emit
        self._suspect: set[object] = set()  # programs in which a full check found something unusual
        self._models: dict[str, list[Examination]] = defaultdict(list)  # by kind
        self._reported = time.monotonic()

    async def run(self, in_full: Collection[str]) -> None:
        lanes, sample = self._lanes, _sample(self._specs) | set(in_full)
        groups = _by_process([spec for spec in self._specs if spec.name in sample])
        await _in_lanes(lanes, groups, self._in_full, self._load)
        rest = [spec for spec in self._specs if spec.name not in sample]
        firsts = {_kind(spec): spec for spec in rest if _kind(spec) not in self._models}
        await _in_lanes(lanes, firsts.values(), self._briefly, self._load)
        others = sorted((spec for spec in rest if spec.name not in self.results), key=_kind)
        await _in_lanes(lanes, others, self._like_its_kind, self._load)

    async def _in_full(self, lane: Lane, specs: Sequence[EngineSpec]) -> None:
        try:
            results = await lane.in_full(specs)
        except StartError as error:
            for spec in specs:
                self._note(spec, error)
            return
        for spec, found in zip(specs, results, strict=True):
            self._note(spec, found)
            if not found.check.is_ordinary:
                self._suspect.add(_program(spec))

    async def _briefly(self, lane: Lane, spec: EngineSpec) -> None:
        if _program(spec) in self._suspect:
            await self._in_full(lane, [spec])
        else:
            self._note(spec, await _or_error(lane.briefly(spec)))

    async def _like_its_kind(self, lane: Lane, spec: EngineSpec) -> None:
        models = self._models[_kind(spec)][:FULL_CHECKS]
        loaded = [model.observation.contents.always for model in models]
        agree = models and all(files == loaded[0] for files in loaded)
        if agree and _program(spec) not in self._suspect:
            self._note(spec, await _or_error(lane.like(models[0], spec)))
        else:
            await self._briefly(lane, spec)

    def _note(self, spec: EngineSpec, result: Examination | StartError) -> None:
        self.results[spec.name] = result
        if isinstance(result, Examination):
            self._models[_kind(spec)].append(result)
            self._load.add(result.check)
        is_due = time.monotonic() - self._reported > _PROGRESS_INTERVAL
        if is_due and len(self._specs) > _QUIET_FIELD:
            self._reported = time.monotonic()
            self._emit(Notice(f"checked {len(self.results):,} of {len(self._specs):,} engines"))


async def _or_error(work: Awaitable[Examination]) -> Examination | StartError:
    try:
        return await work
    except StartError as error:
        return error


async def _in_lanes(
    lanes: Iterable[_L], items: Iterable[T], work: Callable[[_L, T], Awaitable[None]], load: _Load
) -> None:
    free, freed = list(lanes), asyncio.Event()
    count = len(free)

    async def work_in(lane: _L, item: T) -> None:
        await work(lane, item)
        free.append(lane)
        freed.set()

    async with asyncio.TaskGroup() as group:
        for item in items:
            while count - len(free) >= min(count, load.most):
                freed.clear()
                await freed.wait()
            group.create_task(work_in(free.pop(), item))


def _places(starter: EngineStarter) -> int:
    """A check may start a second process beside its first, so one place stays free."""
    most = starter.processes.room.max_loaded
    return min(most - 1, _AT_ONCE) if most else _AT_ONCE


def _by_process(specs: Sequence[EngineSpec]) -> Iterator[list[EngineSpec]]:
    """Those that differ only in the numbers of their limits, shared out among the cores."""
    groups = defaultdict(list)
    for spec in specs:
        rest = _key(replace(spec, limits=Limits()))
        groups[rest, spec.limits.kinds, signature.short_limits(spec)].append(spec)
    most = min(FULL_CHECKS, math.ceil(len(specs) / system.core_count()))
    for group in groups.values():
        yield from (group[start : start + most] for start in range(0, len(group), most))


def _key(spec: EngineSpec) -> str:
    """The same for engines that differ only in name, which are started once."""
    return repr(replace(spec, name="", force=False, elsewhere=()))


def _handshake_key(spec: EngineSpec) -> str:
    """Engines that differ only in a checkpoint share a handshake."""
    name = locate.resolve("", spec.checkpoint).name if spec.checkpoint else None
    args = [arg for arg in spec.args if not (name and arg.endswith(name))]
    return repr((spec.command, args, spec.folder, spec.cwd, spec.env, spec.protocol))


def _program(spec: EngineSpec) -> object:
    return spec.command, spec.folder, spec.protocol, spec.limits.kinds


def _kind(spec: EngineSpec) -> str:
    """The same for engines that differ only in the numbers of their limits and options."""
    options = {k: v if parse_integer(v) is None else 0 for k, v in spec.options.items()}
    return repr((_program(spec), spec.args, spec.cwd, spec.env, spec.checkpoint, options))


def _sample(specs: Sequence[EngineSpec]) -> set[str]:
    """The names of those that get the full check, from across each program's engines."""
    if len(specs) <= LARGE_FIELD:
        return {spec.name for spec in specs}
    by_program = defaultdict(list)
    for spec in specs:
        by_program[_program(spec)].append(spec.name)
    steps = ((names, math.ceil(len(names) / FULL_CHECKS)) for names in by_program.values())
    return {name for names, step in steps for name in names[::step]}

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
from tourney.engines.check.engine_check import ChooseOptions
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
_AT_ONCE = 8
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
    lanes = [Lane(starter, choose_options) for _ in range(_lanes(starter, len(distinct)))]
    passes = _Passes(list(distinct.values()), lanes, emit)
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
    answers = {}

    async def ask(_: int, key: str) -> None:
        spec, seen = distinct[key]
        answers[key] = await signature.comes_again(starter, spec, seen.signature, seen.time, times)

    await _in_lanes(range(_lanes(starter, len(distinct))), distinct, ask)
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
        await _in_lanes([starter] * _lanes(starter, len(by_key)), by_key, greet)
    return {spec.name: found[_handshake_key(spec)] for spec in config.engines}


class _Passes:
    """First the full checks, then one engine of each kind, then the others of its kind."""

    def __init__(self, specs: Sequence[EngineSpec], lanes: Sequence[Lane], emit: Emit) -> None:
        self.results: dict[str, Examination | StartError] = {}
        self._specs, self._lanes, self._emit = specs, lanes, emit
        self._suspect: set[object] = set()  # programs in which a full check found something unusual
        self._models: dict[str, list[Examination]] = defaultdict(list)  # by kind
        self._reported = time.monotonic()

    async def run(self, in_full: Collection[str]) -> None:
        lanes, sample = self._lanes, _sample(self._specs) | set(in_full)
        groups = _by_process([spec for spec in self._specs if spec.name in sample], len(lanes))
        await _in_lanes(lanes, groups, self._in_full)
        rest = [spec for spec in self._specs if spec.name not in sample]
        firsts = {_kind(spec): spec for spec in rest if _kind(spec) not in self._models}
        await _in_lanes(lanes, firsts.values(), self._briefly)
        others = sorted((spec for spec in rest if spec.name not in self.results), key=_kind)
        await _in_lanes(lanes, others, self._like_its_kind)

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
    lanes: Iterable[_L], items: Iterable[T], work: Callable[[_L, T], Awaitable[None]]
) -> None:
    queue = iter(items)

    async def work_through(lane: _L) -> None:
        for item in queue:
            await work(lane, item)

    async with asyncio.TaskGroup() as group:
        for lane in lanes:
            group.create_task(work_through(lane))


def _lanes(starter: EngineStarter, items: int) -> int:
    """A check may start a second process beside its first, so one place stays free."""
    most = starter.processes.room.max_loaded
    return min(most - 1 if most else _AT_ONCE, _AT_ONCE, system.core_count(), items)


def _by_process(specs: Sequence[EngineSpec], lanes: int) -> Iterator[list[EngineSpec]]:
    """Those that differ only in the numbers of their limits, shared out among the lanes."""
    groups = defaultdict(list)
    for spec in specs:
        rest = _key(replace(spec, limits=Limits()))
        groups[rest, spec.limits.kinds, signature.short_limits(spec)].append(spec)
    most = min(FULL_CHECKS, math.ceil(len(specs) / max(1, lanes)))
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

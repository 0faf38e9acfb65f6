"""Starts the engines of a field, several at a time, to identify and check them."""

import asyncio
import contextlib
import math
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from tourney import system
from tourney.engines import locate
from tourney.engines.check.engine_check import (
    CheckResult,
    can_become,
    check_briefly,
    check_running,
    ready_engine,
)
from tourney.engines.check.option_check import complaints
from tourney.engines.check.trial import TrialRunner
from tourney.engines.conditions import Conditions
from tourney.engines.identity import signature
from tourney.engines.identity.observer import Observation, Observer
from tourney.engines.options import Option, parse_integer
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import EngineStarter, plain_starter
from tourney.errors import StartError
from tourney.events import Emit, Notice

T = TypeVar("T")

LARGE_FIELD = 50
FULL_CHECKS = 8  # of each program and kind of limit in a large field
_AT_ONCE = 8
_QUIET_FIELD = 8  # with no more engines than this, no progress is reported
_PROGRESS_INTERVAL = 3.0  # seconds


@dataclass(frozen=True)
class Examination:
    observation: Observation
    check: CheckResult
    fingerprint: str
    in_full: bool = True

    @property
    def signature(self) -> str | None:
        """Several threads do not search alike twice, though they may seem to for a while."""
        return self.observation.signature if self.in_full and self.check.threads == 1 else None


async def offered_options(
    specs: Sequence[EngineSpec], conditions: Conditions
) -> dict[str, tuple[Option, ...] | StartError]:
    """By name, from a handshake. Engines that differ only in a checkpoint share one."""
    groups = defaultdict(list)
    for spec in specs:
        groups[_handshake_key(spec, conditions)].append(spec)
    offers = {}

    async def greet(starter: EngineStarter, group: list[EngineSpec]) -> None:
        offer = None
        for spec in group:
            if offer is None or (isinstance(offer, StartError) and spec.checkpoint):
                offer = await _offered(starter, spec)
            offers[spec.name] = offer

    await _with_starter(conditions, groups.values(), greet)
    return offers


async def examine(
    specs: Sequence[EngineSpec], conditions: Conditions, emit: Emit, in_full: Collection[str] = ()
) -> dict[str, Examination | StartError]:
    """By name. Of a large field only a sample, and those named, get the full check."""
    distinct = {_key(spec): spec for spec in specs}
    stand_in = {spec.name: distinct[_key(spec)].name for spec in specs}
    passes = _Passes(list(distinct.values()), conditions, emit)
    await passes.run({stand_in[name] for name in in_full})
    return {name: passes.results[other] for name, other in stand_in.items()}


async def signing_again(
    engines: Sequence[tuple[EngineSpec, Examination]], conditions: Conditions, times: int
) -> set[str]:
    """The names of those whose signatures come again in so many new processes."""
    distinct = {_key(spec): (spec, found.observation) for spec, found in engines}
    answers = {}

    async def ask(starter: EngineStarter, key: str) -> None:
        spec, seen = distinct[key]
        answers[key] = await signature.comes_again(starter, spec, seen.signature, seen.time, times)

    await _with_starter(conditions, distinct, ask)
    return {spec.name for spec, _ in engines if answers[_key(spec)]}


class _Lane:
    """Examines one engine at a time."""

    def __init__(self, conditions: Conditions) -> None:
        self.observer = Observer(conditions)
        self._shared: TrialRunner | None = None
        self._model: Examination | None = None  # of the engines that share that process
        self._harmless: set[str] = set()  # complaints of engines that then passed the full check

    async def in_full(self, spec: EngineSpec) -> Examination:
        self._stop_sharing()
        fingerprint = await asyncio.to_thread(locate.fingerprint, spec)
        return Examination(*await self.observer.observe(spec, check_running), fingerprint)

    async def briefly(self, spec: EngineSpec) -> Examination:
        self._stop_sharing()
        fingerprint = await asyncio.to_thread(locate.fingerprint, spec)
        observation, check = await self.observer.observe(spec, check_briefly)
        if check is None:
            return await self.in_full(spec)
        return Examination(observation, check, fingerprint, in_full=False)

    async def like(self, model: Examination, spec: EngineSpec) -> Examination:
        """For an engine that differs from `model` only in numbers, and so may share a process."""
        check, said = None, set[str]()
        with contextlib.suppress(StartError):
            runner = await self._share(model, spec)
            said = set(complaints(await runner.engine()))
            check = await check_briefly(runner, self._harmless)
        if check is None:
            found = await self.in_full(spec)
            if not found.check.objections:
                self._harmless |= said
            return found
        if self.observer.loaded_more_than(model.observation):
            return await self.briefly(spec)
        return replace(model, check=check, in_full=False)

    async def close(self) -> None:
        self._stop_sharing()
        await self.observer.aclose()

    async def _share(self, model: Examination, spec: EngineSpec) -> TrialRunner:
        shared = self._shared
        if shared and self._model is model and can_become(await shared.engine(), spec):
            shared.spec = spec
            await shared.new_game(spec.options)
            return shared
        self._stop_sharing()
        shared = TrialRunner(self.observer, await ready_engine(self.observer, spec))
        self._shared, self._model = shared, model
        return shared

    def _stop_sharing(self) -> None:
        if self._shared:
            self._shared.close()
        self._shared = None
        self.observer.forget()


class _Passes:
    """First the full checks, then one engine of each kind, then the others of its kind."""

    def __init__(self, specs: Sequence[EngineSpec], conditions: Conditions, emit: Emit) -> None:
        self.results: dict[str, Examination | StartError] = {}
        self._specs, self._conditions, self._emit = specs, conditions, emit
        self._suspect: set[object] = set()  # programs in which a full check found something unusual
        self._models: dict[str, list[Examination]] = defaultdict(list)  # by kind
        self._reported = time.monotonic()

    async def run(self, in_full: Collection[str]) -> None:
        sample = _sample(self._specs) | set(in_full)
        async with contextlib.AsyncExitStack() as stack:
            lanes = [_Lane(self._conditions) for _ in range(_lanes(len(self._specs)))]
            for lane in lanes:
                stack.push_async_callback(lane.close)
            await _in_lanes(lanes, [s for s in self._specs if s.name in sample], self._in_full)
            rest = [spec for spec in self._specs if spec.name not in sample]
            firsts = {_kind(spec): spec for spec in rest if _kind(spec) not in self._models}
            await _in_lanes(lanes, firsts.values(), self._briefly)
            others = sorted((spec for spec in rest if spec.name not in self.results), key=_kind)
            await _in_lanes(lanes, others, self._like_its_kind)

    async def _in_full(self, lane: _Lane, spec: EngineSpec) -> None:
        found = await self._note(spec, lane.in_full(spec))
        if found and not found.check.is_ordinary:
            self._suspect.add(_program(spec))

    async def _briefly(self, lane: _Lane, spec: EngineSpec) -> None:
        examine = lane.in_full if _program(spec) in self._suspect else lane.briefly
        await self._note(spec, examine(spec))

    async def _like_its_kind(self, lane: _Lane, spec: EngineSpec) -> None:
        models = self._models[_kind(spec)][:FULL_CHECKS]
        loaded = [model.observation.contents.always for model in models]
        agree = models and all(files == loaded[0] for files in loaded)
        if agree and _program(spec) not in self._suspect:
            await self._note(spec, lane.like(models[0], spec))
        else:
            await self._briefly(lane, spec)

    async def _note(self, spec: EngineSpec, work: Awaitable[Examination]) -> Examination | None:
        found = None
        try:
            self.results[spec.name] = found = await work
            self._models[_kind(spec)].append(found)
        except StartError as error:
            self.results[spec.name] = error
        is_due = time.monotonic() - self._reported > _PROGRESS_INTERVAL
        if is_due and len(self._specs) > _QUIET_FIELD:
            self._reported = time.monotonic()
            self._emit(Notice(f"checked {len(self.results):,} of {len(self._specs):,} engines"))
        return found


_L = TypeVar("_L")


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


async def _with_starter(
    conditions: Conditions,
    items: Collection[T],
    work: Callable[[EngineStarter, T], Awaitable[None]],
) -> None:
    if items:
        async with plain_starter(conditions) as starter:
            await _in_lanes([starter] * _lanes(len(items)), items, work)


def _lanes(items: int) -> int:
    return min(_AT_ONCE, system.core_count(), items)


async def titles(specs: Sequence[EngineSpec], conditions: Conditions) -> dict[str, str]:
    """By name, what each calls itself. It is empty for one that does not start."""
    by_key = {_handshake_key(spec, conditions): spec for spec in specs}
    found = dict.fromkeys(by_key, "")

    async def greet(starter: EngineStarter, key: str) -> None:
        with contextlib.suppress(StartError):
            engine = await starter.launch(by_key[key])
            starter.discard(engine)
            found[key] = engine.title

    async with plain_starter(conditions) as starter:
        await _in_lanes([starter] * _lanes(len(by_key)), by_key, greet)
    return {spec.name: found[_handshake_key(spec, conditions)] for spec in specs}


async def _offered(starter: EngineStarter, spec: EngineSpec) -> tuple[Option, ...] | StartError:
    try:
        engine = await starter.launch(spec)
    except StartError as error:
        return error
    starter.discard(engine)
    return tuple(engine.options)


def _key(spec: EngineSpec) -> str:
    """The same for engines that differ only in name, which are started once."""
    return repr(replace(spec, name="", force=False, elsewhere=()))


def _handshake_key(spec: EngineSpec, conditions: Conditions) -> str:
    name = locate.resolve("", spec.checkpoint).name if spec.checkpoint else None
    args = [arg for arg in spec.args if not (name and arg.endswith(name))]
    return repr((spec.command, args, spec.folder, spec.cwd, spec.env, spec.protocol, conditions))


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

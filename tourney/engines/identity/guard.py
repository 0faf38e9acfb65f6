"""Keeps an engine that has changed since it was admitted from playing under its name."""

import asyncio
import contextlib
import hashlib
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from tourney.engines import locate
from tourney.engines.check.trial import TrialRunner
from tourney.engines.conditions import Conditions
from tourney.engines.engine import Engine
from tourney.engines.hardware import on_device, uses_device
from tourney.engines.identity import signature
from tourney.engines.identity.contents import Contents
from tourney.engines.identity.observer import Observer
from tourney.engines.identity.own_writes import written_in_games
from tourney.engines.identity.stamps import Stamps
from tourney.engines.limits import Limits
from tourney.engines.loaded import EngineProcesses, Footprint
from tourney.engines.process.traffic import Traffic
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import EngineStarter
from tourney.errors import StartError

OTHER_SEARCHES = "its searches of fixed positions give other results"
_RETRY_PAUSES = (0.0, 0.1, 0.5)


@dataclass(frozen=True)
class KnownEngine:
    """An admitted engine as plain data: all that is needed to start it, and to know it again."""

    spec: EngineSpec  # as it plays: perhaps from a copy, with more options, or as a later version
    fingerprint: str = ""  # by which a cluster's worker picks its build
    contents: Contents | None = None  # None for another build, which the user declares equal
    signature: str | None = None
    stamps: Stamps | None = field(default_factory=Stamps)  # None until this machine has seen it
    failed_trial: bool = False  # so failing one during the run shows no outage
    forgets: bool = False  # it was seen to begin each game as a new process would
    footprint: Footprint = field(default_factory=Footprint)


@dataclass(frozen=True)
class EngineSetup:
    """An engine on the terms of a tournament: all that a machine needs to let it play."""

    engine: KnownEngine
    conditions: Conditions
    tablebase_pieces: int | None = None  # that the conditions' tables must cover
    traffic: Path | None = None  # the file for all that is said to and by it

    @cached_property
    def identity(self) -> str:
        """The same for setups that play alike. A name counts only in a traffic log."""
        return self._digest(self.engine)

    @cached_property
    def process_key(self) -> str:
        """The same for setups that can share a process.

        A limit is given anew for each search. But an engine that remembers earlier games would play
        better for what it found under a longer one. Options are never set again for another engine,
        since nothing shows whether a program reads one only as it starts.
        """
        engine, limits = self.engine, self.engine.spec.limits
        if not engine.forgets:
            return self.identity
        # The margin reaches a USI engine as an option.
        spec = replace(engine.spec, limits=Limits(time_margin=limits.time_margin))
        return self._digest(replace(engine, spec=spec, signature=None), limits.kinds, type(limits))

    def _digest(self, engine: KnownEngine, *more: object) -> str:
        spec = engine.spec if self.traffic else replace(engine.spec, name="")
        files = sorted(engine.contents.digests.items()) if engine.contents else None
        engine = replace(engine, spec=spec, contents=None, stamps=None, footprint=Footprint())
        facts = replace(self, engine=engine), files, more
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


async def confirm(engine: KnownEngine, starter: EngineStarter) -> KnownEngine:
    """The engine with stamps that are up to date. Raises StartError, saying what has changed.

    It is started and observed only if it might now load other files.
    """
    if engine.stamps == Stamps():
        return engine
    try:
        return await _confirm(engine, starter)
    except StartError:
        known = await _with_own_writes(engine, starter)
        if known is engine:
            raise
    return await _confirm(known, starter)


async def _with_own_writes(engine: KnownEngine, starter: EngineStarter) -> KnownEngine:
    """The same object if it writes no more files in games than was known."""
    if not engine.contents or not engine.contents.traced:
        return engine
    with contextlib.suppress(StartError):
        if await asyncio.to_thread(locate.fingerprint, engine.spec) == engine.fingerprint:
            written = await written_in_games(engine.spec, starter)
            if not set(written) <= set(engine.contents.written):
                stamps = engine.stamps and engine.stamps.without(written)
                return replace(engine, contents=engine.contents.writing(written), stamps=stamps)
    return engine


async def _confirm(engine: KnownEngine, starter: EngineStarter) -> KnownEngine:
    await _check_files(engine)
    if engine.stamps and not await asyncio.to_thread(engine.stamps.may_load_others):
        return engine
    found, _ = await Observer(starter).observe(engine.spec, _no_check)
    known = engine.contents or found.contents
    changes = list(known.changes_to(found.contents))
    if not changes and signature.contradicts(engine.signature, found.signature):
        taken, times = found.signature, signature.WITNESSES
        if await signature.comes_again(starter, engine.spec, taken, found.time, times):
            changes.append(OTHER_SEARCHES)
    if changes:
        when = "since the run began" if engine.stamps else "on this machine"
        raise StartError(f"it is another engine {when}: {'; '.join(changes)}")
    contents = found.contents.continuing(known)
    earlier = engine.stamps.loaded if engine.stamps else {}
    stamps = replace(found.stamps, loaded={**earlier, **found.stamps.loaded})
    return replace(engine, contents=contents, stamps=stamps.without(contents.written))


class GuardedStarter(EngineStarter):
    """Starts the processes of one engine, and only as it was admitted."""

    def __init__(
        self,
        setup: EngineSetup,
        processes: EngineProcesses,
        device: str | None,
        traffic: Traffic | None,
    ) -> None:
        device = device if uses_device(setup.engine.spec) else None
        super().__init__(setup.conditions, processes, device, traffic)
        self.known, self.footprint = setup.engine, setup.engine.footprint
        self.key = setup.process_key, device  # of its idle processes
        self._spec = on_device(setup.engine.spec, device)
        self._unguarded = EngineStarter(setup.conditions, processes, device)
        self._unguarded.footprint = self.footprint
        self._confirming = asyncio.Lock()
        self._loading: weakref.WeakSet[Engine] = weakref.WeakSet()

    async def acquire(self, start: str, options: Mapping[str, str]) -> Engine:
        """A process that is ready for a new game. One that died while idle is replaced."""
        for failures, pause in enumerate(_RETRY_PAUSES):
            if failures > 1:  # they may hold what it lacks, such as processes or a GPU's memory
                await self.processes.unload_idle()
            if pause:
                await asyncio.sleep(pause)
            try:
                engine = self.processes.take_idle(self.key) or await self.launch(self._spec)
                engine.spec = self._spec  # it may have played with other limits
                await self.ready(engine, start, options)
                return engine
            except StartError as error:
                failure = error
                self.processes.discard_idle(self.key)
        raise failure

    async def launch(self, spec: EngineSpec) -> Engine:
        async with self._confirming:
            self.known = await confirm(self.known, self._unguarded)
        engine = await super().launch(spec)
        if self.known.stamps and self.known.stamps.loaded:
            self._loading.add(engine)
        return engine

    async def ready(
        self, engine: Engine, start: str, options: Mapping[str, str] | None = None
    ) -> None:
        """A file may also change while a new process is on its way to loading it."""
        await super().ready(engine, start, options)
        if engine in self._loading:
            self._loading.remove(engine)
            await self._prepare(engine, _check_files(self.known))


async def _check_files(engine: KnownEngine) -> None:
    change = await asyncio.to_thread(engine.stamps.changed_file) if engine.stamps else None
    if change:
        raise StartError(f"{change} since the run began; put the old one back")


async def _no_check(_: TrialRunner) -> None:
    pass

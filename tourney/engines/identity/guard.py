"""Keeps an engine that has changed since it was admitted from playing under its name."""

import asyncio
import weakref
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from tourney.engines.check.trial import TrialRunner
from tourney.engines.conditions import Conditions
from tourney.engines.engine import Engine
from tourney.engines.identity import signature
from tourney.engines.identity.contents import Contents
from tourney.engines.identity.observer import Observer
from tourney.engines.identity.stamps import Stamps
from tourney.engines.pool import EnginePool
from tourney.engines.process.traffic import Traffic
from tourney.engines.spec import EngineSpec
from tourney.errors import StartError

OTHER_SEARCHES = "its searches of fixed positions give other results"


@dataclass(frozen=True)
class KnownEngine:
    """An admitted engine as plain data: all that is needed to start it, and to know it again."""

    spec: EngineSpec  # as it plays: perhaps from a copy, with more options, or as a later version
    fingerprint: str = ""  # by which a cluster's worker picks its build
    contents: Contents | None = None  # None for another build, which the user declares equal
    signature: str | None = None
    stamps: Stamps | None = field(default_factory=Stamps)  # None until this machine has seen it
    failed_trial: bool = False  # so failing one during the run shows no outage


async def confirm(engine: KnownEngine, conditions: Conditions) -> KnownEngine:
    """The engine with stamps that are up to date. Raises StartError, saying what has changed.

    It is started and observed only if it might now load other files.
    """
    if engine.stamps == Stamps():
        return engine
    await _check_files(engine)
    if engine.stamps and not await asyncio.to_thread(engine.stamps.may_load_others):
        return engine
    observer = Observer(conditions)
    try:
        found, _ = await observer.observe(engine.spec, _no_check)
        known = engine.contents or found.contents
        changes = list(known.changes_to(found.contents))
        if not changes and signature.contradicts(engine.signature, found.signature):
            assert found.signature
            if await signature.is_lasting(observer, engine.spec, found.signature):
                changes.append(OTHER_SEARCHES)
    finally:
        await observer.close()
    if changes:
        when = "since the run began" if engine.stamps else "on this machine"
        raise StartError(f"it is another engine {when}: {'; '.join(changes)}")
    contents = found.contents.continuing(known)
    earlier = engine.stamps.loaded if engine.stamps else {}
    stamps = replace(found.stamps, loaded={**earlier, **found.stamps.loaded})
    return replace(engine, contents=contents, stamps=stamps.without(contents.written))


class GuardedPool(EnginePool):
    """Starts only the engines that it has been given, and only as they were admitted."""

    def __init__(
        self, conditions: Conditions, *, tick: float, max_idle: int, traffic: Traffic | None
    ) -> None:
        super().__init__(conditions, tick=tick, max_idle=max_idle, traffic=traffic)
        self.engines: dict[str, KnownEngine] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._loading: weakref.WeakSet[Engine] = weakref.WeakSet()

    def add(self, engines: Iterable[KnownEngine]) -> None:
        for engine in engines:
            self.engines[engine.spec.name] = engine
            self.discard_idle(engine.spec)  # another build may have had this name

    async def launch(self, spec: EngineSpec) -> Engine:
        async with self._locks[spec.name]:
            known = self.engines[spec.name]
            confirmed = await confirm(known, self.conditions)
            if self.engines[spec.name] is known:
                self.engines[spec.name] = confirmed
        engine = await super().launch(spec)
        if confirmed.stamps and confirmed.stamps.loaded:
            self._loading.add(engine)
        return engine

    async def ready(
        self, engine: Engine, start: str, options: Mapping[str, str] | None = None
    ) -> None:
        """A file may also change while a new process is on its way to loading it."""
        await super().ready(engine, start, options)
        if engine in self._loading:
            self._loading.remove(engine)
            await self._prepare(engine, _check_files(self.engines[engine.spec.name]))


async def _check_files(engine: KnownEngine) -> None:
    change = await asyncio.to_thread(engine.stamps.changed_file) if engine.stamps else None
    if change:
        raise StartError(f"{change} since the run began; put the old one back")


async def _no_check(_: TrialRunner) -> None:
    pass

"""Plays games on this machine. Each worker process has one host."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tourney import system
from tourney.engines.check.engine_check import outage
from tourney.engines.conditions import Conditions
from tourney.engines.engine import Engine
from tourney.engines.identity.guard import GuardedPool, KnownEngine
from tourney.engines.process.child import Process
from tourney.engines.process.stopwatch import COARSE_TICK, FINE_TICK
from tourney.engines.process.traffic import Traffic
from tourney.errors import EngineUnavailable, StartError
from tourney.games.chess.tablebase import Tablebase
from tourney.games.rules import Excuse, Reason
from tourney.play.game import GameRunner
from tourney.play.job import Job, OptionValues, Outcome
from tourney.play.live import LivePublisher

# A shutdown kills the engines and us in no fixed order. If we are next, the game is cancelled
# during this pause and the engine is not blamed.
_PAUSE_AFTER_CRASH = 0.2


def max_idle(slots: int) -> int:
    """How many engine processes wait between games, besides the two that each slot is using."""
    return max(8, 2 * slots)


class Host:
    def __init__(
        self,
        engines: Sequence[KnownEngine],
        conditions: Conditions,
        slots: int,
        traffic: Traffic | None = None,
        *,
        idle: int | None = None,
        live: Path | None = None,
        alone: bool = False,
    ) -> None:
        """`idle` overrides `max_idle`. The games in progress are published in `live`, a folder.

        `alone` says that the event loop has nothing to do but play one game at a time.
        """
        self._alone = alone
        system.allow_many_files()
        folders = [Path(folder) for folder in conditions.syzygy]
        self._tablebase = Tablebase(folders) if folders else None
        idle = max_idle(slots) if idle is None else idle
        self.pool = GuardedPool(conditions, tick=COARSE_TICK, max_idle=idle, traffic=traffic)
        self.add_engines(engines)
        self._live = LivePublisher(live)
        self._unavailable: dict[str, str] = {}  # by name, why its last start or check failed

    def add_engines(self, engines: Sequence[KnownEngine]) -> None:
        """Lets later jobs name more engines."""
        self.pool.add(engines)
        if any(engine.spec.limits.timed for engine in engines):
            self.pool.watch.tick = FINE_TICK

    async def play(self, job: Job, cpus: Sequence[int] = ()) -> Outcome:
        """Raises EngineUnavailable if the game cannot begin, because an engine is not working.

        One that exits, hangs or moves illegally in the game is checked. If it fails that too, its
        forfeit is excused as an outage, and it has to pass the check before it plays here again.
        """
        names = job.first, job.second
        for name in names:
            if name in self._unavailable:
                await self._check_again(name)
        engines: list[Engine] = []
        try:
            for name, options in zip(names, job.options, strict=True):
                engines.append(await self._acquire(name, job.opening.start, options))
                if cpus:
                    system.pin(engines[-1].process.pid, cpus)
            probe = self._tablebase.probe if self._tablebase else None
            game = GameRunner((engines[0], engines[1]), job.opening, self.pool.conditions, probe)
            with self._live.showing(job, game.moves, game.move_infos), self._reading(engines):
                outcome = await game.play()
        except BaseException:
            for engine in engines:
                self.pool.discard(engine)
            raise
        for side, engine in enumerate(engines):
            if side == game.failed:
                self.pool.discard(engine)  # at once: the check may need its memory or its GPU
            else:
                self.pool.release(engine)
        if game.failed is None:
            return outcome
        return await self._after_failure(names[game.failed], outcome)

    async def close(self) -> None:
        self._live.close()
        await self.pool.close()
        if self._tablebase:
            self._tablebase.close()

    async def _after_failure(self, name: str, outcome: Outcome) -> Outcome:
        if name not in self._unavailable:
            with contextlib.suppress(EngineUnavailable):
                await self._check_again(name)
        cause = self._unavailable.get(name)
        if outcome.ending.reason is Reason.CRASH:
            await asyncio.sleep(_PAUSE_AFTER_CRASH)
        if not cause:
            return outcome
        assert outcome.forfeit
        forfeit = replace(outcome.forfeit, excuse=Excuse.OUTAGE, cause=cause)
        return replace(outcome, forfeit=forfeit)

    def _reading(self, engines: Sequence[Engine]) -> contextlib.AbstractContextManager[None]:
        """Reading directly saves CPU time but may see a move a little late: never on a clock."""
        if self._alone and not any(engine.spec.limits.timed for engine in engines):
            return Process.reading_directly([engine.process for engine in engines])
        return contextlib.nullcontext()

    async def _acquire(self, name: str, start: str, options: OptionValues) -> Engine:
        try:
            return await self.pool.acquire(self.pool.engines[name].spec, start, dict(options))
        except StartError as error:
            raise self._set_unavailable(name, f"it does not start: {error}") from error

    async def _check_again(self, name: str) -> None:
        engine = self.pool.engines[name]
        cause = await outage(self.pool, engine.spec, engine.failed_trial)
        if cause:
            raise self._set_unavailable(name, cause)
        if self._unavailable.pop(name, None):
            self.pool.discard_idle(engine.spec)  # they date from before the repair

    def _set_unavailable(self, name: str, cause: str) -> EngineUnavailable:
        self._unavailable[name] = cause
        self.pool.discard_idle(self.pool.engines[name].spec)
        return EngineUnavailable(name, cause)

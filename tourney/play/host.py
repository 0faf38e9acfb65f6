"""Plays games on this machine. The runner has one host, and so has each worker of a cluster."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from tourney.engines.conditions import Conditions
from tourney.engines.engine import Engine
from tourney.engines.pool import EnginePool
from tourney.engines.process import system
from tourney.engines.process.stopwatch import COARSE_TICK, FINE_TICK
from tourney.engines.process.traffic import Traffic
from tourney.engines.spec import EngineSpec
from tourney.games.chess.tablebase import Tablebase
from tourney.games.rules import Reason
from tourney.play.game import GameRunner
from tourney.play.job import Job, Outcome

# A shutdown kills the engines and us in no fixed order. If we are next, the game is cancelled
# during this pause and the engine is not blamed.
_PAUSE_AFTER_CRASH = 0.2


def max_idle(slots: int) -> int:
    """How many engine processes wait between games, besides the two that each slot is using."""
    return max(8, 2 * slots)


class Host:
    def __init__(
        self,
        specs: Sequence[EngineSpec],
        conditions: Conditions,
        fingerprints: Mapping[str, str],
        slots: int,
        traffic: Traffic | None = None,
        environ: Mapping[str, str] = os.environ,
        idle: int | None = None,
    ) -> None:
        system.allow_many_files()
        self.specs = {spec.name: spec for spec in specs}
        self._fingerprints = dict(fingerprints)
        folders = [Path(folder) for folder in conditions.syzygy]
        self._tablebase = Tablebase(folders) if folders else None
        self.pool = EnginePool(
            conditions,
            tick=FINE_TICK if any(spec.limits.timed for spec in specs) else COARSE_TICK,
            max_idle=max_idle(slots) if idle is None else idle,
            fingerprints=self._fingerprints,
            traffic=traffic,
            environ=environ,
        )

    def add_engines(self, specs: Sequence[EngineSpec], fingerprints: Mapping[str, str]) -> None:
        self.specs.update({spec.name: spec for spec in specs})
        self._fingerprints.update(fingerprints)
        if any(spec.limits.timed for spec in specs):
            self.pool.watch.tick = FINE_TICK

    async def play(self, job: Job, cpus: Sequence[int] = ()) -> Outcome:
        """Raises StartError if an engine cannot be started; no game is scored for that."""
        pool = self.pool
        engines: list[Engine] = []
        try:
            for name in (job.first, job.second):
                engines.append(await pool.acquire(self.specs[name], job.opening.start))
                if cpus:
                    system.pin(engines[-1].process.pid, cpus)
            probe = self._tablebase.probe if self._tablebase else None
            pair = engines[0], engines[1]
            outcome = await GameRunner(pair, job.opening, pool.conditions, pool.watch, probe).play()
            if outcome.ending.reason is Reason.CRASH:
                await asyncio.sleep(_PAUSE_AFTER_CRASH)
        except BaseException:
            for engine in engines:
                pool.discard(engine)
            raise
        for engine in engines:
            pool.release(engine)
        return outcome

    async def close(self) -> None:
        await self.pool.close()
        if self._tablebase:
            self._tablebase.close()

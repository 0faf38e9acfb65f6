"""Plays games on this machine. Each worker process has one host."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tourney import system
from tourney.engines.check.engine_check import outage
from tourney.engines.engine import Engine
from tourney.engines.identity.guard import EngineSetup, GuardedStarter
from tourney.engines.process.child import Process
from tourney.engines.process.stopwatch import COARSE_TICK, FINE_TICK
from tourney.engines.process.traffic import Traffic
from tourney.engines.starter import EngineProcesses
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
    """Knows engines by identity, so it can play for any number of tournaments."""

    def __init__(self, idle: int, *, alone: bool = False) -> None:
        """It keeps at most `idle` engine processes between games.

        `alone` says that the event loop has nothing to do but play one game at a time.
        """
        system.allow_many_files()
        self.starters: dict[str, GuardedStarter] = {}  # by identity
        self._alone = alone
        self._processes = EngineProcesses(COARSE_TICK, idle)
        self._unavailable: dict[str, str] = {}  # by identity, why its last start or check failed
        self._tablebases: dict[tuple[str, ...], Tablebase] = {}  # by their folders
        self._traffic: dict[Path, Traffic] = {}
        self._live: dict[str | None, LivePublisher] = {}  # by folder

    def add(self, setup: EngineSetup) -> None:
        """Lets games have this engine. One that is known already keeps its processes."""
        syzygy, path = setup.conditions.syzygy, setup.traffic
        if syzygy and syzygy not in self._tablebases:
            self._tablebases[syzygy] = Tablebase([Path(folder) for folder in syzygy])
        if path and path not in self._traffic:
            self._traffic[path] = Traffic(path)
        if setup.identity not in self.starters:
            traffic = self._traffic[path] if path else None
            self.starters[setup.identity] = GuardedStarter(setup, self._processes, traffic)
        if setup.engine.spec.limits.timed:
            self._processes.watch.tick = FINE_TICK

    async def play(
        self, job: Job, identities: Sequence[str], live: str | None = None, cpus: Sequence[int] = ()
    ) -> Outcome:
        """`identities` are of the job's two engines. The game is published in `live`, a folder.

        Raises EngineUnavailable if the game cannot begin, because an engine is not working. One
        that exits, hangs or moves illegally in the game is checked. If it fails that too, its
        forfeit is excused as an outage, and it has to pass the check before it plays here again.
        """
        names = job.first, job.second
        for name, identity in zip(names, identities, strict=True):
            if identity in self._unavailable:
                cause = await self._check_again(identity)
                if cause:
                    raise EngineUnavailable(name, cause)
        conditions = self.starters[identities[0]].conditions
        probe = self._tablebases[conditions.syzygy].probe if conditions.syzygy else None
        engines: list[Engine] = []
        try:
            for name, identity, options in zip(names, identities, job.options, strict=True):
                engines.append(await self._acquire(name, identity, job.opening.start, options))
                if cpus:
                    system.pin(engines[-1].process.pid, cpus)
            game = GameRunner((engines[0], engines[1]), job.opening, conditions, probe)
            showing = self._publisher(live).showing(job, game.moves, game.move_infos)
            with showing, self._reading(engines):
                outcome = await game.play()
        except BaseException:
            for engine in engines:
                self._processes.discard(engine)
            raise
        for side, engine in enumerate(engines):
            if side == game.failed:
                self._processes.discard(engine)  # at once: the check may need its memory or its GPU
            else:
                self._processes.release(identities[side], engine)
        if game.failed is None:
            return outcome
        return await self._after_failure(identities[game.failed], outcome)

    async def close(self) -> None:
        for publisher in self._live.values():
            publisher.close()
        await self._processes.close()
        for tablebase in self._tablebases.values():
            tablebase.close()
        for traffic in self._traffic.values():
            traffic.close()

    def _publisher(self, folder: str | None) -> LivePublisher:
        """Those of tournaments that have stopped playing here make way for a new one."""
        if folder not in self._live:
            for other in [each for each, publisher in self._live.items() if publisher.is_idle]:
                self._live.pop(other).close()
            self._live[folder] = LivePublisher(Path(folder) if folder else None)
        return self._live[folder]

    async def _after_failure(self, identity: str, outcome: Outcome) -> Outcome:
        cause = self._unavailable.get(identity) or await self._check_again(identity)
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

    async def _acquire(self, name: str, identity: str, start: str, options: OptionValues) -> Engine:
        try:
            return await self.starters[identity].acquire(start, dict(options))
        except StartError as error:
            self._unavailable[identity] = cause = f"it does not start: {error}"
            raise EngineUnavailable(name, cause) from error

    async def _check_again(self, identity: str) -> str | None:
        """Why the engine is not working, if it is not."""
        starter = self.starters[identity]
        cause = await outage(starter, starter.known.spec, starter.known.failed_trial)
        had_failed = self._unavailable.pop(identity, None)
        if cause:
            self._unavailable[identity] = cause
        if cause or had_failed:
            self._processes.discard_idle(identity)  # they date from before the fault or the repair
        return cause

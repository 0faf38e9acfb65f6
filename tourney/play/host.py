"""Plays games on this machine. Each worker process has one host."""

import asyncio
import contextlib
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tourney import system
from tourney.engines.check.engine_check import outage
from tourney.engines.engine import Engine
from tourney.engines.identity.guard import EngineSetup, GuardedStarter
from tourney.engines.loaded import EngineProcesses, Room
from tourney.engines.process.child import Process
from tourney.engines.process.stopwatch import COARSE_TICK, FINE_TICK
from tourney.engines.process.traffic import Traffic
from tourney.errors import EngineUnavailable, StartError
from tourney.games.chess.tablebase import Tablebase
from tourney.games.rules import Excuse, Reason
from tourney.play.game import GameRunner
from tourney.play.job import Job, Outcome
from tourney.play.live import LivePublisher

# A shutdown kills the engines and us in no fixed order. If we are next, the game is cancelled
# during this pause and the engine is not blamed.
_PAUSE_AFTER_CRASH = 0.2
_LOAD_SHARE = 0.06  # of a slot's time, that starting engines may take
_MOST_ROUNDS_A_LOAD = 64


class Place(NamedTuple):
    """Where on the machine a game is played."""

    room: Room = Room()
    device: str | None = None
    cpus: Sequence[int] = ()  # that it has to itself


class Loaded(NamedTuple):
    """What a host's next game in the same place would cost."""

    keys: frozenset[str] = frozenset()  # the process keys of the engines that need no start
    rounds_a_load: int = 1  # so many make starting an engine a small part of the time
    is_full: bool = False  # it has had to end idle engines to start others


class Host:
    """Knows engines by identity, so it can play for any number of tournaments."""

    def __init__(self, *, alone_with: Sequence[int] | None = None) -> None:
        """`alone_with` says that the loop only plays one game at a time, and reads these pipes."""
        system.allow_many_files()
        self.setups: dict[str, EngineSetup] = {}  # by identity
        self.processes = EngineProcesses(COARSE_TICK)
        self._alone_with = alone_with
        self._starters: dict[tuple[str, str | None], GuardedStarter] = {}  # by identity and device
        self._unavailable: dict[GuardedStarter, str] = {}  # why its last start or check failed
        self._load_seconds = self._game_seconds = 0.0  # lately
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
        self.setups.setdefault(setup.identity, setup)
        if setup.engine.spec.limits.timed:
            self.processes.watch.tick = FINE_TICK

    def starter(self, identity: str, place: Place) -> GuardedStarter:
        self.processes.room, key = place.room, (identity, place.device)
        if key not in self._starters:
            setup = self.setups[identity]
            traffic = self._traffic[setup.traffic] if setup.traffic else None
            self._starters[key] = GuardedStarter(setup, self.processes, place.device, traffic)
        return self._starters[key]

    def loaded(self, place: Place) -> Loaded:
        idle = self.processes.idle_keys()
        keys = frozenset(key for key, device in idle if device in (None, place.device))
        rounds = round(self._load_seconds / (_LOAD_SHARE * 2 * max(self._game_seconds, 1e-3)))
        return Loaded(keys, max(1, min(rounds, _MOST_ROUNDS_A_LOAD)), self.processes.has_unloaded)

    async def play(
        self, job: Job, identities: Sequence[str], place: Place, live: str | None = None
    ) -> Outcome:
        """`identities` are of the job's two engines. The game is published in `live`, a folder.

        Raises EngineUnavailable if the game cannot begin, because an engine is not working. One
        that exits, hangs or moves illegally in the game is checked. If it fails that too, its
        forfeit is excused as an outage, and it has to pass the check before it plays here again.
        """
        names = job.first, job.second
        starters = [self.starter(identity, place) for identity in identities]
        for name, starter in zip(names, starters, strict=True):
            if starter in self._unavailable:
                cause = await self._check_again(starter)
                if cause:
                    raise EngineUnavailable(name, cause)
        conditions = starters[0].conditions
        probe = self._tablebases[conditions.syzygy].probe if conditions.syzygy else None
        by_side: dict[int, Engine] = {}
        try:
            # One that is loaded comes first, or it might be ended to make room for the other.
            idle = self.processes.idle_keys()
            for side in sorted((0, 1), key=lambda side: starters[side].key not in idle):
                by_side[side] = await self._acquire(names[side], starters[side], job, side)
                if place.cpus:
                    system.pin(by_side[side].process.pid, place.cpus)
            await self.processes.settle()
            engines = by_side[0], by_side[1]
            game = GameRunner(engines, job.opening, conditions, probe)
            showing = self._publisher(live).showing(job, game.moves, game.move_infos)
            began = time.perf_counter()
            with showing, self._reading(engines):
                outcome = await game.play()
            self._game_seconds = _lately(self._game_seconds, time.perf_counter() - began)
        except BaseException:
            for engine in by_side.values():
                self.processes.discard(engine)
            raise
        for side, engine in enumerate(engines):
            if side == game.failed:
                self.processes.discard(engine)  # at once: the check may need its memory or its GPU
            else:
                self.processes.release(starters[side].key, engine)
        if game.failed is None:
            return outcome
        return await self._after_failure(starters[game.failed], outcome)

    async def close(self) -> None:
        for publisher in self._live.values():
            publisher.close()
        await self.processes.aclose()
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

    async def _after_failure(self, starter: GuardedStarter, outcome: Outcome) -> Outcome:
        cause = self._unavailable.get(starter) or await self._check_again(starter)
        if outcome.ending.reason is Reason.CRASH:
            await asyncio.sleep(_PAUSE_AFTER_CRASH)
        if not cause:
            return outcome
        assert outcome.forfeit
        forfeit = replace(outcome.forfeit, excuse=Excuse.OUTAGE, cause=cause)
        return replace(outcome, forfeit=forfeit)

    def _reading(self, engines: Sequence[Engine]) -> contextlib.AbstractContextManager[None]:
        """Reading directly saves CPU time but may see a move a little late: never on a clock."""
        if self._alone_with is not None and not any(engine.spec.limits.timed for engine in engines):
            return Process.reading_directly(
                [engine.process for engine in engines], self._alone_with
            )
        return contextlib.nullcontext()

    async def _acquire(self, name: str, starter: GuardedStarter, job: Job, side: int) -> Engine:
        is_new, began = starter.key not in self.processes.idle_keys(), time.perf_counter()
        try:
            engine = await starter.acquire(job.opening.start, dict(job.options[side]))
        except StartError as error:
            self._unavailable[starter] = cause = f"it does not start: {error}"
            raise EngineUnavailable(name, cause) from error
        if is_new:
            self._load_seconds = _lately(self._load_seconds, time.perf_counter() - began)
        return engine

    async def _check_again(self, starter: GuardedStarter) -> str | None:
        """Why the engine is not working, if it is not."""
        cause = await outage(starter, starter.known.spec, starter.known.failed_trial)
        had_failed = self._unavailable.pop(starter, None)
        if cause:
            self._unavailable[starter] = cause
        if cause or had_failed:
            self.processes.discard_idle(starter.key)  # they are from before the fault or repair
        return cause


def _lately(mean: float, value: float) -> float:
    """A moving mean, which is 0 before its first value."""
    return mean + (value - mean) / 8 if mean else value

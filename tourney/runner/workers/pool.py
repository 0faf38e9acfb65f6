"""Shares a machine's slots among worker processes, and replaces a process that dies."""

import asyncio
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from tourney import system
from tourney.engines.identity.guard import KnownEngine
from tourney.engines.process.reaper import Reaper
from tourney.errors import RunError
from tourney.play.host import max_idle
from tourney.play.job import Job
from tourney.runner.workers.messages import PlayedGame, Setup
from tourney.runner.workers.process import WorkerProcess

_MANY_WORKERS = 24  # past this number, workers save memory by taking several slots each
_MOST_SLOTS = 4  # of a worker, unless there are more slots than cores
_MAX_DEATHS = 10  # of one worker's processes, with no game finished between them


def share_slots(slots: int, cores: int, engines: int) -> list[range]:
    """The slots of each worker.

    A worker with one slot is fastest, since it runs on the core that its engine has just left. But
    an idle engine serves only its own worker, so in a larger field several slots share theirs.
    """
    each = min(_MOST_SLOTS, math.ceil(engines / _engines_per_slot(slots)))
    count = min(math.ceil(slots / each), cores, max(_MANY_WORKERS, math.ceil(slots / _MOST_SLOTS)))
    return [range(slots * n // count, slots * (n + 1) // count) for n in range(count)]


def share_idle(own_slots: int, slots: int, engines: int) -> int:
    """How many engine processes a worker may keep between games."""
    if own_slots == 1 and engines <= _engines_per_slot(slots):
        return int(_engines_per_slot(slots))
    return max_idle(slots) * own_slots // slots


def _engines_per_slot(slots: int) -> float:
    """The two that play, and the slot's share of the idle ones."""
    return 2 + max_idle(slots) / slots


@dataclass
class _Share:
    slots: range
    process: WorkerProcess | None = None
    deaths: int = 0


class WorkerPool:
    def __init__(
        self,
        setup: Setup,
        slots: int,
        cpus: Sequence[Sequence[int]] = (),
        notify: Callable[[str], None] = lambda _: None,
        environ: Mapping[str, str] = os.environ,
    ) -> None:
        """`cpus` are each slot's own, if games are to be pinned."""
        system.allow_many_files()
        self._setup, self._cpus, self._notify = setup, cpus, notify
        ranges = share_slots(slots, system.core_count(), len(setup.engines))
        self._shares = [_Share(each) for each in ranges]
        self._by_slot = [share for share in self._shares for _ in share.slots]
        self._reaper = Reaper(environ)

    async def play(self, slot: int, job: Job) -> PlayedGame:
        """Raises WorkerLost, EngineUnavailable or RunError. Cancelling it stops the game."""
        share = self._by_slot[slot]
        cpus = self._cpus[slot] if self._cpus else ()
        game: PlayedGame = await self._process(share).ask("play", job, cpus)
        share.deaths = 0
        return game

    async def speed(self) -> float | None:
        """The nodes a second of the first engine that plays on a clock."""
        speed: float | None = await self._process(self._shares[0]).ask("speed")
        return speed

    def add_engines(self, engines: Sequence[KnownEngine]) -> None:
        """One with a known name takes the place of the old one."""
        by_name = {engine.spec.name: engine for engine in (*self._setup.engines, *engines)}
        self._setup = replace(self._setup, engines=tuple(by_name.values()))
        for share in self._shares:
            if share.process:
                share.process.tell("add_engines", tuple(engines))

    async def close(self) -> None:
        try:
            await asyncio.gather(*(s.process.close() for s in self._shares if s.process))
        finally:
            self._reaper.close()

    def _process(self, share: _Share) -> WorkerProcess:
        """A worker starts with its first request."""
        if share.process:
            return share.process
        if share.deaths >= _MAX_DEATHS:
            raise RunError(
                f"a worker process died {share.deaths} times without finishing a game; "
                "the machine may be out of memory"
            )
        slots = len(share.slots)
        idle = share_idle(slots, len(self._by_slot), len(self._setup.engines))
        on_loss = partial(self._lose, share)
        share.process = WorkerProcess(self._reaper, self._setup, slots, idle, on_loss)
        if self._cpus:
            system.pin(share.process.pid, [cpu for n in share.slots for cpu in self._cpus[n]])
        return share.process

    def _lose(self, share: _Share, what: str) -> None:
        share.process = None
        share.deaths += 1
        self._notify(f"warning: a worker process {what}; its unfinished games are played again")

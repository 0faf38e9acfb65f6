"""The part of a run that lives in a Dask worker. It plays in worker processes, like a local run.

A run holds its place by a lease that each call from the runner renews. So however the runner ends,
its engines do not stay on in a worker that serves others afterwards.
"""

import asyncio
import contextlib
import logging
import os
import tempfile
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import dask.config

from tourney.cluster.builds import Builds, check_tables, find_builds
from tourney.cluster.pool_thread import PoolThread
from tourney.engines.conditions import Conditions
from tourney.errors import TourneyError
from tourney.play.job import Job
from tourney.play.live import LIVE_FILES
from tourney.runner.workers.messages import PlayedGame, Setup
from tourney.runner.workers.pool import WorkerPool
from tourney.runner.workers.process import WorkerLost

LEASE = 20.0


@dataclass(frozen=True)
class WorkerSetup:
    engines: Mapping[str, Builds]
    conditions: Conditions
    tablebase_pieces: int | None


class Request(NamedTuple):
    start: Mapping[int, tuple[int, Job]]  # each game's slot and job, by its serial number
    stop: Collection[int]
    wait: float  # seconds for which the reply may wait for a game to finish
    live: bool  # whether to send the games in progress


class Reply(NamedTuple):
    finished: Mapping[int, PlayedGame | BaseException]
    live: Mapping[str, bytes]  # the files of games in progress, by name
    notices: list[str]


class HostedRun:
    def __init__(self, worker: Any, token: str, setup: Setup, slots: int) -> None:
        self._worker, self._token = worker, token
        self._folder = tempfile.TemporaryDirectory(prefix="tourney-", ignore_cleanup_errors=True)
        self._notices: list[str] = []
        self._games: dict[int, asyncio.Task[PlayedGame]] = {}
        self._finished: dict[int, PlayedGame | BaseException] = {}
        self._any_finished = asyncio.Event()
        setup = replace(setup, live=Path(self._folder.name))
        environ = engine_environment(worker)
        self.pool = PoolThread(WorkerPool(setup, slots, (), self._notices.append, environ))
        self._renewed = time.monotonic()
        self._lease = asyncio.create_task(self._hold())
        worker.extensions[token] = self
        logging.getLogger("distributed.worker").addFilter(_is_not_about_our_calls)

    async def exchange(self, request: Request) -> Reply:
        self._renewed = time.monotonic()
        for serial, (slot, job) in request.start.items():
            self._games[serial] = asyncio.create_task(self.pool.play(slot, job))
            self._games[serial].add_done_callback(partial(self._finish, serial))
        for serial in self._games.keys() & request.stop:
            self._games[serial].cancel()
        if not request.wait:
            return Reply({}, {}, [])
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(request.wait):
                await self._any_finished.wait()
        notices = [self._notices.pop(0) for _ in range(len(self._notices))]  # a thread adds to it
        reply = Reply(self._finished, self._live() if request.live else {}, notices)
        self._finished = {}
        self._any_finished.clear()
        return reply

    async def close(self) -> None:
        """Dask calls this too, when the worker shuts down."""
        if self._lease is not asyncio.current_task():
            self._lease.cancel()
        for game in self._games.values():
            game.cancel()
        await asyncio.gather(*self._games.values(), return_exceptions=True)
        await self.pool.close()
        self._folder.cleanup()

    def _finish(self, serial: int, game: "asyncio.Task[PlayedGame]") -> None:
        del self._games[serial]
        self._finished[serial] = (
            WorkerLost() if game.cancelled() else game.exception() or game.result()
        )
        self._any_finished.set()

    def _live(self) -> dict[str, bytes]:
        files = {}
        for path in Path(self._folder.name).glob(LIVE_FILES):
            with contextlib.suppress(OSError):
                files[path.name] = path.read_bytes()
        return files

    async def _hold(self) -> None:
        while (left := self._renewed + LEASE - time.monotonic()) > 0:
            await asyncio.sleep(left)
        await release(self._token, self._worker)


def engine_environment(worker: Any) -> dict[str, str]:
    """Ours, without what Dask's nanny has set: an engine should play the same here as anywhere.

    The nanny keeps a value that the user has set, so only its own values are taken out.
    """
    added = {}
    if worker.nanny:
        added = {"PYTHONHASHSEED": 6640, **dask.config.get("distributed.nanny.pre-spawn-environ")}
    return {name: value for name, value in os.environ.items() if value != str(added.get(name))}


def _is_not_about_our_calls(record: logging.LogRecord) -> bool:
    """Dask would log a line for every game."""
    return record.args != (exchange.__name__,)


async def register(
    token: str, setup: WorkerSetup, name: str, slots: int, dask_worker: Any
) -> str | None:
    """Readies the worker for games, or says why it cannot play them."""
    await release(token, dask_worker)
    try:
        await asyncio.to_thread(check_tables, setup.conditions, setup.tablebase_pieces)
        found = await asyncio.to_thread(find_builds, setup.engines)
    except (TourneyError, ValueError) as error:
        return str(error)
    own = Setup(found, setup.conditions, machine=name)
    HostedRun(dask_worker, token, own, slots)
    return None


async def add_engines(token: str, engines: Mapping[str, Builds], dask_worker: Any) -> str | None:
    """Says why the worker cannot play with these engines, if it cannot."""
    try:
        found = await asyncio.to_thread(find_builds, engines)
    except TourneyError as error:
        return str(error)
    dask_worker.extensions[token].pool.add_engines(found)
    return None


async def measure(token: str, dask_worker: Any) -> float | None:
    """The nodes a second of the first engine that plays on a clock."""
    hosted: HostedRun = dask_worker.extensions[token]
    return await hosted.pool.speed()


async def exchange(token: str, request: Request, dask_worker: Any) -> Reply:
    """Starts and stops games, and collects finished ones. Raises KeyError if the lease ran out."""
    hosted: HostedRun = dask_worker.extensions[token]
    return await hosted.exchange(request)


async def release(token: str, dask_worker: Any) -> None:
    if hosted := dask_worker.extensions.pop(token, None):
        await hosted.close()

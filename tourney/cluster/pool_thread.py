"""A worker pool on an event loop of its own. On Windows, Dask's loop cannot read a pipe."""

import asyncio
import threading
from collections.abc import Coroutine, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from tourney import system
from tourney.engines.identity.guard import KnownEngine
from tourney.play.job import Job
from tourney.runner.workers.messages import PlayedGame
from tourney.runner.workers.pool import WorkerPool

T = TypeVar("T")


class PoolThread:
    """Has the methods of `WorkerPool`, for callers on another loop."""

    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool
        self._closed = asyncio.Event()
        started: Future[asyncio.AbstractEventLoop] = Future()

        async def serve() -> None:
            started.set_result(asyncio.get_running_loop())
            await self._closed.wait()

        threading.Thread(target=system.run, args=(serve(),), name="tourney", daemon=True).start()
        self._loop = started.result()

    async def play(self, slot: int, job: Job) -> PlayedGame:
        return await self._there(self._pool.play(slot, job))

    async def speed(self) -> float | None:
        return await self._there(self._pool.speed())

    def add_engines(self, engines: Sequence[KnownEngine]) -> None:
        self._loop.call_soon_threadsafe(self._pool.add_engines, engines)

    async def close(self) -> None:
        try:
            await self._there(self._pool.close())
        finally:
            self._loop.call_soon_threadsafe(self._closed.set)

    async def _there(self, call: Coroutine[Any, Any, T]) -> T:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, self._loop))

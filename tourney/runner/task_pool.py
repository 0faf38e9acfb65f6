"""A bounded number of concurrent jobs: the safe part of asyncio-pool.

Its `spawn` swallows a cancellation if it has to wait, so we spawn only into a free slot. Its
`cancel` loses track of a task that has not begun, so we let every task begin first.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Generic, TypeVar

from asyncio_pool import AioPool

T = TypeVar("T")


async def uninterrupted(work: Awaitable[T]) -> T:
    """A cancellation takes effect once the work is done, unless that has failed."""
    task = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.wait([task])
        task.result()
        raise


class TaskPool(Generic[T]):
    def __init__(self, size: int, on_finish: Callable[[], None]) -> None:
        self._pool = AioPool(size)
        self._on_finish = on_finish
        self._running: set[asyncio.Future[T]] = set()
        self._finished: list[asyncio.Future[T]] = []

    @property
    def free(self) -> int:
        """How many more jobs may be spawned now."""
        return int(self._pool.size) - max(len(self._pool), len(self._running))

    @property
    def idle(self) -> bool:
        """Whether every job has finished, and its result has been taken."""
        return not (self._running or self._finished)

    async def spawn(self, job: Coroutine[Any, Any, T]) -> None:
        assert self.free
        future = await self._pool.spawn(job)
        self._running.add(future)
        future.add_done_callback(self._finish)

    def results(self) -> list[T]:
        """The results that have come since the last call. Raises a job's exception."""
        results = []
        while self._finished:
            results.append(self._finished.pop(0).result())
        return results

    async def cancel(self) -> None:
        """Returns when no job is left running, even if it is cancelled itself."""
        await uninterrupted(self._cancel())

    async def _cancel(self) -> None:
        await asyncio.sleep(0)
        await self._pool.cancel()
        if self._running:
            await asyncio.wait(self._running)

    def _finish(self, future: "asyncio.Future[T]") -> None:
        future.exception()  # read, so that asyncio does not complain of one that we drop
        self._running.discard(future)
        self._finished.append(future)
        self._on_finish()

"""Waiting for Dask in a way that can always be cancelled."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")


async def within(seconds: float, call: Awaitable[T]) -> T:
    """The call's result, or TimeoutError.

    Python 3.11's `wait_for` drops a cancellation that comes together with the result, and
    `asyncio.timeout` trusts the call to pass one on. A loop that misses one never ends.
    """
    task = asyncio.ensure_future(call)
    task.add_done_callback(lambda _: task.cancelled() or task.exception())  # or asyncio logs it
    try:
        if not (await asyncio.wait([task], timeout=seconds))[0]:
            raise TimeoutError
        return task.result()
    finally:
        task.cancel()

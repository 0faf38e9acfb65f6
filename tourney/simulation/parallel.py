"""Runs a function over a range of numbers on several cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import TypeVar

from tourney import system

T = TypeVar("T")


def spread(
    work: Callable[[int], T], count: int, processes: int | None, on_done: Callable[[], None] | None
) -> list[T]:
    """`work(0)` to `work(count - 1)`, in order. No worker outlives the call, however it ends."""
    results: list[T] = []
    processes = min(count, processes or system.core_count(), system.MAX_POOL_PROCESSES)
    with _mapper(work, count, processes) as finished:
        for result in finished:
            results.append(result)
            if on_done is not None:
                on_done()
    return results


@contextmanager
def _mapper(work: Callable[[int], T], count: int, processes: int) -> Iterator[Iterator[T]]:
    if processes <= 1:
        yield map(work, range(count))
        return
    context = multiprocessing.get_context("spawn")
    parent, our_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(processes, context, _start_worker, (parent,))
    # On an error `our_end` closes first, so the pool does not wait for the work in hand.
    with parent, pool, our_end:
        with system.interrupts_blocked():
            futures = [pool.submit(work, number) for number in range(count)]
        yield (future.result() for future in futures)
        pool.shutdown()


def _start_worker(parent: Connection) -> None:
    """Leave Ctrl-C to the parent, and exit as soon as it closes its end of the pipe, or dies."""

    def watch() -> None:
        try:
            parent.poll(None)
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()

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

T = TypeVar("T")

_THREAD_SETTINGS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(
    work: Callable[[int], T], count: int, processes: int | None, on_done: Callable[[], None] | None
) -> list[T]:
    """`work(0)` to `work(count - 1)`, in order. No worker outlives the call, however it ends."""
    processes = min(count, processes or cores())
    results: list[T] = []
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
    lifeline, held = context.Pipe(duplex=False)
    with (
        lifeline,
        ProcessPoolExecutor(processes, context, _start_worker, (lifeline,)) as pool,
        held,
    ):
        with _one_thread_each():
            finished = pool.map(work, range(count), chunksize=1 + count // 1000)
        yield finished
        pool.shutdown()


def _start_worker(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and exit as soon as it lets go of the lifeline, or dies."""

    def watch() -> None:
        try:
            lifeline.poll(None)
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """Workers started here keep numpy to one thread, since they already fill the cores."""
    unset = [name for name in _THREAD_SETTINGS if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "1"))
    try:
        yield
    finally:
        for name in unset:
            del os.environ[name]

"""Runs a function over a range of numbers on several cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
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
    results: list[T] = []
    with _mapper(work, count, min(count, processes or cores())) as finished:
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
    pool = ProcessPoolExecutor(processes, context, _start_worker, (lifeline,))
    # On an error `held` closes first, so the pool does not wait for the work in hand.
    with lifeline, pool, held:
        with _inherited_settings():
            futures = [pool.submit(work, number) for number in range(count)]
        yield (future.result() for future in futures)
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
def _inherited_settings() -> Iterator[None]:
    """Workers started here keep numpy to one thread, and ignore Ctrl-C even while they start."""
    with ExitStack() as undo:
        for name in _THREAD_SETTINGS:
            if name not in os.environ:
                os.environ[name] = "1"
                undo.callback(os.environ.pop, name)
        if hasattr(signal, "pthread_sigmask"):
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield

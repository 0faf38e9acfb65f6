"""Waiting for engines' output without the event loop, where the system makes that cheap."""

import contextlib
import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator

# Takes the longest wait in seconds and the most events wanted; returns each pipe with its events.
Wait = Callable[[float, int], list[tuple[int, int]]]


@contextlib.contextmanager
def waiting_directly(pipes: Iterable[int]) -> Iterator[Wait | None]:
    """A function that waits until one of the pipes can be read. Only Linux has one.

    In here a thread that wakes does not take the CPU from an engine. So it reads a short search's
    output once, at the end, and not line by line. A child process would inherit that scheduling
    policy, so none may be started in here.
    """
    if sys.platform != "linux":
        yield None
        return
    with select.epoll() as epoll, contextlib.ExitStack() as undo:
        for pipe in pipes:
            epoll.register(pipe, select.EPOLLIN)
        with contextlib.suppress(OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                undo.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        yield epoll.poll

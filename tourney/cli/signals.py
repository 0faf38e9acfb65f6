"""Ctrl-C, SIGTERM and a closed terminal all mean the same: stop soon, and tidily."""

import signal
from collections.abc import Callable, Coroutine
from types import FrameType
from typing import Any, TypeVar

from tourney import system

T = TypeVar("T")


def _on_stop(action: Callable[[], object]) -> None:
    """Acts on the first signal only: one Ctrl-C often arrives twice, by way of a wrapper."""
    acted = False

    def handle(number: int, frame: FrameType | None) -> None:
        nonlocal acted
        if not acted:
            acted = True
            action()

    for number in system.STOP_SIGNALS:
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # under nohup
            signal.signal(number, handle)


def _interrupt() -> None:
    raise KeyboardInterrupt


def install() -> None:
    _on_stop(_interrupt)
    system.catch_console_close()


def execute(main: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`. A stop signal cancels `main`, which may still return a result."""
    import asyncio

    with asyncio.Runner(loop_factory=system.new_event_loop) as runner:
        loop = runner.get_loop()
        task = loop.create_task(main)
        _on_stop(lambda: loop.call_soon_threadsafe(task.cancel))
        try:
            return loop.run_until_complete(task)
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        finally:
            _on_stop((lambda: None) if task.cancelling() else _interrupt)

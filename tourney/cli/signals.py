"""Ctrl-C, SIGTERM and SIGHUP all mean the same: stop soon, and tidily."""

import asyncio
import signal
from collections.abc import Callable, Coroutine
from types import FrameType
from typing import Any, TypeVar

from tourney.engines.process.system import STOP_SIGNALS

T = TypeVar("T")


def _on_stop(action: Callable[[], object]) -> None:
    """Acts on the first signal only: one Ctrl-C often arrives twice, by way of a wrapper."""
    acted = False

    def handle(number: int, frame: FrameType | None) -> None:
        nonlocal acted
        if not acted:
            acted = True
            action()

    for number in STOP_SIGNALS:
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # under nohup
            signal.signal(number, handle)


def _interrupt() -> None:
    raise KeyboardInterrupt


def install() -> None:
    _on_stop(_interrupt)


def execute(main: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`. A stop signal cancels `main`, which may still return a result."""
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        task = loop.create_task(main)
        _on_stop(lambda: loop.call_soon_threadsafe(task.cancel))
        try:
            return loop.run_until_complete(task)
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        finally:
            _on_stop((lambda: None) if task.cancelling() else _interrupt)

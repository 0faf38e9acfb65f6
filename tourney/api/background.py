"""A tournament in a thread of its own, so that the caller's thread or event loop stays free."""

import asyncio
import logging
import os
import threading
from collections import deque
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from tourney import system
from tourney.errors import RunError
from tourney.events import Message
from tourney.runner.progress import Event, Progress, Sink
from tourney.runner.run import Execute
from tourney.standings.kinds import Standings

T = TypeVar("T")


class BackgroundRun:
    def __init__(self, work: Callable[[Sink, Execute], Standings]) -> None:
        """`work` is given a sink for events, and a way to run coroutines that `stop` cancels."""
        self.result: Future[Standings | None] = Future()  # None if stopped before it had begun
        self._latest: deque[Progress] = deque(maxlen=1)
        self._lock = threading.Lock()
        self._stopped = False
        self._task: asyncio.Task[Any] | None = None
        self._work = work
        self._owner = os.getpid()  # the child of a fork has no copy of the run's thread
        threading.Thread(target=self._run, name="tourney", daemon=True).start()

    def emit(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._latest.append(event)
        elif isinstance(event, Message):
            logging.getLogger("tourney").warning(str(event))

    def wants_progress(self, elapsed: float) -> bool:
        return True

    def news(self, cancel: threading.Event | asyncio.Event | None) -> Standings | None:
        """The latest standings, unless they have been taken. Stops the run if `cancel` is set."""
        if cancel and cancel.is_set():
            self.stop()
            return None
        return self._latest.pop().standings if self._latest else None

    def wait(self, seconds: float) -> bool:
        """Whether `result` is set."""
        if os.getpid() != self._owner:
            raise RunError("this process was forked during the run, which goes on in its parent")
        return bool(wait([self.result], seconds).done)

    def close(self) -> None:
        """Stops the run and waits for its end."""
        if os.getpid() == self._owner:
            self.stop()
            wait([self.result])

    def stop(self) -> None:
        """`result` is set once the engines have gone and the log is closed."""
        with self._lock:
            if self._task and not self._stopped:
                self._task.get_loop().call_soon_threadsafe(self._task.cancel)
            self._stopped = True

    def _run(self) -> None:
        try:
            self.result.set_result(self._work(self, self._execute))
        except asyncio.CancelledError:
            self.result.set_result(None)
        except BaseException as error:
            self.result.set_exception(error)

    def _execute(self, main: Coroutine[Any, Any, T]) -> T:
        with asyncio.Runner(loop_factory=system.new_event_loop) as runner:
            loop = runner.get_loop()
            with self._lock:
                self._task = task = loop.create_task(main)
                if self._stopped:
                    loop.call_soon(task.cancel)
            try:
                return loop.run_until_complete(task)
            finally:
                with self._lock:
                    self._task = None

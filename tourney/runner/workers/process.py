"""One worker process, as its parent sees it."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable
from typing import Any

from tourney import system
from tourney.engines.process.reaper import Reaper
from tourney.errors import RunError
from tourney.runner.pool import SlotLost
from tourney.runner.workers.link import Link
from tourney.runner.workers.memory import OUT_OF_MEMORY

PING_INTERVAL = 2.0
# Silence is counted in pings, not seconds: the time for which we were suspended is not its fault.
_SILENT_PINGS = 15
_EXIT_GRACE = 5.0


class WorkerProcess:
    def __init__(
        self,
        reaper: Reaper,
        machine: str | None,
        slots: int,
        on_loss: Callable[[str], None],
    ) -> None:
        """`on_loss` is told what happened, if the process ends without being asked to."""
        self.known: set[str] = set()  # the identities of the engines that have played there
        self._reaper, self._on_loss = reaper, on_loss
        self._loop = asyncio.get_running_loop()
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._ended = asyncio.Event()
        self._closing = False
        self._silence = 0
        self._link = Link(self._receive, self._end)
        self._link.send((machine, slots))
        try:
            with contextlib.ExitStack() as theirs, contextlib.ExitStack() as ours:
                their_reading, writing = system.open_pipe()
                theirs.enter_context(their_reading)
                ours.enter_context(writing)
                reading, their_writing = system.open_pipe()
                theirs.enter_context(their_writing)
                ours.enter_context(reading)
                numbers = their_reading.fileno(), their_writing.fileno()
                self._child = reaper.spawn_module(f"{__package__}.worker_main", numbers)
                ours.pop_all()
        except OSError as error:
            raise RunError(f"cannot start a worker process: {error.strerror}") from error
        self.pid = self._child.pid
        self._connecting = asyncio.create_task(self._link.connect(reading, writing))
        self._timer = self._loop.call_later(PING_INTERVAL, self._ping)

    @property
    def alive(self) -> bool:
        return not self._ended.is_set()

    def _tell(self, method: str, *arguments: object) -> int:
        number = next(self._numbers)
        self._link.send((number, method, arguments))
        return number

    async def ask(self, method: str, *arguments: object) -> Any:
        """Calls a method of `Worker` in the process. Cancelling this cancels that."""
        if not self.alive:
            raise SlotLost
        number = self._tell(method, *arguments)
        self._waiting[number] = self._loop.create_future()
        try:
            answer = await self._waiting[number]
        except asyncio.CancelledError:
            self._link.send((number, None))
            raise
        finally:
            del self._waiting[number]
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def close(self) -> None:
        self._closing = True
        self._link.send(None)
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_EXIT_GRACE):
                    await self._ended.wait()
        finally:
            self._end()

    def _receive(self, message: tuple[int, object]) -> None:
        self._silence = 0
        self._resolve(*message)

    def _resolve(self, number: int, answer: object) -> None:
        waiter = self._waiting.get(number)
        if waiter and not waiter.done():
            waiter.set_result(answer)

    def _ping(self) -> None:
        self._silence += 1
        if self._silence > _SILENT_PINGS:
            self._end("does not answer")
            return
        if self._silence > 1:
            self._tell("ping")
        self._timer = self._loop.call_later(PING_INTERVAL, self._ping)

    def _end(self, what: str = "has died") -> None:
        if not self.alive:
            return
        self._ended.set()
        self._timer.cancel()
        self._link.abort()
        self._reaper.kill(self._child)
        if self._child.wait() == OUT_OF_MEMORY:
            what = "ran out of memory"
        for number in self._waiting:
            self._resolve(number, SlotLost())
        if not self._closing:
            self._on_loss(what)

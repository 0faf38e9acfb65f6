"""One Dask worker, as the runner sees it: sends it games and collects their results.

Games are not Dask tasks. The runner keeps one call open to each worker, which carries new games
there and finished ones back. So no worker's results wait for another's, a game is started only
once, and games that end together share one call.
"""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence, Set
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, TypeVar

from tourney.cluster import worker
from tourney.cluster.builds import BuildSender
from tourney.engines.hardware import Hardware
from tourney.engines.identity.guard import EngineSetup
from tourney.runner.pool import Fixture, PlayedGame, Pool, Slot, SlotLost

PATIENCE = 10.0  # seconds of silence after which a worker or the scheduler counts as gone
_WAIT = 1.0  # the longest that a call waits for a game to finish
_REFILL = 0.005  # the longest that the next call waits for the freed slots to get their games
_REGISTER_TIMEOUT = 600.0  # fingerprinting large networks takes a while

T = TypeVar("T")


class Unfit(Exception):
    """The worker cannot play with the pool's engines."""


class RemoteWorker:
    def __init__(
        self, client: Any, token: str, name: str, address: str, slots: int, hardware: Hardware
    ) -> None:
        self.name, self.address, self.slots, self.hardware = name, address, slots, hardware
        self.speed: float | None = None
        self._client, self._token = client, token
        self.builds = BuildSender(self._call)
        self._serials = itertools.count()
        self._games: dict[int, asyncio.Future[PlayedGame | BaseException]] = {}
        self._to_start: dict[int, tuple[Slot, Fixture]] = {}
        self._to_stop: list[int] = []
        self._known: set[str] = set()  # the identities of the engines that the worker has found
        self._news = asyncio.Event()  # there is something to send
        self._all_busy = asyncio.Event()

    async def register(self, setups: Sequence[EngineSetup]) -> None:
        """Raises Unfit, or what `serve` raises."""
        if not self.slots:
            raise Unfit("other workers on its machine have all of max_loaded")
        try:
            theirs = await self._call(PATIENCE, version, "tourney")
        except PackageNotFoundError as error:
            raise Unfit("tourney is not installed there") from error
        if theirs != version("tourney"):
            raise Unfit(f"it has tourney {theirs}, and this is {version('tourney')}")
        self.builds = BuildSender(self._call)
        await self.builds.send(setups)
        arguments = self._token, setups, self.name, self.slots, self.hardware
        objection = await self._call(_REGISTER_TIMEOUT, worker.register, *arguments)
        if objection:
            raise Unfit(objection)
        self._known = {setup.identity for setup in setups}
        # A slow engine must not outlast the lease.
        with contextlib.suppress(TimeoutError, SlotLost):
            self.speed = await self._call(PATIENCE, worker.measure, self._token)

    async def serve(self, pool: Pool) -> None:
        """Runs for as long as the worker answers. Then raises OSError, KeyError or TimeoutError."""
        try:
            await self._collect(pool)
        finally:
            for serial in self._games:
                self._resolve(serial, SlotLost())

    async def play(self, slot: Slot, fixture: Fixture) -> PlayedGame:
        """Only while `serve` runs. Raises what `Pool.play` does."""
        serial = next(self._serials)
        self._games[serial] = asyncio.get_running_loop().create_future()
        self._to_start[serial] = slot, fixture.without(self._known)
        self._news.set()
        if len(self._games) >= self.slots:
            self._all_busy.set()
        try:
            answer = await self._games[serial]
        except asyncio.CancelledError:
            self._to_stop.append(serial)
            raise
        finally:
            del self._games[serial]
            self._to_start.pop(serial, None)
        if isinstance(answer, BaseException):
            raise answer
        self._known.update(fixture.identities)
        return answer

    async def unload(self) -> None:
        await self._call(PATIENCE, worker.unload, self._token)

    async def release(self) -> None:
        await self._call(2, worker.release, self._token)

    async def _collect(self, pool: Pool) -> None:
        next_live = 0.0
        while True:
            wants_live = time.monotonic() >= next_live
            if wants_live:
                next_live = time.monotonic() + _WAIT / 2
            reply = await self._wait_for_games(wants_live)
            self._all_busy.clear()
            for serial, answer in reply.finished.items():
                self._resolve(serial, answer)
            for message in reply.messages:
                pool.emit(replace(message, text=f"worker {self.name}: {message.text}"))
            _write_live_files(pool.logs, reply.live)
            if reply.finished:
                timer = asyncio.get_running_loop().call_later(_REFILL, self._all_busy.set)
                await self._all_busy.wait()
                timer.cancel()

    async def _wait_for_games(self, live: bool) -> worker.Reply:
        """A game that is handed to us meanwhile goes in a call of its own."""
        waiting = asyncio.create_task(self._exchange(self._request(_WAIT, live)))
        waiting.add_done_callback(lambda _: self._news.set())
        try:
            while not waiting.done():
                await self._news.wait()
                self._news.clear()
                if self._to_start and not waiting.done():
                    await self._exchange(self._request(0, False))
            return waiting.result()
        finally:
            if not waiting.cancel() and not waiting.cancelled():
                waiting.exception()  # read, or asyncio would log it

    def _request(self, wait: float, live: bool) -> worker.Request:
        self._news.clear()
        start, self._to_start = self._to_start, {}
        stop: list[int] = []
        if wait:  # by when the call that started these games has returned
            stop, self._to_stop = self._to_stop, []
        return worker.Request(start, stop, wait, live)

    async def _exchange(self, request: worker.Request) -> worker.Reply:
        reply: worker.Reply = await self._call(PATIENCE, worker.exchange, self._token, request)
        return reply

    def _resolve(self, serial: int, answer: PlayedGame | BaseException) -> None:
        game = self._games.get(serial)
        if game and not game.done():
            game.set_result(answer)

    async def _call(self, seconds: float, function: Callable[..., Any], *args: Any) -> Any:
        replies = self._client.run(function, *args, workers=[self.address])
        return (await within(seconds, replies))[self.address]


def _write_live_files(logs: Set[Path], files: Mapping[tuple[str, str], bytes]) -> None:
    for (folder, name), content in files.items():
        path = Path(folder, name)
        if path.parent in logs:
            draft = path.with_suffix(".json.new")
            with contextlib.suppress(OSError):
                draft.write_bytes(content)
                draft.replace(path)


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

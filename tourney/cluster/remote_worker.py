"""One Dask worker, as the runner sees it: sends it games and collects their results.

Games are not Dask tasks. The runner keeps one call open to each worker, which carries new games
there and finished ones back. So no worker's results wait for another's, a game is started only
once, and games that end together share one call.
"""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Callable, Mapping
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from tourney.cluster import worker
from tourney.cluster.builds import Builds
from tourney.cluster.timeouts import within
from tourney.errors import EngineUnavailable
from tourney.play.job import Job
from tourney.runner.preflight import Notify
from tourney.runner.workers.messages import PlayedGame
from tourney.runner.workers.process import WorkerLost

PATIENCE = 10.0  # seconds of silence after which a worker or the scheduler counts as gone
_WAIT = 1.0  # the longest that a call waits for a game to finish
_REFILL = 0.005  # the longest that the next call waits for the freed slots to get their games
_REGISTER_TIMEOUT = 600.0  # fingerprinting large networks takes a while


class Unfit(Exception):
    """The worker cannot play this tournament."""


class RemoteWorker:
    def __init__(self, client: Any, token: str, name: str, address: str, slots: int) -> None:
        self.name, self.address, self.slots = name, address, slots
        self.speed: float | None = None
        self._client, self._token = client, token
        self._serials = itertools.count()
        self._games: dict[int, asyncio.Future[PlayedGame | BaseException]] = {}
        self._to_start: dict[int, tuple[int, Job]] = {}
        self._to_stop: list[int] = []
        self._builds: dict[str, Builds] = {}  # of every engine that a job may name
        self._found: dict[str, Builds] = {}  # as they were when the worker found them
        self._lacking = asyncio.Event()  # a job names an engine that the worker has yet to find
        self._news = asyncio.Event()  # there is something to send
        self._all_busy = asyncio.Event()

    async def register(self, setup: worker.WorkerSetup) -> None:
        """Raises Unfit, or what `serve` raises."""
        self.set_engines(setup.engines)
        try:
            theirs = await self._call(PATIENCE, version, "tourney")
        except PackageNotFoundError as error:
            raise Unfit("tourney is not installed there") from error
        if theirs != version("tourney"):
            raise Unfit(f"it has tourney {theirs}, and this is {version('tourney')}")
        arguments = self._token, setup, self.name, self.slots
        if objection := await self._call(_REGISTER_TIMEOUT, worker.register, *arguments):
            raise Unfit(objection)
        self._found = dict(setup.engines)
        # A slow engine must not outlast the lease.
        with contextlib.suppress(TimeoutError, WorkerLost):
            self.speed = await self._call(PATIENCE, worker.measure, self._token)

    async def serve(self, live: Path, notify: Notify) -> None:
        """Runs for as long as the worker answers. Then raises OSError, KeyError or TimeoutError."""
        tasks = [
            asyncio.create_task(self._collect(live, notify)),
            asyncio.create_task(self._send_engines()),
        ]
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
            for serial in self._games:
                self._resolve(serial, WorkerLost())

    async def play(self, slot: int, job: Job) -> PlayedGame:
        """Only while `serve` runs. Raises what `WorkerPool.play` does."""
        serial = next(self._serials)
        self._games[serial] = asyncio.get_running_loop().create_future()
        self._to_start[serial] = slot, job
        (self._lacking if self._not_found(job) else self._news).set()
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
        return answer

    def set_engines(self, engines: Mapping[str, Builds]) -> None:
        """The worker looks for a new one when a job first names it."""
        self._builds.update(engines)

    async def release(self) -> None:
        await self._call(2, worker.release, self._token)

    async def _collect(self, live: Path, notify: Notify) -> None:
        next_live = 0.0
        while True:
            if wants_live := time.monotonic() >= next_live:
                next_live = time.monotonic() + _WAIT / 2
            reply = await self._wait_for_games(wants_live)
            self._all_busy.clear()
            for serial, answer in reply.finished.items():
                self._resolve(serial, answer)
            for notice in reply.notices:
                notify(f"worker {self.name}: {notice}")
            _write_live_files(live, reply.live)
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
                if not waiting.done() and (request := self._request(0, False)).start:
                    await self._exchange(request)
            return waiting.result()
        finally:
            if not waiting.cancel() and not waiting.cancelled():
                waiting.exception()  # read, or asyncio would log it

    def _request(self, wait: float, live: bool) -> worker.Request:
        self._news.clear()
        start = {
            serial: self._to_start.pop(serial)
            for serial, (_, job) in list(self._to_start.items())
            if not self._not_found(job)
        }
        stop: list[int] = []
        if wait:  # by when the call that started these games has returned
            stop, self._to_stop = self._to_stop, []
        return worker.Request(start, stop, wait, live)

    async def _exchange(self, request: worker.Request) -> worker.Reply:
        reply: worker.Reply = await self._call(PATIENCE, worker.exchange, self._token, request)
        return reply

    def _not_found(self, job: Job) -> list[str]:
        names = job.first, job.second
        return [name for name in names if self._found.get(name) != self._builds[name]]

    async def _send_engines(self) -> None:
        """A file may reach this machine late, so a missing engine holds up only its own games."""
        while await self._lacking.wait():
            self._lacking.clear()
            for name in {n for _, job in self._to_start.values() for n in self._not_found(job)}:
                engines = {name: self._builds[name]}
                call = self._call(_REGISTER_TIMEOUT, worker.add_engines, self._token, engines)
                if not (objection := await call):
                    self._found |= engines
                    self._news.set()
                    continue
                cause = objection.removeprefix(f"engine {name!r}: ")
                for serial, (_, job) in self._to_start.items():
                    if name in (job.first, job.second):
                        self._resolve(serial, EngineUnavailable(name, cause, self.name))

    def _resolve(self, serial: int, answer: PlayedGame | BaseException) -> None:
        if (game := self._games.get(serial)) and not game.done():
            game.set_result(answer)

    async def _call(self, seconds: float, function: Callable[..., Any], *args: Any) -> Any:
        replies = self._client.run(function, *args, workers=[self.address])
        return (await within(seconds, replies))[self.address]


def _write_live_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        with contextlib.suppress(OSError):
            path = folder / Path(name).name
            draft = path.with_suffix(".json.new")
            draft.write_bytes(content)
            draft.replace(path)

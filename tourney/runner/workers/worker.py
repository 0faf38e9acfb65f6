"""The program of a worker process. It lives until its parent tells it to end, or goes away."""

import asyncio
import gc
import os
import sys
import time
import traceback
from collections.abc import Sequence
from typing import Any

from tourney import system
from tourney.engines.check.engine_check import check_engine
from tourney.engines.identity.guard import EngineSetup
from tourney.errors import EngineUnavailable, RunError, StartError, TourneyError
from tourney.games.registry import game_type
from tourney.log import journal
from tourney.log.game_records import LoggedGame
from tourney.play.host import Host, Place
from tourney.runner.pool import Fixture, PlayedGame
from tourney.runner.workers.link import Link
from tourney.runner.workers.memory import exit_if_out_of_memory


class Worker:
    """Its public methods are the requests that a parent may make."""

    def __init__(self, requests: int, machine: str | None, slots: int) -> None:
        """`requests` is the number of the pipe that they come from."""
        self.machine = machine
        self.host = Host(alone_with=[requests] if slots == 1 else None)

    async def play(self, fixture: Fixture, place: Place) -> PlayedGame:
        for setup in fixture.setups:
            self._add(setup)
        job, began = fixture.job, time.perf_counter()
        outcome = await self.host.play(job, fixture.identities, place, fixture.live)
        record = LoggedGame.of(job, outcome, time.perf_counter() - began, self.machine)
        rules = self.host.setups[fixture.identities[0]].conditions.rules
        openings = tuple(recipe.make(rules) for recipe in job.recipes)
        return PlayedGame(journal.encode(record.as_json()), openings, self.host.loaded(place))

    async def measure(self, setup: EngineSetup, place: Place) -> float | None:
        self._add(setup)
        try:
            starter = self.host.starter(setup.identity, place)
            return (await check_engine(starter, setup.engine.spec)).speed
        except StartError:
            return None  # its first game will say why

    async def unload(self) -> None:
        await self.host.processes.unload_idle()

    async def ping(self) -> None:
        pass

    def _add(self, setup: EngineSetup) -> None:
        game_type(setup.conditions.rules)
        if not self.host.setups:
            gc.freeze()  # what is imported stays, so collections need not look at it
        self.host.add(setup)


class _Server:
    def __init__(self, requests_pipe: int) -> None:
        self._requests_pipe = requests_pipe
        self._ended = asyncio.Event()
        self._link = Link(self._receive, self._ended.set)
        self._worker: Worker | None = None
        self._requests: dict[int, asyncio.Task[None]] = {}

    async def serve(self, reading: object, writing: object) -> None:
        asyncio.get_running_loop().set_exception_handler(_on_loop_error)
        await self._link.connect(reading, writing)
        await self._ended.wait()
        for request in self._requests.values():
            request.cancel()
        await asyncio.gather(*self._requests.values(), return_exceptions=True)
        if self._worker:
            await self._worker.host.close()
        # The parent takes the closing of the pipe to mean that this process has ended.
        os._exit(0)

    def _receive(self, message: Any) -> None:
        if message is None:
            self._ended.set()
        elif self._worker is None:
            self._worker = Worker(self._requests_pipe, *message)
        elif message[1]:
            request = self._requests[message[0]] = asyncio.create_task(self._answer(*message))
            request.add_done_callback(lambda _: self._forget(message[0]))
        elif message[0] in self._requests:
            self._requests[message[0]].cancel()

    def _forget(self, number: int) -> None:
        request = self._requests.pop(number)
        if not request.cancelled():
            request.result()  # raises what kept its answer from being sent

    async def _answer(self, number: int, method: str, arguments: Sequence[object]) -> None:
        try:
            answer = await getattr(self._worker, method)(*arguments)
        except Exception as error:
            exit_if_out_of_memory(error)
            answer = self._for_parent(error)
        self._link.send((number, answer))

    def _for_parent(self, error: Exception) -> Exception:
        assert self._worker
        if isinstance(error, EngineUnavailable):
            return EngineUnavailable(error.engine, error.cause, self._worker.machine)
        if isinstance(error, TourneyError | OSError):
            return RunError(str(error))
        return RuntimeError(f"in a worker process:\n{traceback.format_exc()}")


def _on_loop_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    exit_if_out_of_memory(context.get("exception"))
    loop.default_exception_handler(context)


def main() -> None:
    pipes = (
        system.inherited_pipe(int(sys.argv[1]), "rb"),
        system.inherited_pipe(int(sys.argv[2]), "wb"),
    )
    system.run(_Server(int(sys.argv[1])).serve(*pipes))

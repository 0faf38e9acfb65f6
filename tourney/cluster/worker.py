"""The part of a pool that lives in a Dask worker. It plays in worker processes, like a local one.

A pool holds its place by a lease that each call from the runner renews. So however the runner ends,
its engines do not stay on in a worker that serves others afterwards.
"""

import asyncio
import contextlib
import logging
import os
import tempfile
import threading
import time
from collections import deque
from collections.abc import Collection, Coroutine, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import dask.config

from tourney import system
from tourney.builds import transfer
from tourney.engines import locate
from tourney.engines.hardware import Hardware
from tourney.engines.identity.guard import EngineSetup, KnownEngine
from tourney.errors import EngineUnavailable, StartError, TourneyError
from tourney.events import Message
from tourney.games.chess.tablebase import Tablebase
from tourney.play.live import LIVE_FILES
from tourney.runner.pool import Fixture, PlayedGame, PoolUser, Slot, SlotLost
from tourney.runner.workers.pool import LocalPool

LEASE = 20.0

T = TypeVar("T")


class Request(NamedTuple):
    start: Mapping[int, tuple[Slot, Fixture]]  # by the games' serial numbers
    stop: Collection[int]
    wait: float  # seconds for which the reply may wait for a game to finish
    live: bool  # whether to send the games in progress


class Reply(NamedTuple):
    finished: Mapping[int, PlayedGame | BaseException]
    live: Mapping[tuple[str, str], bytes]  # games in progress, by the runner's folder and a name
    messages: list[Message]


class _LoopThread:
    """An event loop for the worker processes. On Windows, Dask's own cannot read a pipe."""

    def __init__(self) -> None:
        self._closed = asyncio.Event()
        started: Future[asyncio.AbstractEventLoop] = Future()

        async def serve() -> None:
            started.set_result(asyncio.get_running_loop())
            await self._closed.wait()

        threading.Thread(target=system.run, args=(serve(),), name="tourney", daemon=True).start()
        self._loop = started.result()

    async def run(self, call: Coroutine[Any, Any, T]) -> T:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, self._loop))

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closed.set)


class HostedPool:
    def __init__(self, worker: Any, token: str, name: str, slots: int, hardware: Hardware) -> None:
        self._worker, self._token, self._name = worker, token, name
        self._folder = tempfile.TemporaryDirectory(prefix="tourney-", ignore_cleanup_errors=True)
        self._live_folders: dict[str, Path] = {}  # ours, by the runner's
        self._found: dict[str, EngineSetup] = {}  # as they are here, by the runner's identities
        self._holds: list[object] = []  # which keep the builds that were sent here
        self._their_keys: dict[str, str] = {}  # the runner's process keys, by ours
        self._tables: set[tuple[tuple[str, ...], int | None]] = set()  # that have been checked
        self._messages: deque[Message] = deque()  # from the other loop
        self._games: dict[int, asyncio.Task[PlayedGame]] = {}
        self._finished: dict[int, PlayedGame | BaseException] = {}
        self._any_finished = asyncio.Event()
        self._thread = _LoopThread()
        self._pool = LocalPool(slots, hardware, machine=name, environ=engine_environment(worker))
        self._pool.users.append(PoolUser(tuple, Path(self._folder.name), self._messages.append))
        self._renewed = time.monotonic()
        self._lease: asyncio.Task[None] | None = None

    async def register(self, setups: Sequence[EngineSetup]) -> str | None:
        """Begins the lease, or says why the worker cannot play with these engines."""
        for setup in setups:
            subject = ""
            try:
                await self._check_tables(setup)
                subject = f"engine {setup.engine.spec.name!r}: "
                await self._find(setup)
            except StartError as error:
                await self.close()
                return f"{subject}{error}"
        self._renewed = time.monotonic()
        self._lease = asyncio.create_task(self._hold())
        self._worker.extensions[self._token] = self
        logging.getLogger("distributed.worker").addFilter(_is_not_about_our_calls)
        return None

    async def measure(self) -> float | None:
        """The nodes a second of the first engine that plays on a clock."""
        timed = [setup for setup in self._found.values() if setup.engine.spec.limits.timed]
        return await self._thread.run(self._pool.measure(timed[0])) if timed else None

    async def unload(self) -> None:
        await self._thread.run(self._pool.unload())

    async def exchange(self, request: Request) -> Reply:
        self._renewed = time.monotonic()
        for serial, (slot, fixture) in request.start.items():
            self._games[serial] = asyncio.create_task(self._play(slot, fixture))
            self._games[serial].add_done_callback(partial(self._finish, serial))
        for serial in self._games.keys() & request.stop:
            self._games[serial].cancel()
        if not request.wait:
            return Reply({}, {}, [])
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(request.wait):
                await self._any_finished.wait()
        messages = [self._messages.popleft() for _ in range(len(self._messages))]
        reply = Reply(self._finished, self._live() if request.live else {}, messages)
        self._finished = {}
        self._any_finished.clear()
        return reply

    async def close(self) -> None:
        """Dask calls this too, when the worker shuts down."""
        if self._lease and self._lease is not asyncio.current_task():
            self._lease.cancel()
        for game in self._games.values():
            game.cancel()
        await asyncio.gather(*self._games.values(), return_exceptions=True)
        with contextlib.closing(self._thread):
            await self._thread.run(self._pool.aclose())
        self._folder.cleanup()
        if any(self._holds):
            await asyncio.to_thread(transfer.trim)
        self._holds.clear()

    async def _play(self, slot: Slot, fixture: Fixture) -> PlayedGame:
        """A file may reach this machine late, so a missing engine holds up only its own games."""
        job = fixture.job
        for setup in fixture.setups:
            try:
                await self._check_tables(setup)
                await self._find(setup)
            except StartError as error:
                raise EngineUnavailable(setup.engine.spec.name, str(error), self._name) from None
        first, second = (self._found[identity] for identity in fixture.identities)
        here = Fixture.of(job, first, second, fixture.live and self._live_folder(fixture.live))
        game = await self._thread.run(self._pool.play_now(slot, here))
        keys = frozenset(self._their_keys[key] for key in game.loaded.keys)
        return game._replace(loaded=game.loaded._replace(keys=keys))

    async def _check_tables(self, setup: EngineSetup) -> None:
        tables = setup.conditions.syzygy, setup.tablebase_pieces
        if setup.conditions.syzygy and tables not in self._tables:
            await asyncio.to_thread(_check_tables, *tables)
            self._tables.add(tables)

    async def _find(self, setup: EngineSetup) -> None:
        if setup.identity not in self._found:
            found = self._found[setup.identity] = await asyncio.to_thread(_find_build, setup)
            self._their_keys[found.process_key] = setup.process_key
            self._holds.append(await transfer.hold(found.engine))

    def _finish(self, serial: int, game: "asyncio.Task[PlayedGame]") -> None:
        del self._games[serial]
        lost = game.cancelled()
        self._finished[serial] = SlotLost() if lost else game.exception() or game.result()
        self._any_finished.set()

    def _live_folder(self, theirs: str) -> str:
        if theirs not in self._live_folders:
            self._live_folders[theirs] = Path(tempfile.mkdtemp(dir=self._folder.name))
        return str(self._live_folders[theirs])

    def _live(self) -> dict[tuple[str, str], bytes]:
        files = {}
        for theirs, ours in self._live_folders.items():
            for path in ours.glob(LIVE_FILES):
                with contextlib.suppress(OSError):
                    files[theirs, path.name] = path.read_bytes()
        return files

    async def _hold(self) -> None:
        while time.monotonic() < self._renewed + LEASE:
            await asyncio.sleep(self._renewed + LEASE - time.monotonic())
        await release(self._token, self._worker)


def _find_build(setup: EngineSetup) -> EngineSetup:
    """The runner's own build, one that it has sent, or one listed under `elsewhere`.

    Raises StartError if none is here. The rest of an engine's identity is confirmed when it
    first starts.
    """
    failures = []
    for build in _builds_of(setup.engine):
        spec = build.spec if Path(build.spec.folder).is_dir() else replace(build.spec, folder=".")
        try:
            locate.working_folder(spec)
            found = locate.fingerprint(spec)
            if found == build.fingerprint:
                return replace(setup, engine=replace(build, spec=spec))
            failures.append(f"{spec.command} has another fingerprint, {found}")
        except StartError as error:
            failures.append(str(error))
    raise StartError("; ".join(dict.fromkeys(failures)))


def _check_tables(folders: tuple[str, ...], pieces: int | None) -> None:
    """Raises StartError unless they are here, for so many pieces."""
    try:
        tables = Tablebase([Path(folder) for folder in folders])
    except (TourneyError, ValueError) as error:
        raise StartError(str(error)) from error
    tables.close()
    if tables.pieces != pieces:
        raise StartError(f"its Syzygy tables are for {tables.pieces} pieces")


def _builds_of(engine: KnownEngine) -> Iterator[KnownEngine]:
    unseen = replace(engine, stamps=None)
    yield from filter(None, [transfer.as_received(unseen)])
    if not engine.spec.source or Path(engine.spec.folder).is_dir():
        yield unseen
    for other in engine.spec.elsewhere:
        spec = replace(engine.spec, command=other.command, cwd=other.cwd or engine.spec.cwd)
        build = replace(unseen, spec=spec)
        if other.fingerprint:
            build = replace(build, fingerprint=other.fingerprint, contents=None, signature=None)
        yield build


def engine_environment(worker: Any) -> dict[str, str]:
    """Ours, without what Dask's nanny has set: an engine should play the same here as anywhere.

    The nanny keeps a value that the user has set, so only its own values are taken out.
    """
    added = {}
    if worker.nanny:
        added = {"PYTHONHASHSEED": 6640, **dask.config.get("distributed.nanny.pre-spawn-environ")}
    return {name: value for name, value in os.environ.items() if value != str(added.get(name))}


def _is_not_about_our_calls(record: logging.LogRecord) -> bool:
    """Dask would log a line for every game."""
    return record.args != (exchange.__name__,)


async def has_build(setup: EngineSetup) -> bool:
    with contextlib.suppress(StartError):
        return bool(
            transfer.as_received(setup.engine) or await asyncio.to_thread(_find_build, setup)
        )
    return False


async def register(
    token: str,
    setups: Sequence[EngineSetup],
    name: str,
    slots: int,
    hardware: Hardware,
    dask_worker: Any,
) -> str | None:
    await release(token, dask_worker)
    return await HostedPool(dask_worker, token, name, slots, hardware).register(setups)


async def measure(token: str, dask_worker: Any) -> float | None:
    hosted: HostedPool = dask_worker.extensions[token]
    return await hosted.measure()


async def unload(token: str, dask_worker: Any) -> None:
    await dask_worker.extensions[token].unload()


async def exchange(token: str, request: Request, dask_worker: Any) -> Reply:
    """Starts and stops games, and collects finished ones. Raises KeyError if the lease ran out."""
    hosted: HostedPool = dask_worker.extensions[token]
    return await hosted.exchange(request)


async def release(token: str, dask_worker: Any) -> None:
    hosted = dask_worker.extensions.pop(token, None)
    if hosted:
        await hosted.close()

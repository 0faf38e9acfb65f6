"""The part of a run that lives in a Dask worker, on the worker's own event loop.

A run holds its place by a lease that the runner keeps renewing. So however the runner ends, its
engines do not stay on in a worker that serves others afterwards.
"""

import asyncio
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from distributed import get_worker

from tourney.engines import locate
from tourney.engines.check.engine_check import check_engine
from tourney.engines.conditions import Conditions
from tourney.engines.spec import EngineSpec
from tourney.errors import StartError
from tourney.games.chess.tablebase import Tablebase
from tourney.play.host import Host
from tourney.play.job import Job, Outcome

LEASE = 20.0
# Dask sets these for its own sake, and an engine should play the same here as anywhere.
_DASK_VARIABLES = (
    *("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"),
    *("MALLOC_TRIM_THRESHOLD_", "PYTHONHASHSEED"),
)


@dataclass(frozen=True)
class Build:
    """One place where an engine may be, and what must be found there."""

    spec: EngineSpec
    fingerprint: str


@dataclass(frozen=True)
class WorkerSetup:
    engines: Mapping[str, tuple[Build, ...]]
    conditions: Conditions
    tablebase_pieces: int | None


class WorkerConnection:
    def __init__(self, worker: Any, token: str, host: Host) -> None:
        self.host = host
        self.games: dict[int, asyncio.Task[Outcome]] = {}  # by the runner's serial number
        self._worker, self._token = worker, token
        self._lease = asyncio.create_task(self._hold())
        worker.extensions[token] = self

    def renew(self) -> None:
        self._lease.cancel()
        self._lease = asyncio.create_task(self._hold())

    async def close(self) -> None:
        """Dask calls this too, when the worker shuts down."""
        if self._lease is not asyncio.current_task():
            self._lease.cancel()
        for game in self.games.values():
            game.cancel()
        await asyncio.gather(*self.games.values(), return_exceptions=True)
        await self.host.close()

    async def _hold(self) -> None:
        await asyncio.sleep(LEASE)
        await release(self._token, self._worker)


def _find_build(name: str, builds: tuple[Build, ...]) -> Build:
    failures = []
    for build in builds:
        spec = build.spec if Path(build.spec.folder).is_dir() else replace(build.spec, folder=".")
        try:
            locate.working_folder(spec)
            if (found := locate.fingerprint(spec)) == build.fingerprint:
                return Build(spec, found)
            failures.append(f"{spec.command} has another fingerprint, {found}")
        except StartError as error:
            failures.append(str(error))
    raise StartError(f"engine {name!r}: {'; '.join(dict.fromkeys(failures))}")


def _inspect(setup: WorkerSetup) -> list[Build]:
    if setup.conditions.syzygy:
        tables = Tablebase([Path(folder) for folder in setup.conditions.syzygy])
        tables.close()
        if tables.pieces != setup.tablebase_pieces:
            raise StartError(f"its Syzygy tables are for {tables.pieces} pieces")
    return [_find_build(name, builds) for name, builds in setup.engines.items()]


async def register(token: str, setup: WorkerSetup, slots: int, dask_worker: Any) -> str | None:
    """Readies the worker for games, or says why it cannot play them."""
    await release(token, dask_worker)
    try:
        builds = await asyncio.to_thread(_inspect, setup)
    except (StartError, ValueError) as error:
        return str(error)
    host = Host(
        [build.spec for build in builds],
        setup.conditions,
        {build.spec.name: build.fingerprint for build in builds},
        slots,
        environ={name: value for name, value in os.environ.items() if name not in _DASK_VARIABLES},
    )
    WorkerConnection(dask_worker, token, host)
    return None


async def measure(token: str, dask_worker: Any) -> float | None:
    """The nodes a second of the first engine that plays on a clock."""
    host: Host = dask_worker.extensions[token].host
    spec = next((spec for spec in host.specs.values() if spec.limits.timed), None)
    try:
        return (await check_engine(host.pool, spec)).speed if spec else None
    except StartError:
        return None  # its first game will say why


async def renew(token: str, abandoned: Collection[int], dask_worker: Any) -> bool:
    """Extends the lease and stops games that are no longer awaited. False if it had run out."""
    if connection := dask_worker.extensions.get(token):
        connection.renew()
        for serial in connection.games.keys() & abandoned:
            connection.games[serial].cancel()
    return bool(connection)


async def release(token: str, dask_worker: Any) -> None:
    if connection := dask_worker.extensions.pop(token, None):
        await connection.close()


async def play(token: str, serial: int, job: Job) -> Outcome | str | None:
    """The outcome; or why an engine does not start here; or None if the game was stopped."""
    connection: WorkerConnection | None = get_worker().extensions.get(token)
    if not connection or serial in connection.games:
        return None
    game = connection.games[serial] = asyncio.create_task(connection.host.play(job))
    try:
        await asyncio.wait([game])
        return None if game.cancelled() else game.result()
    except StartError as error:
        return str(error)
    finally:
        game.cancel()
        del connection.games[serial]

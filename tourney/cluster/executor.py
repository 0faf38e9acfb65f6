"""The runner's side of a cluster: which workers are there, and which of them can play.

Dask takes minutes to notice a frozen worker, so we watch the workers ourselves.
"""

import asyncio
import contextlib
import math
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from distributed import Client, Security

from tourney.cluster.builds import possible_builds
from tourney.cluster.dask_logging import dask_silenced
from tourney.cluster.local_cluster import LocalCluster
from tourney.cluster.remote_worker import PATIENCE, RemoteWorker, Unfit
from tourney.cluster.timeouts import within
from tourney.cluster.worker import WorkerSetup
from tourney.config.config import Config
from tourney.config.schema import MAX_SLOTS
from tourney.engines.identity.guard import KnownEngine
from tourney.errors import RunError
from tourney.play.job import Job
from tourney.play.live import remove_live_files
from tourney.runner.executor import PlayedGame, Slot, SlotLost
from tourney.runner.field import Field
from tourney.runner.preflight import Notify, ResolvedInputs
from tourney.runner.workers.process import WorkerLost

_PLAYED_AGAIN = "its unfinished games are played again"
_POLL_INTERVAL = 1.0
_RECONNECT_INTERVAL = 2.0
_RETRY_INTERVAL = 60.0  # seconds after which a worker that was left out is tried again


class ClusterExecutor:
    capacity = MAX_SLOTS

    def __init__(
        self,
        config: Config,
        inputs: ResolvedInputs,
        field: Field,
        cpus_per_game: int,
        notify: Notify,
    ) -> None:
        self._log, self._each, self._notify = config.log, cpus_per_game, notify
        engines = possible_builds(field.known)
        self._setup = WorkerSetup(engines, field.conditions, inputs.tablebase_pieces)
        self._token = f"tourney-{uuid.uuid4().hex}"
        # By address, for every worker that is present.
        self._monitors: dict[str, tuple[RemoteWorker, asyncio.Task[None]]] = {}
        self._left_out: dict[str, tuple[str, float]] = {}  # by address: why, and until when
        self._paused: set[str] = set()  # addresses
        self._ready: dict[str, RemoteWorker] = {}  # by name
        self._slots: list[Slot] = []
        self._own: LocalCluster | None = None
        self._client: Any = None
        self._polling: asyncio.Task[None] | None = None
        self._undo = contextlib.ExitStack()
        self._undo.enter_context(dask_silenced())

    async def start_local(self, workers: int, slots: int) -> None:
        self._own = LocalCluster()
        address = await self._own.start(workers, slots, self._each)
        await self.connect(address, self._own.tls_files)

    async def connect(self, address: str, tls_files: Sequence[Path] = ()) -> None:
        """`tls_files` are the certificate authority, our certificate and its key."""
        security = None
        try:
            if tls_files:
                ca_file, cert, key = map(str, tls_files)
                security = Security(tls_ca_file=ca_file, tls_client_cert=cert, tls_client_key=key)
            self._client = Client(
                address,
                asynchronous=True,
                security=security,
                timeout=PATIENCE,
                set_as_default=False,
                connection_limit=MAX_SLOTS,
            )
            await self._client
        except Exception as error:  # Dask has no base class for what can go wrong on the way
            cause = error.__cause__ or error
            raise RunError(f"cannot reach the cluster's scheduler at {address}: {cause}") from error
        self._polling = asyncio.create_task(self._poll_workers())

    def slots(self) -> Sequence[Slot]:
        if self._polling and self._polling.done():
            self._polling.result()
        return self._slots

    def speed(self, worker: str) -> float | None:
        return member.speed if (member := self._ready.get(worker)) else None

    async def play(self, slot: Slot, job: Job) -> PlayedGame:
        if member := self._ready.get(slot.worker or ""):
            try:
                return await member.play(slot.number, job)
            except WorkerLost:
                pass
            except RunError as error:
                self._leave_out(member, str(error))
        await asyncio.sleep(_POLL_INTERVAL / 4)  # by when the slot has gone, if it is going
        raise SlotLost

    def set_engines(self, engines: Sequence[KnownEngine]) -> None:
        self._setup = replace(self._setup, engines=possible_builds(engines))
        for member, _ in self._monitors.values():
            member.set_engines(self._setup.engines)

    async def close(self) -> None:
        members = list(self._ready.values())
        tasks = [task for _, task in self._monitors.values()]
        tasks += [self._polling] if self._polling else []
        for task in tasks:
            task.cancel()
        with self._undo:
            await asyncio.gather(*tasks, return_exceptions=True)
            remove_live_files(self._log)
            if self._client and self._client.status == "running":
                await asyncio.gather(*(each.release() for each in members), return_exceptions=True)
            if self._client:
                with contextlib.suppress(Exception):
                    await within(5, self._client.close())  # it may wait 2 s to stop reconnecting
            if self._own:
                await self._own.stop()

    async def _poll_workers(self) -> None:
        misses = waits = 0
        while True:
            try:
                asked = self._client.scheduler.identity(n_workers=-1)
                present = (await within(PATIENCE / 2, asked))["workers"]
                misses = 0
            except Exception as error:
                # One miss may be this machine waking from sleep.
                if (misses := misses + 1) > 1:
                    raise RunError("the cluster's scheduler has gone away") from error
                continue
            self._update_workers(present)
            self._update_paused(present)
            if self._own:
                self._own.check(sum(when < math.inf for _, when in self._left_out.values()))
            waits = 0 if self._slots else waits + 1
            if waits == 5 / _POLL_INTERVAL:
                self._notify("waiting for a worker that can play")
            await asyncio.sleep(_POLL_INTERVAL)

    def _update_workers(self, present: Mapping[str, Any]) -> None:
        self._left_out = {a: entry for a, entry in self._left_out.items() if a in present}
        retry = {a for a, (_, when) in self._left_out.items() if time.monotonic() > when}
        for address in self._monitors.keys() - (present.keys() - retry):
            self._monitors.pop(address)[1].cancel()
            if address in retry:
                self._left_out[address] = self._left_out[address][0], math.inf
        for address in present.keys() - self._monitors.keys():
            info = present[address]
            slots = max(1, info["nthreads"] // self._each)
            member = RemoteWorker(self._client, self._token, str(info["name"]), address, slots)
            self._monitors[address] = member, asyncio.create_task(self._monitor(member))

    def _update_paused(self, present: Mapping[str, Any]) -> None:
        paused = {address for address, info in present.items() if info["status"] == "paused"}
        for address in paused - self._paused:
            self._notify(
                f"Dask has paused worker {present[address]['name']}, which is short of memory; "
                "it gets no new games until it resumes"
            )
        if paused != self._paused:
            self._paused = paused
            self._list_slots()

    async def _monitor(self, member: RemoteWorker) -> None:
        """Keeps a worker's slots open for as long as it answers."""
        try:
            while True:
                with contextlib.suppress(OSError, KeyError, TimeoutError):
                    await member.register(self._setup)
                    self._ready[member.name] = member
                    self._list_slots()
                    await member.serve(self._log, self._notify)
                self._withdraw(member, "does not answer")
                await asyncio.sleep(_RECONNECT_INTERVAL)
        except asyncio.CancelledError:
            self._withdraw(member, None if member.address in self._monitors else "has left")
            raise
        except Exception as error:
            self._withdraw(member, None)
            self._leave_out(member, str(error) if isinstance(error, Unfit) else repr(error))

    def _list_slots(self) -> None:
        members = (each for each in self._ready.values() if each.address not in self._paused)
        self._slots = [Slot(each.name, n) for each in members for n in range(each.slots)]

    def _withdraw(self, member: RemoteWorker, why: str | None) -> None:
        if self._ready.get(member.name) is member:
            del self._ready[member.name]
            self._list_slots()
            if why:
                self._notify(f"warning: worker {member.name} {why}; {_PLAYED_AGAIN}")

    def _leave_out(self, member: RemoteWorker, why: str) -> None:
        known, monitor = self._monitors.get(member.address, (None, None))
        if known is member and monitor and not monitor.cancelling():
            if self._left_out.get(member.address, ("",))[0] != why:
                self._notify(f"warning: worker {member.name} is left out: {why}")
            self._left_out[member.address] = why, time.monotonic() + _RETRY_INTERVAL
            monitor.cancel()

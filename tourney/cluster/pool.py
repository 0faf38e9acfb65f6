"""The runner's side of a cluster: which workers are there, and which of them can play.

Dask takes minutes to notice a frozen worker, so we watch the workers ourselves.
"""

import asyncio
import contextlib
import logging
import math
import socket
import time
import uuid
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
from distributed import Client, Security
from distributed.versions import VersionMismatchWarning

from tourney.cluster.local_cluster import LocalCluster
from tourney.cluster.remote_worker import PATIENCE, RemoteWorker, Unfit, within
from tourney.config.schema import MAX_SLOTS
from tourney.engines.hardware import Hardware
from tourney.errors import RunError
from tourney.events import Notice, RunWarning
from tourney.runner.pool import Fixture, PlayedGame, Pool, Slot, SlotLost

_LOGGERS = ("dask", "distributed", "tornado")
_PLAYED_AGAIN = "its unfinished games are played again"
_POLL_INTERVAL = 1.0
_RECONNECT_INTERVAL = 2.0
_RETRY_INTERVAL = 60.0  # seconds after which a worker that was left out is tried again


class ClusterPool(Pool):
    """On the workers of a scheduler that is running."""

    capacity = MAX_SLOTS
    _expected = 0  # the slots that are known to come, all on one machine

    def __init__(
        self, cpus_per_game: int, hardware: Hardware, address: str, tls_files: Sequence[Path]
    ) -> None:
        """`tls_files` are the certificate authority, our certificate and its key, or nothing."""
        super().__init__(hardware)
        self._cpus_per_game, self._address, self._tls_files = cpus_per_game, address, tls_files
        self._token = f"tourney-{uuid.uuid4().hex}"
        # By address, for every worker that is present.
        self._monitors: dict[str, tuple[RemoteWorker, asyncio.Task[None]]] = {}
        self._left_out: dict[str, tuple[str, float]] = {}  # by address: why, and until when
        self._paused: set[str] = set()  # addresses
        self._ready: dict[str, RemoteWorker] = {}  # by name
        self._slots: list[Slot] = []
        self._client: Any = None
        self._polling: asyncio.Task[None] | None = None
        self._undo = contextlib.AsyncExitStack()

    async def start(self) -> None:
        self._undo.enter_context(_dask_silenced())
        address = self._address
        security = None
        try:
            if self._tls_files:
                ca_file, cert, key = map(str, self._tls_files)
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
        return self._ready[worker].speed if worker in self._ready else None

    def plays_here(self) -> bool:
        here = {each.address for card in psutil.net_if_addrs().values() for each in card}
        hosts = {urlsplit(member.address).hostname for member in self._ready.values()}
        return not hosts.isdisjoint({*here, "localhost", socket.gethostname().lower()})

    async def play_now(self, slot: Slot, fixture: Fixture) -> PlayedGame:
        member = self._ready.get(slot.worker or "")
        if member:
            try:
                await member.builds.send(fixture.setups)
                if self._ready.get(member.name) is member:
                    return await member.play(slot, fixture)
            except SlotLost:
                pass
            except RunError as error:
                self._leave_out(member, str(error))
        await asyncio.sleep(_POLL_INTERVAL / 4)  # by when the slot has gone, if it is going
        raise SlotLost

    async def unload(self) -> None:
        calls = (member.unload() for member in self._ready.values())
        await asyncio.gather(*calls, return_exceptions=True)

    async def stop(self) -> None:
        members = list(self._ready.values())
        tasks = [task for _, task in self._monitors.values()]
        tasks += [self._polling] if self._polling else []
        for task in tasks:
            task.cancel()
        async with self._undo:
            await asyncio.gather(*tasks, return_exceptions=True)
            if self._client and self._client.status == "running":
                await asyncio.gather(*(each.release() for each in members), return_exceptions=True)
            if self._client:
                with contextlib.suppress(Exception):
                    await within(5, self._client.close())  # it may wait 2 s to stop reconnecting

    async def _poll_workers(self) -> None:
        misses = waits = 0
        while True:
            try:
                asked = self._client.scheduler.identity(n_workers=-1)
                present = (await within(PATIENCE / 2, asked))["workers"]
                misses = 0
            except Exception as error:
                # One miss may be this machine waking from sleep.
                misses += 1
                if misses > 1:
                    raise RunError("the cluster's scheduler has gone away") from error
                continue
            self._update_workers(present)
            self._update_paused(present)
            waits = 0 if self._slots else waits + 1
            if waits == 5 / _POLL_INTERVAL:
                self.emit(Notice("waiting for a worker that can play"))
            await asyncio.sleep(_POLL_INTERVAL)

    def _update_workers(self, present: Mapping[str, Any]) -> None:
        self._left_out = {a: entry for a, entry in self._left_out.items() if a in present}
        retry = {a for a, (_, when) in self._left_out.items() if time.monotonic() > when}
        for address in self._monitors.keys() - (present.keys() - retry):
            self._monitors.pop(address)[1].cancel()
            if address in retry:
                self._left_out[address] = self._left_out[address][0], math.inf
        for address in sorted(present.keys() - self._monitors.keys()):
            name, share = str(present[address]["name"]), self._share(address, present)
            member = RemoteWorker(self._client, self._token, name, address, *share)
            self._monitors[address] = member, asyncio.create_task(self._monitor(member))

    def _share(self, address: str, present: Mapping[str, Any]) -> tuple[int, Hardware]:
        """A new worker's slots and hardware, from what others on its machine have left."""
        host, hardware = present[address]["host"], self.hardware
        slots = {
            other: max(1, info["nthreads"] // self._cpus_per_game)
            for other, info in present.items()
            if info["host"] == host
        }
        known = (self._monitors[other] for other in slots.keys() & self._monitors.keys())
        earlier = [member for member, monitor in known if not monitor.done()]
        taken, most = sum(member.slots for member in earlier), hardware.max_loaded
        if most:
            left = most - sum(member.hardware.max_loaded or 0 for member in earlier)
            new = sum(slots[other] for other in slots.keys() - self._monitors.keys())
            most = min(left, max(2, left * slots[address] // max(new, self._expected - taken)))
            slots[address] = min(slots[address], most // 2)
        in_use = [device for member in earlier for device in member.hardware.devices]
        return slots[address], Hardware(most, hardware.devices_beside(in_use, slots[address]))

    def _update_paused(self, present: Mapping[str, Any]) -> None:
        paused = {address for address, info in present.items() if info["status"] == "paused"}
        for address in paused - self._paused:
            text = (
                f"Dask has paused worker {present[address]['name']}, which is short of memory; "
                "it gets no new games until it resumes"
            )
            self.emit(Notice(text))
        if paused != self._paused:
            self._paused = paused
            self._list_slots()

    async def _monitor(self, member: RemoteWorker) -> None:
        """Keeps a worker's slots open for as long as it answers."""
        try:
            while True:
                with contextlib.suppress(OSError, KeyError, TimeoutError, SlotLost):
                    await member.register([each for user in self.users for each in user.engines()])
                    self._ready[member.name] = member
                    self._list_slots()
                    await member.serve(self)
                self._withdraw(member, "does not answer")
                await asyncio.sleep(_RECONNECT_INTERVAL)
        except asyncio.CancelledError:
            self._withdraw(member, None if member.address in self._monitors else "has left")
            raise
        except Exception as error:
            self._withdraw(member, None)
            is_plain = isinstance(error, Unfit | RunError)
            self._leave_out(member, str(error) if is_plain else repr(error))

    def _list_slots(self) -> None:
        members = (each for each in self._ready.values() if each.address not in self._paused)
        self._slots = [Slot(each.name, n) for each in members for n in range(each.slots)]

    def _withdraw(self, member: RemoteWorker, why: str | None) -> None:
        if self._ready.get(member.name) is member:
            del self._ready[member.name]
            self._list_slots()
            if why:
                self.emit(RunWarning(f"worker {member.name} {why}; {_PLAYED_AGAIN}"))

    def _leave_out(self, member: RemoteWorker, why: str) -> None:
        known, monitor = self._monitors.get(member.address, (None, None))
        if known is member and monitor and not monitor.cancelling():
            if self._left_out.get(member.address, ("",))[0] != why:
                self.emit(RunWarning(f"worker {member.name} is left out: {why}"))
            self._left_out[member.address] = why, time.monotonic() + _RETRY_INTERVAL
            monitor.cancel()


class LocalClusterPool(ClusterPool):
    """On a scheduler and workers of our own."""

    def __init__(self, cpus_per_game: int, hardware: Hardware, workers: int, slots: int) -> None:
        super().__init__(cpus_per_game, hardware, "", ())
        self._workers, self._expected = workers, slots

    async def start(self) -> None:
        self._own = LocalCluster()
        self._undo.push_async_callback(self._own.stop)
        self._address = await self._own.start(self._workers, self._expected, self._cpus_per_game)
        self._tls_files = self._own.tls_files
        await super().start()

    def _update_workers(self, present: Mapping[str, Any]) -> None:
        super()._update_workers(present)
        self._own.check(sum(when < math.inf for _, when in self._left_out.values()))


@contextlib.contextmanager
def _dask_silenced() -> Iterator[None]:
    """Keeps its logging and warnings off the terminal. We say what matters in our own words."""
    with contextlib.ExitStack() as undo:
        undo.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module=rf"({'|'.join(_LOGGERS)})(\.|$)")
        warnings.filterwarnings("ignore", category=VersionMismatchWarning)
        # Dask gives some of its loggers a level of their own, so the top ones are not enough.
        for name in {*_LOGGERS, *logging.root.manager.loggerDict}:
            if name.partition(".")[0] in _LOGGERS:
                logger = logging.getLogger(name)
                undo.callback(logger.setLevel, logger.level)
                logger.setLevel(logging.CRITICAL + 1)
        yield

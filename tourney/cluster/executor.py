"""The runner's side of a cluster: who is there, who is fit to play, and sending them games.

Each game is a task pinned to one worker. Dask may run a task twice and takes minutes to notice a
frozen worker, so we watch the workers ourselves and read each task's result at most once.
"""

import asyncio
import contextlib
import itertools
import logging
import math
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from distributed import Client, Security

from tourney.cluster import worker
from tourney.cluster.local_cluster import LocalCluster
from tourney.cluster.waiting import within
from tourney.config.config import Config
from tourney.config.schema import MAX_SLOTS
from tourney.errors import RunError
from tourney.play.job import Job, Outcome
from tourney.runner.executor import Slot, SlotLost
from tourney.runner.preflight import Notify, ResolvedInputs

PATIENCE = 10.0  # seconds of silence after which a worker or the scheduler counts as gone
_POLL_INTERVAL = 1.0
_RENEWAL = 2.0
_RETRY_INTERVAL = 60.0  # seconds after which a worker that was left out is tried again
_REGISTER_TIMEOUT = 600.0  # fingerprinting large networks takes a while


@dataclass
class _Worker:
    name: str
    address: str
    slots: int
    speed: float | None = None
    games: set["asyncio.Future[Any]"] = field(default_factory=set)
    abandoned: list[int] = field(default_factory=list)  # games that it may still be playing


class _Unfit(Exception):
    pass


class ClusterExecutor:
    capacity = MAX_SLOTS

    def __init__(
        self, config: Config, inputs: ResolvedInputs, cpus_per_game: int, notify: Notify
    ) -> None:
        self._config, self._each, self._notify = config, cpus_per_game, notify
        self._setup = _setup(config, inputs)
        self._token = f"tourney-{uuid.uuid4().hex}"
        self._serials = itertools.count()
        self._monitors: dict[str, asyncio.Task[None]] = {}  # by address, for every worker present
        self._ready: dict[str, _Worker] = {}  # by name
        self._left_out: dict[str, tuple[str, float]] = {}  # by address: why, and until when
        self._slots: list[Slot] = []
        self._own: LocalCluster | None = None
        self._client: Any = None
        self._polling: asyncio.Task[None] | None = None

    async def start_local(self, workers: int, slots: int) -> None:
        self._own = LocalCluster()
        await self.connect(await self._own.start(workers, slots, self._each))

    async def connect(self, address: str, tls_files: Sequence[Path] = ()) -> None:
        """`tls_files` are the certificate authority, our certificate and its key."""
        logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)  # we say it in our words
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

    async def play(self, slot: Slot, job: Job) -> Outcome:
        member = self._ready.get(slot.worker or "")
        if not member or self._client.status != "running":
            await asyncio.sleep(_POLL_INTERVAL)
            raise SlotLost
        serial = next(self._serials)
        task = self._client.submit(
            worker.play, self._token, serial, job, workers=[member.address], pure=False, retries=0
        )
        game = asyncio.ensure_future(task.result())
        member.games.add(game)
        try:
            await asyncio.wait([game])
        finally:
            member.games.discard(game)
            if game.cancel() or game.cancelled():
                member.abandoned.append(serial)
            task.release()
        answer = None if game.cancelled() or game.exception() else game.result()
        if isinstance(answer, Outcome):
            return answer
        if not game.cancelled() and (
            why := answer or (task.status == "error" and game.exception())
        ):
            self._leave_out(member, str(why))
        await asyncio.sleep(_POLL_INTERVAL / 4)  # by when the slot has gone, if it is going
        raise SlotLost

    async def close(self) -> None:
        members = list(self._ready.values())
        tasks = [*self._monitors.values(), *([self._polling] if self._polling else [])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._client and self._client.status == "running":
            calls = (self._call(member, 2, worker.release, self._token) for member in members)
            await asyncio.gather(*calls, return_exceptions=True)
        if self._client:
            with contextlib.suppress(Exception):
                await within(2, self._client.close())
        if self._own:
            await self._own.stop()

    async def _call(
        self, member: _Worker, wait: float, call: Callable[..., Any], *args: Any
    ) -> Any:
        replies = self._client.run(call, *args, workers=[member.address])
        return (await within(wait, replies))[member.address]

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
            self._left_out = {a: entry for a, entry in self._left_out.items() if a in present}
            retry = {a for a, (_, when) in self._left_out.items() if time.monotonic() > when}
            for address in self._monitors.keys() - (present.keys() - retry):
                self._monitors.pop(address).cancel()
                if address in retry:
                    self._left_out[address] = self._left_out[address][0], math.inf
            for address in present.keys() - self._monitors.keys():
                info = present[address]
                member = _Worker(str(info["name"]), address, max(1, info["nthreads"] // self._each))
                self._monitors[address] = asyncio.create_task(self._monitor(member))
            if self._own:
                self._own.check(sum(when < math.inf for _, when in self._left_out.values()))
            waits = 0 if self._ready else waits + 1
            if waits == 5 / _POLL_INTERVAL:
                self._notify("waiting for a worker that can play")
            await asyncio.sleep(_POLL_INTERVAL)

    async def _monitor(self, member: _Worker) -> None:
        """Keeps a worker's slots open for as long as it answers."""
        try:
            while True:
                try:
                    await self._register(member)
                    self._set_ready(member, True)
                    while await self._renew(member):
                        await asyncio.sleep(_RENEWAL)
                except (OSError, KeyError, TimeoutError):
                    pass
                self._withdraw(member, "does not answer")
                await asyncio.sleep(_RENEWAL)
        except asyncio.CancelledError:
            self._withdraw(member, None if self._monitors.get(member.address) else "has left")
            raise
        except Exception as error:
            self._leave_out(member, str(error) if isinstance(error, _Unfit) else repr(error))

    async def _register(self, member: _Worker) -> None:
        try:
            theirs = await self._call(member, PATIENCE, version, "tourney")
        except PackageNotFoundError as error:
            raise _Unfit("tourney is not installed there") from error
        if theirs != version("tourney"):
            raise _Unfit(f"it has tourney {theirs}, and this is {version('tourney')}")
        arguments = self._token, self._setup, member.slots
        if objection := await self._call(member, _REGISTER_TIMEOUT, worker.register, *arguments):
            raise _Unfit(objection)
        with contextlib.suppress(TimeoutError):  # a slow engine must not outlast the lease
            member.speed = await self._call(member, PATIENCE, worker.measure, self._token)

    async def _renew(self, member: _Worker) -> bool:
        abandoned, member.abandoned = member.abandoned, []
        return bool(await self._call(member, PATIENCE, worker.renew, self._token, abandoned))

    def _set_ready(self, member: _Worker, ready: bool) -> None:
        if ready:
            self._ready[member.name] = member
        else:
            del self._ready[member.name]
        self._slots = [Slot(m.name, n) for m in self._ready.values() for n in range(m.slots)]

    def _withdraw(self, member: _Worker, why: str | None) -> None:
        if self._ready.get(member.name) is member:
            self._set_ready(member, False)
            if why:
                self._notify(f"worker {member.name} {why}; its unfinished games are played again")
        for game in member.games:
            game.cancel()

    def _leave_out(self, member: _Worker, why: str) -> None:
        if (monitor := self._monitors.get(member.address)) and not monitor.cancelling():
            if self._left_out.get(member.address, ("",))[0] != why:
                self._notify(f"worker {member.name} is left out: {why}")
            self._left_out[member.address] = why, time.monotonic() + _RETRY_INTERVAL
            monitor.cancel()


def _setup(config: Config, inputs: ResolvedInputs) -> worker.WorkerSetup:
    engines = {}
    for spec in config.engines:
        ours = inputs.fingerprints[spec.name]
        engines[spec.name] = (
            worker.Build(spec, ours),
            *(
                worker.Build(
                    replace(spec, command=other.command, cwd=other.cwd or spec.cwd),
                    other.fingerprint or ours,
                )
                for other in spec.elsewhere
            ),
        )
    return worker.WorkerSetup(engines, config.conditions, inputs.tablebase_pieces)

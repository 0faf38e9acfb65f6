"""Sends the build of a commit to a worker that lacks it. Workers need no git and no compiler."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from distributed.comm.core import CommClosedError

from tourney.builds import transfer
from tourney.cluster import worker
from tourney.engines.identity.guard import EngineSetup
from tourney.errors import RunError
from tourney.runner.pool import SlotLost

_TIMEOUT = 120.0  # seconds for one call


class BuildSender:
    """To one worker. `call` takes a timeout, a function to run there, and its arguments."""

    def __init__(self, call: Callable[..., Awaitable[Any]]) -> None:
        self._call = call
        self._settled: set[str] = set()  # the identities of engines that need nothing sent
        self._turn = asyncio.Lock()

    async def send(self, setups: Sequence[EngineSetup]) -> None:
        """Raises SlotLost if the worker does not answer, and RunError if a disk fails."""
        for setup in setups:
            if setup.engine.spec.source and setup.identity not in self._settled:
                try:
                    async with self._turn:
                        await self._send(setup)
                except (TimeoutError, CommClosedError, KeyError) as error:
                    raise SlotLost from error
                except OSError as error:
                    name = setup.engine.spec.name
                    raise RunError(f"cannot send it the build of {name!r}: {error}") from error
                self._settled.add(setup.identity)

    async def _send(self, setup: EngineSetup) -> None:
        if await self._call(_TIMEOUT, worker.has_build, setup):
            return
        sending = f"incoming-{uuid.uuid4().hex[:12]}"
        parcels = transfer.parcels(Path(setup.engine.spec.folder))
        while True:
            parcel = await asyncio.to_thread(next, parcels, None)
            if not parcel:
                break
            await self._call(_TIMEOUT, transfer.receive, sending, parcel)
        await self._call(_TIMEOUT, transfer.keep, sending, transfer.received_name(setup.engine))

"""How a sorter reads results: in order, one stream for each pair, suspending when it runs dry.

A sorter is a coroutine that yields the list of what it is waiting for. What it reads must not
depend on when results arrive, so there are two rules:

- a `Rule` stops at the same round however the stream is cut into chunks;
- coroutines under one `gather` never share a pair, and none looks at another's progress.
"""

import types
from collections.abc import Callable, Coroutine, Generator, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from tourney.ranking.goal import Pair

T = TypeVar("T")

Rule = Callable[[bytes], int | None]
"""Takes in the next results. Returns how many it used if that finishes it, and otherwise None."""

_FIRST_CHUNK, _LAST_CHUNK = 256, 65536


@dataclass(frozen=True)
class Want:
    """A stream that the sorter is waiting on."""

    pair: Pair
    read: int
    """Rounds read so far, which is all that the stream held."""
    upto: int
    """The length that the sorter expects to need."""
    limit: int | None = None
    """The sorter will never read past this."""


class Reader:
    def __init__(self, streams: Mapping[Pair, bytearray], limit: int | None = None) -> None:
        self.read: dict[Pair, int] = {}
        self._streams = streams
        self._limit = limit

    def ready(self, wants: list[Want]) -> bool:
        """Whether any of the streams has grown."""
        streams = self._streams
        for want in wants:  # noqa: SIM110 - the hottest loop of a run, and any() is twice as slow
            if len(streams.get(want.pair, b"")) > want.read:
                return True
        return False

    def history(self, pair: Pair) -> bytes:
        """Everything read from the stream so far."""
        return bytes(self._streams.get(pair, b"")[: self.read.get(pair, 0)])

    async def scan(
        self, pair: Pair, rule: Rule, expect: Callable[[], int], most: int | None = None
    ) -> None:
        """Feed `rule` the stream's next results until it is finished, or for `most` rounds.

        `expect` says how many more rounds are worth playing now. It is advice to the scheduler.
        """
        start = self.read.get(pair, 0)
        end = None if most is None else start + most
        size = most or _FIRST_CHUNK
        while start != end:
            stop = start + size if end is None else min(end, start + size)
            chunk = bytes(self._streams.get(pair, b"")[start:stop])
            if not chunk:
                await _suspend([Want(pair, start, start + max(1, expect()), self._limit)])
                continue
            used = rule(chunk)
            start = self.read[pair] = start + (len(chunk) if used is None else used)
            if used is not None:
                return
            size = min(4 * size, _LAST_CHUNK)

    async def read_to(self, pair: Pair, length: int, rule: Rule = lambda _: None) -> None:
        """Read until `length` rounds of the stream are read, unless `rule` finishes sooner."""

        def missing() -> int:
            return length - self.read.get(pair, 0)

        if missing() > 0:
            await self.scan(pair, rule, missing, missing())

    async def gather(self, coroutines: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
        """Run the coroutines side by side, and return their results in order."""
        tasks = list(coroutines)
        results: dict[int, T] = {}
        waiting: dict[int, list[Want]] = {index: [] for index in range(len(tasks))}
        while True:
            for index in [i for i, wants in waiting.items() if not wants or self.ready(wants)]:
                try:
                    waiting[index] = tasks[index].send(None)
                except StopIteration as finished:
                    results[index] = finished.value
                    del waiting[index]
            if not waiting:
                return [results[index] for index in range(len(tasks))]
            await _suspend([want for wants in waiting.values() for want in wants])


@types.coroutine
def _suspend(wants: list[Want]) -> Generator[list[Want], None, None]:
    yield wants

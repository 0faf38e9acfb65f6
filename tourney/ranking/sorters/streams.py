"""How a sorter reads results: in order, one stream for each pair, suspending when it runs dry.

A sorter is a coroutine that yields the list of what it is waiting for. What it reads must not
depend on when results arrive, so there are two rules:

- a `Rule` stops at the same round however the stream is cut into chunks;
- coroutines under one `gather` never share a pair, and none looks at another's progress.
"""

import types
from collections.abc import Callable, Coroutine, Generator, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from tourney.ranking.goal import Pair
from tourney.ranking.played import Streams

T = TypeVar("T")

Rule = Callable[[bytes], int | None]
"""Takes in the next results. Returns how many it used if that finishes it, and otherwise None."""

_FIRST_CHUNK, _LAST_CHUNK = 256, 65536


@dataclass(frozen=True)
class RoundRequest:
    """A stream to play on. If it already holds `upto` rounds, it is worth playing ahead on."""

    pair: Pair
    read: int
    """Rounds read when the sorter asked."""
    upto: int
    """The length that the sorter expects to need."""
    limit: int | None = None
    """No round from this one on may be begun."""
    priority: int = 0
    """The rounds of a lower number should be begun first."""


class StreamReader:
    def __init__(self, streams: Streams, limit: int | None = None) -> None:
        self.read: dict[Pair, int] = {}
        self._streams = streams
        self._limit = limit

    def ready(self, requests: list[RoundRequest]) -> bool:
        """Whether any of the streams has grown."""
        streams = self._streams
        for request in requests:  # noqa: SIM110 - the hottest loop of a run, and any() is twice as slow
            if len(streams.get(request.pair, b"")) > request.read:
                return True
        return False

    def ends(self, more: Mapping[Pair, int]) -> dict[Pair, int]:
        """How far each stream will have been read after so many more rounds."""
        return {pair: self.read.get(pair, 0) + rounds for pair, rounds in more.items()}

    def history(self, pair: Pair) -> bytes:
        """Everything read from the stream so far."""
        return bytes(self._streams.get(pair, b"")[: self.read.get(pair, 0)])

    async def scan(self, pair: Pair, rule: Rule, expect: Callable[[], int]) -> None:
        """Feed `rule` the stream's next results until it is finished.

        `expect` says how many more rounds are worth playing now. It is advice to the scheduler.
        """
        size = _FIRST_CHUNK
        while True:
            start = self.read.get(pair, 0)
            if len(self._streams.get(pair, b"")) <= start:
                await _suspend([RoundRequest(pair, start, start + max(1, expect()), self._limit)])
            elif self._feed(pair, start + size, rule):
                return
            else:
                size = min(4 * size, _LAST_CHUNK)

    async def read_to(
        self, lengths: Mapping[Pair, int], rule: Callable[[Pair, bytes], int | None]
    ) -> None:
        """Read each stream up to its length, unless `rule` is finished with it sooner.

        A stream that has its length stays wanted until all have. Otherwise every slot that came
        free would play ahead on the last straggler, and mostly in vain.
        """
        streams, read = self._streams, self.read
        requests = {
            pair: RoundRequest(pair, read.get(pair, 0), length, self._limit)
            for pair, length in lengths.items()
            if length > read.get(pair, 0)
        }
        short = dict(requests)
        while True:
            for pair in [p for p in short if len(streams.get(p, b"")) > read.get(p, 0)]:
                if self._feed(pair, lengths[pair], partial(rule, pair)):
                    del short[pair], requests[pair]
                elif read[pair] == lengths[pair]:
                    del short[pair]
            if not short:
                return
            await _suspend(list(requests.values()))

    async def gather(self, coroutines: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
        """Run the coroutines side by side, and return their results in order."""
        tasks = list(coroutines)
        results: dict[int, T] = {}
        waiting: dict[int, list[RoundRequest]] = {index: [] for index in range(len(tasks))}
        while True:
            for index in [
                i for i, requests in waiting.items() if not requests or self.ready(requests)
            ]:
                try:
                    waiting[index] = tasks[index].send(None)
                except StopIteration as finished:
                    results[index] = finished.value
                    del waiting[index]
            if not waiting:
                return [results[index] for index in range(len(tasks))]
            await _suspend([request for requests in waiting.values() for request in requests])

    def _feed(self, pair: Pair, end: int, rule: Rule) -> bool:
        """Give `rule` what the stream holds unread before `end`. Says whether that finished it."""
        start = self.read.get(pair, 0)
        chunk = bytes(self._streams[pair][start:end])
        used = rule(chunk)
        self.read[pair] = start + (len(chunk) if used is None else used)
        return used is not None


@types.coroutine
def _suspend(requests: list[RoundRequest]) -> Generator[list[RoundRequest], None, None]:
    yield requests

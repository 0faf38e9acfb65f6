"""Bernoulli comparisons, which the papers' sorters read, made from rounds.

A round with result x is a win for the side it favours with probability |x|, and is otherwise
passed over. So the chance of a win is above one half exactly when the expected score is.
"""

import hashlib
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tourney.ranking.arrays import Bools, Floats, Ints
from tourney.ranking.goal import Pair, pair_of
from tourney.ranking.results import scores
from tourney.ranking.sorters.streams import StreamReader

StoppingRule = Callable[[Ints, Ints], Bools]
"""Given the `n` and `s` of a Score after each comparison, says where to stop."""


@dataclass(frozen=True)
class Comparison:
    n: int = 0
    """Comparisons made."""
    s: int = 0
    """Wins minus losses."""
    stopped: bool = False
    """The stopping rule has fired."""

    def beyond(self, delta: float) -> bool:
        return bool(beyond(np.array([self.n]), np.array([self.s]), delta)[0])


class Comparisons:
    def __init__(self, reader: StreamReader, names: Sequence[str], seed: int) -> None:
        self.gather = reader.gather
        self._reader = reader
        self._names = names
        self.seed = seed

    async def compare(
        self,
        i: int,
        j: int,
        stop: StoppingRule,
        score: Comparison | None = None,
        most: int | None = None,
    ) -> Comparison:
        """Add to i's `score` against j until `stop` fires, or it has `most` comparisons."""
        now = score or Comparison()
        if most is not None and now.n >= most:
            return now

        def rule(chunk: bytes) -> int | None:
            nonlocal now
            rounds, signs = self._signs(i, j, chunk, None if most is None else most - now.n)
            if not len(signs):
                return None
            n, s = np.arange(now.n + 1, now.n + len(signs) + 1), now.s + signs.cumsum()
            fired = stop(n, s)
            last = int(fired.argmax()) if fired.any() else -1
            now = Comparison(int(n[last]), int(s[last]), bool(fired[last]))
            return int(rounds[last]) + 1 if now.stopped or now.n == most else None

        def expect() -> int:
            more = 4 + now.n // 16
            return more if most is None else min(more, most - now.n)

        await self._reader.scan(pair_of(i, j), rule, expect)
        return now

    async def sample(self, i: int, j: int, count: int) -> Bools:
        """Whether i won each of its next `count` comparisons with j."""
        wins: list[Bools] = []

        def rule(chunk: bytes) -> int | None:
            nonlocal count
            rounds, signs = self._signs(i, j, chunk, count)
            wins.append(signs > 0)
            count -= len(signs)
            return None if count else int(rounds[-1]) + 1

        await self._reader.scan(pair_of(i, j), rule, lambda: count)
        return np.concatenate(wins)

    def _signs(self, i: int, j: int, chunk: bytes, most: int | None) -> tuple[Ints, Ints]:
        """Which rounds of the next chunk yield a comparison, and +1 or -1 for i in each."""
        pair, chunk = pair_of(i, j), scores(chunk)
        lead = np.frombuffer(chunk, np.uint8).astype(np.int64) - 2
        counted = lead != 0
        if 1 in chunk or 3 in chunk:
            counted &= (lead % 2 == 0) | self._coins(pair, len(chunk))
        rounds = counted.nonzero()[0][:most]
        return rounds, np.sign(lead[rounds] if i < j else -lead[rounds])

    def _coins(self, pair: Pair, count: int) -> Bools:
        """A fair coin for each of the next rounds: SplitMix64 at the round's number."""
        label = json.dumps([self.seed, *sorted(self._names[engine] for engine in pair)])
        key = np.frombuffer(hashlib.sha256(label.encode()).digest()[:8], "<u8")
        start = self._reader.read.get(pair, 0)
        z = key + np.arange(start, start + count, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        heads: Bools = z >> np.uint64(63) == 1
        return heads


def divergence(n: Ints, s: Ints) -> Floats:
    """n·d(p̂, ½), where d is the Kullback-Leibler divergence and p̂ the share of wins."""
    wins, losses = (n + s) / 2, (n - s) / 2
    total: Floats = wins * np.log(np.maximum(n + s, 1) / n)
    total += losses * np.log(np.maximum(n - s, 1) / n)
    return total


def beyond(n: Ints, s: Ints, delta: float) -> Bools:
    """Whether |s| is past the boundary s′ₙ(δ), which a fair coin ever passes with chance δ or less.

    The Krichevsky-Trofimov mixture is at least exp(n·d) / 2√n, and Ville's inequality bounds it.
    """
    return divergence(n, s) > math.log(2 / delta) + np.log(n) / 2

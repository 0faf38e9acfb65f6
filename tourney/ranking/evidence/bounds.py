"""The least whole margin that any prefix of a pair's own rounds certifies.

The evidence grows with the margin, so bisection finds the margin for one prefix. Rounds are taken
in blocks, and only a block that might improve on its pair's bound is examined round by round.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from types import MappingProxyType

import numpy as np

from tourney.ranking.arrays import Bools, Floats, Ints
from tourney.ranking.evidence.betting import BETS, OUTCOMES, UNSTAKED, Staked, mix
from tourney.ranking.goal import MAX_MARGIN, Pair
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.results import BLANK, credits_of

_NONE = MAX_MARGIN + 1
"""Stands for no bound."""
_BLOCK = 16
_BLOCKS_AT_ONCE = 2048
_ONE_HOT = np.eye(6)[:, :5]
_EDGES = np.tanh(np.arange(_NONE) * LOGIT_PER_ELO / 2)


def tighten(
    bounds: Floats,
    table: Floats,
    new: Mapping[Pair, bytearray],
    threshold: float,
    stakes: Mapping[tuple[int, int], Staked] = MappingProxyType({}),
) -> None:
    """Lower `bounds` by the `new` results. They are the last whose credits `table` counts."""
    sides: list[tuple[int, int]] = []
    streams: list[bytes] = []
    for (i, j), results in new.items():
        if results:
            sides += [(i, j), (j, i)]
            streams += credits_of(bytes(results))
    if not sides:
        return
    cells = tuple(np.array(sides).T)
    least = np.minimum(np.ceil(bounds[cells]), _NONE).astype(np.int64)
    search = _Search(least, threshold, [stakes.get(side, UNSTAKED) for side in sides])
    totals = table[cells]
    # The last prefix is usually about the best, and rules out most blocks.
    search.try_prefixes(np.arange(len(sides)), totals)
    for block in _blocks(streams, totals):
        search.try_blocks(*block)
    bounds[cells] = np.minimum(bounds[cells], np.where(least < _NONE, least, np.inf))


def _blocks(streams: list[bytes], totals: Floats) -> Iterator[tuple[Ints, Floats, Floats]]:
    """For some blocks at a time: each one's stream, the counts before it, and its rounds."""
    padded = [stream + bytes([BLANK]) * (-len(stream) % _BLOCK) for stream in streams]
    codes = np.frombuffer(b"".join(padded), np.uint8).reshape(-1, _BLOCK)
    sizes = np.array([len(stream) // _BLOCK for stream in padded])
    owner = np.repeat(np.arange(len(streams)), sizes)
    counts = np.stack([(codes == result).sum(axis=1) for result in range(5)], axis=1)
    running = counts.cumsum(axis=0)
    before = (totals - running[sizes.cumsum() - 1])[owner] + running - counts
    for start in range(0, len(codes), _BLOCKS_AT_ONCE):
        some = slice(start, start + _BLOCKS_AT_ONCE)
        yield owner[some], before[some], _ONE_HOT[codes[some]]


class _Search:
    """Lowers `least`, which has a margin for each stream. A row's `owner` is its stream."""

    def __init__(self, least: Ints, threshold: float, stakes: list[Staked]) -> None:
        self._least, self._threshold = least, threshold
        self._staked: Staked | None = None
        if any(staked is not UNSTAKED for staked in stakes):
            self._staked = Staked._make(map(np.array, zip(*stakes, strict=True)))

    def try_blocks(self, owner: Ints, before: Floats, rounds: Floats) -> None:
        kept = self._least[owner] > 0
        owner, before, running = owner[kept], before[kept], rounds[kept].cumsum(1)
        margin = self._least[owner] - 1
        # log(1 + u) <= u, so within a block no bet gains more than it would without compounding.
        payoff = (running * (OUTCOMES + _EDGES[margin, None, None])).sum(axis=2).max(axis=1)
        most = self._log_evidence(owner, before, margin, payoff[:, None] * BETS, _BLOCK)
        possible = most >= self._threshold
        prefixes = before[possible, None] + running[possible]
        self.try_prefixes(np.repeat(owner[possible], _BLOCK), prefixes.reshape(-1, 5))

    def try_prefixes(self, owner: Ints, counts: Floats) -> None:
        better = self._certifies(owner, counts, self._least[owner] - 1)
        owner, counts = owner[better], counts[better]
        low, high = np.full(len(owner), -1), self._least[owner] - 1
        while (high - low > 1).any():
            middle = (low + high + 1) // 2
            reached = self._certifies(owner, counts, middle)
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        np.minimum.at(self._least, owner, high)

    def _certifies(self, owner: Ints, counts: Floats, margin: Ints) -> Bools:
        return (self._log_evidence(owner, counts, margin) >= self._threshold) & (margin >= 0)

    def _log_evidence(
        self, owner: Ints, counts: Floats, margin: Ints, gain: Floats | float = 0, ahead: int = 0
    ) -> Floats:
        """With each bet's `gain`, and the stakes that start in the rounds `ahead`."""
        factors = _log_factors()[margin]
        wealth = (counts[:, None] @ factors)[:, 0] + gain
        if self._staked is None:
            return mix(wealth)
        staked = Staked(self._staked.log_weights[owner], self._staked.before[owner])
        return mix(wealth, staked.as_weights(factors, counts.sum(axis=1) + ahead))


@cache
def _log_factors() -> Floats:
    """By margin, result and bet."""
    factors: Floats = np.log1p((OUTCOMES + _EDGES[:, None])[..., None] * BETS)
    return factors

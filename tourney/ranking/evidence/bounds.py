"""The least whole margin that any prefix of a pair's own rounds certifies.

The evidence grows with the margin, so bisection finds the margin for one prefix. Rounds are taken
in blocks, and only a block that might improve on its pair's bound is examined round by round.
"""

from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from tourney.ranking.arrays import Bools, Floats, Ints
from tourney.ranking.evidence.betting import BETS, OUTCOMES, mix
from tourney.ranking.goal import MAX_MARGIN, Pair
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.ranking.results import BLANK, credits_of

_NONE = MAX_MARGIN + 1
"""Stands for no bound."""
_BLOCK = 16
_BLOCKS_AT_ONCE = 2048
_ONE_HOT = np.eye(6)[:, :5]
_EDGES = np.tanh(np.arange(_NONE) * LOGIT_PER_ELO / 2)


def tighten(bounds: Floats, table: Floats, new: Mapping[Pair, bytearray], threshold: float) -> None:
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
    totals = table[cells]
    # The last prefix is usually about the best, and rules out most blocks.
    _lower(least, np.arange(len(sides)), totals, threshold)
    for owner, before, rounds in _blocks(streams, totals):
        _search(least, owner, before, rounds, threshold)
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


def _search(least: Ints, owner: Ints, before: Floats, rounds: Floats, threshold: float) -> None:
    improvable = least[owner] > 0
    owner, before, running = owner[improvable], before[improvable], rounds[improvable].cumsum(1)
    margin = least[owner] - 1
    # log(1 + u) <= u, so within a block no bet gains more than it would without compounding.
    payoff = (running * (OUTCOMES + _EDGES[margin, None, None])).sum(axis=2).max(axis=1)
    possible = mix(_log_wealth(before, margin) + payoff[:, None] * BETS) >= threshold
    prefixes = before[possible, None] + running[possible]
    _lower(least, np.repeat(owner[possible], _BLOCK), prefixes.reshape(-1, 5), threshold)


def _lower(least: Ints, owner: Ints, counts: Floats, threshold: float) -> None:
    """Lower each `least[owner]` to the least margin that its row of `counts` certifies."""

    def certifies(counts: Floats, margin: Ints) -> Bools:
        return (mix(_log_wealth(counts, margin)) >= threshold) & (margin >= 0)

    better = certifies(counts, least[owner] - 1)
    owner, counts = owner[better], counts[better]
    low, high = np.full(len(owner), -1), least[owner] - 1
    while (high - low > 1).any():
        middle = (low + high + 1) // 2
        reached = certifies(counts, middle)
        low, high = np.where(reached, low, middle), np.where(reached, middle, high)
    np.minimum.at(least, owner, high)


def _log_wealth(counts: Floats, margin: Ints) -> Floats:
    wealth: Floats = (counts[:, None] @ _log_factors()[margin])[:, 0]
    return wealth


@cache
def _log_factors() -> Floats:
    """By margin, result and bet."""
    factors: Floats = np.log1p((OUTCOMES + _EDGES[:, None])[..., None] * BETS)
    return factors

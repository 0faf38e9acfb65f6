"""Counts a batch's observations of each pair: its own rounds, and couples through other engines.

An observation of i against j has a lead and a weight, and pays lead + ε·weight at margin ε:

| observation                             | lead        | weight       |
| a round x of (i, j)                     | x           | 1            |
| a round a of (i, k) and one b of (k, j) | (a + b) / 2 | (1 + ab) / 2 |

If i is weaker than j by exactly that margin, the mean payoff is 0 under the Elo model. A blank
round stands for 0, and takes the weight from its observations.
"""

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from tourney.ranking.arrays import Floats, Ints
from tourney.ranking.evidence.betting import OUTCOMES
from tourney.ranking.goal import Pair
from tourney.ranking.results import BLANK, credits_of

_MISSING = BLANK + 1
"""Stands for a planned round that has no result."""
_SYMBOLS = _MISSING + 1
_MOST_DENSE_WORK = 4_000_000
_Entries = tuple[Floats, tuple[Ints, Ints]]
"""A matrix, as its values with their rows and columns."""


def _kinds() -> tuple[Floats, Floats]:
    """The distinct leads and weights, and which of them each round and then each couple has."""
    rounds = [*((x, 1.0) for x in OUTCOMES), (0.0, 0.0), (-1.0, 1.0)]
    couples = [((a + b) / 2, v * w * (1 + a * b) / 2) for a, v in rounds for b, w in rounds]
    kinds, index = np.unique(rounds + couples, axis=0, return_inverse=True)
    return kinds, np.eye(len(kinds))[index.ravel()]


_KINDS, _MEMBERSHIP = _kinds()
ROUND_KINDS: Floats = _MEMBERSHIP[:5]
LEADS: Floats = _KINDS[:, 0]
WEIGHTS: Floats = _KINDS[:, 1]


def observations(
    rounds: Mapping[Pair, tuple[bytes, int]],
    k: int,
    distances: Mapping[Pair, int] = MappingProxyType({}),
    *,
    voided: bool = False,
) -> tuple[Ints, Floats]:
    """The ordered pairs that a batch observes, as i·k + j, and their counts of each kind.

    `rounds` gives each pair's results in the batch, and how many were planned. A missing round
    counts as a loss for whichever engine a claim would favour, unless it was `voided`. See `Batch`
    for the `distances`.
    """
    planned = np.array([count for _, count in rounds.values()])
    sides = [
        [credited.ljust(count, bytes([_MISSING])) for credited in credits_of(results)]
        for results, count in rounds.values()
    ]
    result, mirrored = (
        np.frombuffer(b"".join(side), np.uint8).astype(np.int64)
        for side in zip(*sides, strict=True)
    )
    first, second = np.repeat(np.array(list(rounds)), planned, axis=0).T
    turn = np.tile(np.arange(len(result)) - np.repeat(planned.cumsum() - planned, planned), 2)
    engine, opponent = np.append(first, second), np.append(second, first)
    own, opponents = np.append(result, mirrored), np.append(mirrored, result)
    distance = np.tile(np.repeat([distances.get(pair, 0) for pair in rounds], planned), 2)
    if voided:
        fields = np.stack([turn, engine, opponent, own, opponents, distance])
        turn, engine, opponent, own, opponents, distance = fields[:, own != _MISSING]

    # Two rounds form a couple when they have the same opponent and the same turn.
    ones, meeting = np.ones(len(own)), turn * k + opponent
    turns = k * int(planned.max())
    # A near round leads on to any that is not far, and one that is less near only to a near one.
    towards = ones * (distance < 2), (_SYMBOLS * engine + own, meeting + turns * (distance == 1))
    allowed = np.append(distance < 2, distance == 0).astype(np.float64)
    ends = np.tile(_SYMBOLS * engine + opponents, 2)
    onwards = allowed, (np.append(meeting, meeting + turns), ends)
    starts, ends, couples = _product(towards, onwards, _SYMBOLS * k, 2 * turns)
    (i, a), (j, b) = np.divmod(starts, _SYMBOLS), np.divmod(ends, _SYMBOLS)
    distinct = (i != j) & (couples > 0)

    cells = np.append((i * k + j)[distinct], engine * k + opponent)
    outcome = np.append((_SYMBOLS * (1 + a) + b)[distinct], own)
    pairs, row = np.unique(cells, return_inverse=True)
    amounts = np.append(couples[distinct], ones)
    width = len(_MEMBERSHIP)
    counts = np.bincount(width * row + outcome, amounts, width * len(pairs)).reshape(-1, width)
    return pairs, counts @ _MEMBERSHIP


def _product(left: _Entries, right: _Entries, outer: int, inner: int) -> tuple[Ints, Ints, Floats]:
    """The rows, columns and values of the product of two matrices."""
    if outer * outer * inner <= _MOST_DENSE_WORK:
        one, other = np.zeros((outer, inner)), np.zeros((inner, outer))
        np.add.at(one, left[1], left[0])
        np.add.at(other, right[1], right[0])
        dense = one @ other
        rows, columns = np.nonzero(dense)
        return rows, columns, dense[rows, columns]
    from scipy.sparse import csr_array

    sparse = (csr_array(left, (outer, inner)) @ csr_array(right, (inner, outer))).tocoo()
    return sparse.row, sparse.col, sparse.data

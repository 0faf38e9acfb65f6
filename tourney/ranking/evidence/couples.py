"""Counts a batch's observations of each pair: its own rounds, and couples through other engines.

An observation of i against j has a lead and a weight, and pays lead + ε·weight at margin ε:

| observation                             | lead        | weight       |
| a round x of (i, j)                     | x           | 1            |
| a round a of (i, k) and one b of (k, j) | (a + b) / 2 | (1 + ab) / 2 |

If i is weaker than j by exactly that margin, the mean payoff is 0 under the Elo model.
"""

from collections.abc import Mapping

import numpy as np

from tourney.ranking.arrays import Floats, Ints
from tourney.ranking.evidence.betting import OUTCOMES
from tourney.ranking.goal import Pair

_MISSING = 5
"""Stands for a planned round that has no result."""


def _kinds() -> tuple[Floats, Floats, Floats]:
    """The distinct leads and weights, and which of them each round and each couple has."""
    values = np.append(OUTCOMES, -1.0)
    couples = [((a + b) / 2, (1 + a * b) / 2) for a in values for b in values]
    kinds, index = np.unique([(x, 1.0) for x in OUTCOMES] + couples, axis=0, return_inverse=True)
    membership = np.eye(len(kinds))[index.ravel()]
    return kinds, membership[:5], membership[5:].reshape(6, 6, -1)


_KINDS, ROUND_KINDS, _COUPLE_KINDS = _kinds()
LEADS: Floats = _KINDS[:, 0]
WEIGHTS: Floats = _KINDS[:, 1]


def observations(
    rounds: Mapping[Pair, tuple[bytes, int]], k: int, *, voided: bool = False
) -> tuple[Ints, Floats]:
    """The ordered pairs that a batch observes, as i·k + j, and their counts of each kind.

    `rounds` gives each pair's results in the batch, and how many were planned. A missing round
    counts as a loss for whichever engine a claim would favour, unless it was `voided`.
    """
    from scipy.sparse import csr_array

    planned = np.array([count for _, count in rounds.values()])
    padded = (results.ljust(count, bytes([_MISSING])) for results, count in rounds.values())
    result = np.frombuffer(b"".join(padded), np.uint8).astype(np.int64)
    mirrored = np.where(result == _MISSING, _MISSING, 4 - result)
    first, second = np.repeat(np.array(list(rounds)), planned, axis=0).T
    turn = np.tile(np.arange(len(result)) - np.repeat(planned.cumsum() - planned, planned), 2)
    engine, opponent = np.append(first, second), np.append(second, first)
    own, opponents = np.append(result, mirrored), np.append(mirrored, result)
    if voided:
        kept = own != _MISSING
        turn, engine, opponent, own, opponents = np.stack([turn, engine, opponent, own, opponents])[
            :, kept
        ]

    # Two rounds form a couple when they have the same opponent and the same turn.
    ones, meeting = np.ones(len(own)), turn * k + opponent
    shape = (6 * k, k * int(planned.max()))
    towards = csr_array((ones, (6 * engine + own, meeting)), shape)
    onwards = csr_array((ones, (meeting, 6 * engine + opponents)), shape[::-1])
    couples = (towards @ onwards).tocoo()
    (i, a), (j, b) = np.divmod(couples.row, 6), np.divmod(couples.col, 6)
    distinct = i != j

    cells = np.append((i * k + j)[distinct], engine * k + opponent)
    outcome = np.append((5 + 6 * a + b)[distinct], own % _MISSING)
    pairs, row = np.unique(cells, return_inverse=True)
    amounts = np.append(couples.data[distinct], ones)
    counts = np.bincount(41 * row + outcome, amounts, 41 * len(pairs)).reshape(-1, 41)
    return pairs, counts @ np.concatenate([ROUND_KINDS, _COUPLE_KINDS.reshape(36, -1)])

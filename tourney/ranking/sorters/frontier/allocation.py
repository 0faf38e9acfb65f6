"""Shares the next batch of rounds among the pairs of a plan."""

from enum import Enum, auto
from itertools import pairwise

import numpy as np

from tourney.ranking.arrays import Bools, Floats
from tourney.ranking.evidence.betting import log_evidence
from tourney.ranking.goal import Pair, pair_of
from tourney.ranking.sorters.frontier.outlook import Costs, Outlook

_STRIDE = 0.25
"""The most of a pair's expected rounds to play on one plan."""
_LEAST_ROUNDS = 2
_CONTENDER = 2.0
"""An engine is still in the running for the top if it is within so many standard errors of it."""
_OUTSIDERS = 0.1
"""The share of a batch for showing that the others are out, while the top itself is in doubt."""
_FEW_ROUNDS = 30
_FEWEST, _MOST = 0.6, 1.6
"""While engines have few rounds and the budget is short, each gets about this share of the mean."""


class Aim(Enum):
    GOAL = auto()
    WIDER_MARGIN = auto()
    MOST_PAIRS = auto()
    """The budget allows neither of those."""


def share_out(
    outlook: Outlook, aim: Aim, costs: Costs, size: float, budget: float
) -> dict[Pair, int]:
    """About `size` rounds of the pairs in `costs`."""
    played, extra = outlook.sums.rounds.sum(axis=1), {}
    if aim is Aim.MOST_PAIRS and played.mean() < _FEW_ROUNDS:
        costs = {p: c for p, c in costs.items() if played[list(p)].max() < _MOST * played.mean()}
        if not costs or played.min() <= _FEWEST * played.mean():
            return even_round(played, outlook.gaps.rating)
    contenders = _contenders(outlook)
    deferred = {(i, j): c for (i, j), c in costs.items() if not (contenders[i] and contenders[j])}
    if 0 < len(deferred) < len(costs):
        costs = {pair: cost for pair, cost in costs.items() if pair not in deferred}
        extra = _one_at_a_time(deferred, _OUTSIDERS * max(size, _LEAST_ROUNDS * len(costs)))
    total, k = sum(costs.values()), len(played)
    most_pairs = int(max(k, min(max(size, 2 * k), budget / 2)))
    rounds = {}
    for pair, cost in _least_played(outlook, costs, most_pairs).items():
        # A margin is as wide as its worst pair's, so its pairs should finish together.
        share = size * cost / total if aim is Aim.WIDER_MARGIN else size / len(costs)
        rounds[pair] = _LEAST_ROUNDS + int(min(share, _STRIDE * cost))
    return _nearly_stronger(outlook) | rounds | extra


def _nearly_stronger(outlook: Outlook) -> dict[Pair, int]:
    """One-sided pairs that are within the margin, and a round or two short of "stronger".

    The goal does not need that, but an engine that has lost every game should not keep rank 1 open.
    """
    summary, sums = outlook.summary, outlook.sums
    upper, lower = np.nonzero(summary.within & ~summary.stronger & (sums.lead > sums.rounds / 2))
    hoped = outlook.table[upper, lower] + _LEAST_ROUNDS * np.eye(5)[4]
    near = log_evidence(hoped) >= outlook.goal.threshold(len(summary.order))
    pairs = map(pair_of, upper[near].tolist(), lower[near].tolist())
    return dict.fromkeys(pairs, _LEAST_ROUNDS)


def _least_played(outlook: Outlook, costs: Costs, most: int) -> Costs:
    if len(costs) <= most:
        return costs
    rounds = outlook.sums.rounds
    return {pair: costs[pair] for pair in sorted(costs, key=lambda pair: rounds[pair])[:most]}


def _contenders(outlook: Outlook) -> Bools:
    """The engines that could well take one of the places that the goal asks about."""
    rating, k = outlook.gaps.rating, len(outlook.gaps.rating)
    last = np.argsort(-rating, kind="stable")[outlook.goal.places(k) - 1]
    contenders: Bools = rating + _CONTENDER * outlook.gaps.error()[last] >= rating[last]
    return contenders


def _one_at_a_time(costs: Costs, size: float) -> dict[Pair, int]:
    """The cheapest pairs first, since a claim that is half proved says nothing."""
    rounds = {}
    for pair in sorted(costs, key=costs.__getitem__):
        rounds[pair] = max(1, int(min(size, costs[pair])))
        size -= rounds[pair]
        if size < 1:
            break
    return rounds


def even_round(played: Floats, rating: Floats) -> dict[Pair, int]:
    """The engines with no more rounds than the mean play their neighbours in rating."""
    behind = np.flatnonzero(played <= max(played.mean(), np.sort(played)[1]))
    order = behind[np.argsort(rating[behind], kind="stable")].tolist()
    return {pair_of(one, other): 1 for one, other in pairwise(order)}

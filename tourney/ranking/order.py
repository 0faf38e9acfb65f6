"""Chooses the order to print, where the claims leave a choice."""

import numpy as np

from tourney.ranking import graphs
from tourney.ranking.arrays import Bools, Floats

_EXACT_COMPONENT = 14
"""Up to this many engines whose claims disagree in a circle are ordered by exhaustive search."""


def least_margin(costs: Floats, places: int) -> float:
    """The largest cost in the first `places` places of the order that `smallest_margin` gives."""
    return _fill_places(costs, places, 0.0)[1]


def smallest_margin(costs: Floats, preferred: list[int], places: int) -> list[int]:
    """The order that minimises the largest `costs[upper, lower]` in its first `places` places.

    It follows `preferred` wherever that costs nothing.
    """
    costs = costs[np.ix_(preferred, preferred)]
    _, least = _fill_places(costs, places, 0.0)
    return [preferred[engine] for engine in _fill_places(costs, places, least)[0]]


def _fill_places(costs: Floats, places: int, limit: float) -> tuple[list[int], float]:
    """Give each place to the first engine within `limit` of all the rest, raising it if need be.

    Taking an engine out never raises another's cost, so the final limit is the least possible.
    """
    left = np.ones(len(costs), dtype=bool)
    order: list[int] = []
    obstacles = (costs > limit).sum(axis=1)
    while len(order) < places:
        free = left & (obstacles == 0)
        if not free.any():
            limit = float(costs[np.ix_(left, left)].max(axis=1).min())
            obstacles = (costs[:, left] > limit).sum(axis=1)
            continue
        engine = int(free.argmax())
        order.append(engine)
        left[engine] = False
        obstacles -= costs[:, engine] > limit
    return order + np.flatnonzero(left).tolist(), limit


def most_settled(allowed: Bools, firm: Bools, strength: Floats, top: int) -> list[int]:
    """An order that obeys `firm` and has as many `allowed` pairs as can be found."""
    preferences = allowed & ~allowed.T
    reach = graphs.closure(preferences)
    together = reach & reach.T
    edges = preferences & ~together
    for component in graphs.components(together):
        inner = np.ix_(component, component)
        solve = _best_order if len(component) <= _EXACT_COMPONENT else _good_order
        chain = np.array(component)[solve(preferences[inner], firm[inner], strength[component])]
        edges[chain[:-1], chain[1:]] = True
    rest = graphs.topological(edges, strength)

    # An engine allowed above all the rest can take the next place without spoiling any order of
    # the rest, so this finds a settled top if there is one.
    leaders: list[int] = []
    doubts = ~allowed & ~np.eye(len(rest), dtype=bool)
    while rest and len(leaders) < top:
        clear = ~doubts[rest].any(axis=1)
        if not clear.any():
            break
        leaders.append(rest.pop(int(clear.argmax())))
        doubts[:, leaders[-1]] = False
    return leaders + rest


def _best_order(preferences: Bools, firm: Bools, strength: Floats) -> list[int]:
    """The order that satisfies the most preferences, by dynamic programming over subsets."""
    n = len(preferences)
    bits = 1 << np.arange(n)
    subsets = np.arange(1 << n)
    members = subsets[:, None] & bits > 0
    # Ties go to the order that agrees best with the estimates.
    worth = preferences + (strength[:, None] > strength) / n**2 - firm.T * float(n**2)
    gain = members @ worth
    best, last = np.zeros(1 << n), np.zeros(1 << n, dtype=int)
    sizes = members.sum(axis=1)
    for size in range(1, n + 1):
        layer = subsets[sizes == size]
        scores = np.where(members[layer], best[layer[:, None] ^ bits] + gain[layer], -np.inf)
        best[layer], last[layer] = scores.max(axis=1), scores.argmax(axis=1)
    order, placed = [], (1 << n) - 1
    while placed:
        order.append(int(last[placed]))
        placed ^= 1 << order[-1]
    return order[::-1]


def _good_order(preferences: Bools, firm: Bools, strength: Floats) -> list[int]:
    """Move one engine at a time to its best place, until no move satisfies more."""
    worth = preferences + firm * len(preferences) ** 2
    loss_by_passing = worth - worth.T
    order = graphs.topological(graphs.closure(firm), strength)
    improved = True
    while improved:
        improved = False
        for engine in list(order):
            now = order.index(engine)
            order.pop(now)
            loss = np.concatenate([[0], loss_by_passing[engine, order].cumsum()])
            best = int(loss.argmin()) if loss.min() < loss[now] else now
            order.insert(best, engine)
            improved |= best != now
    return order

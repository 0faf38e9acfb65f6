"""From directly certified pairs to an order, rank ranges and the state of the goal."""

from dataclasses import dataclass

import numpy as np

from tourney.ranking import graphs
from tourney.ranking.arrays import Bools, Floats
from tourney.ranking.goal import Goal, pair_count

_EXACT_COMPONENT = 14
"""Up to this many items whose claims disagree in a circle are ordered by exhaustive search."""


@dataclass(frozen=True, eq=False)
class Summary:
    """Everything that is certified. The arrays are indexed by item, not by place."""

    order: tuple[int, ...]
    rank_best: tuple[int, ...]
    rank_worst: tuple[int, ...]
    settled_pairs: int
    total_pairs: int
    met: bool
    goal_settled: int
    """Settled pairs that count toward the goal, at most `goal_needed`."""
    goal_needed: int
    direct: Bools
    """i is certified stronger than j by their own games."""
    stronger: Bools
    """`direct` and what follows from it by transitivity, except through a cycle."""
    within: Bools
    """i is certified not weaker than j by more than the margin. This is not transitive."""
    settled: Bools
    """Symmetric: the upper of the two in `order` is `stronger` than the lower, or `within`."""
    open: Bools
    """i stands above j, the goal counts the pair, and more games could still settle it."""
    cycles: tuple[tuple[int, ...], ...]
    """One cycle from each component of `direct`. Each beats the next, and the last the first."""


def summarise(direct: Bools, within: Bools, goal: Goal, strength: Floats) -> Summary:
    """`strength` is an estimate, used only where the claims leave the order open."""
    k = len(direct)
    reach = graphs.closure(direct)
    on_cycle = reach & reach.T
    stronger = graphs.closure(direct, ~on_cycle.diagonal()) if on_cycle.any() else reach
    firm = stronger & ~on_cycle
    allowed = (stronger | within) & ~firm.T

    order = _arrange(allowed, firm, strength, goal.top or 0)
    place = np.argsort(order)
    over = place[:, None] < place
    above = allowed & over
    needed = goal.pairs_needed(k)
    counted = int(above[order[: goal.places(k)]].sum())
    return Summary(
        order=tuple(order),
        rank_best=tuple((1 + firm.sum(axis=0)).tolist()),
        rank_worst=tuple((k - firm.sum(axis=1)).tolist()),
        settled_pairs=int(above.sum()),
        total_pairs=pair_count(k),
        met=counted >= needed,
        goal_settled=min(counted, needed),
        goal_needed=needed,
        direct=direct.copy(),
        stronger=stronger.copy(),
        within=within.copy(),
        settled=above | above.T,
        open=over & ~above & ~direct.T & (place[:, None] < goal.places(k)),
        cycles=tuple(
            graphs.cycle_through(direct, component[0]) for component in graphs.components(on_cycle)
        ),
    )


def _arrange(allowed: Bools, firm: Bools, strength: Floats, top: int) -> list[int]:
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

    # An item allowed above all the rest can take the next place without spoiling any order of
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
    """Move one item at a time to its best place, until no move satisfies more."""
    worth = preferences + firm * len(preferences) ** 2
    loss_by_passing = worth - worth.T
    order = graphs.topological(graphs.closure(firm), strength)
    improved = True
    while improved:
        improved = False
        for item in list(order):
            now = order.index(item)
            order.pop(now)
            loss = np.concatenate([[0], loss_by_passing[item, order].cumsum()])
            best = int(loss.argmin()) if loss.min() < loss[now] else now
            order.insert(best, item)
            improved |= best != now
    return order

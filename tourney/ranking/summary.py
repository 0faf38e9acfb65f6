"""From the evidence on each pair to an order, rank ranges, a margin and the state of the goal."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tourney.ranking import graphs
from tourney.ranking.arrays import Bools, Floats
from tourney.ranking.evidence.fit_test import FitTest
from tourney.ranking.evidence.protocol import Claims
from tourney.ranking.goal import Goal, pair_count
from tourney.ranking.order import least_margin, most_settled, smallest_margin


@dataclass(frozen=True, eq=False)
class Summary:
    """Everything that is certified. The arrays are indexed by engine, not by place."""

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
    """i is certified stronger than j by the evidence on that pair."""
    stronger: Bools
    """`direct` and what follows from it by transitivity, unless there is a cycle."""
    within: Bools
    """i is certified not weaker than j by more than the margin. This is not transitive."""
    settled: Bools
    """Symmetric: the upper of the two in `order` is `stronger` than the lower, or `within`."""
    open: Bools
    """i stands above j, the goal counts the pair, and more games could still settle it."""
    cycles: tuple[tuple[int, ...], ...]
    """One cycle from each component of `direct`. Each beats the next, and the last the first."""
    bounds: Floats
    """i is certified not weaker than j by more than so many Elo. Infinite if there is no bound."""
    certified_margin: int | None
    """The largest bound of an upper engine on a lower, rounded up. With `top`, of the top alone."""
    disproved: bool
    """The games contradict an assumption that all the evidence rests on."""
    unplaced: tuple[int, ...] = ()
    """The engines that have completed no round. They come last in `order`."""
    fit: FitTest | None = None
    """Of the games to the assumption, if there are enough of them to test it."""

    def open_pairs(self) -> list[tuple[int, int]]:
        """The open pairs, the upper engine first, from the top of the order down."""
        order = self.order
        places = np.argwhere(self.open[np.ix_(order, order)]).tolist()
        return [(order[upper], order[lower]) for upper, lower in places]


def summarise(claims: Claims, goal: Goal, strength: Floats) -> Summary:
    """In the order that settles the most pairs.

    `strength` is an estimate, used only where the claims leave the order open.
    """
    return _summary(claims, goal, _order(claims, goal, strength))


def summarise_tightly(claims: Claims, goal: Goal, strength: Floats, placed: Bools) -> Summary:
    """In an order that makes the certified margin smallest."""
    unplaced = np.flatnonzero(~placed).tolist()
    order = [engine for engine in _order(claims, goal, strength) if placed[engine]] + unplaced
    summary = _summary(claims, goal, order)
    costs = np.where(claims.firm.T, np.inf, claims.bounds)
    better = smallest_margin(costs, order, goal.places(len(order)))
    if better != order:
        tightest = _summary(claims, goal, better)
        if goal.agreement == 1 or tightest.goal_settled >= summary.goal_settled:
            summary = tightest
    return replace(summary, unplaced=tuple(unplaced))


def narrowest_margin(summary: Summary, bounds: Floats, goal: Goal) -> float:
    """The certified margin of the best order, given a summary and each pair's own bound."""
    costs = np.where(summary.stronger, 0.0, np.where(summary.stronger.T, np.inf, bounds))
    np.fill_diagonal(costs, 0.0)
    return least_margin(costs, goal.places(len(costs)))


def _order(claims: Claims, goal: Goal, strength: Floats) -> list[int]:
    return most_settled(claims.allowed, claims.firm, strength, goal.top or 0)


def _summary(claims: Claims, goal: Goal, order: list[int]) -> Summary:
    k, direct, firm = len(order), claims.direct, claims.firm
    place = np.argsort(order)
    over = place[:, None] < place
    covered = over & (place[:, None] < goal.places(k))
    above = claims.allowed & over
    needed, counted = goal.pairs_needed(k), int((above & covered).sum())
    margin = float(claims.bounds[covered].max(initial=0.0))
    disproved = claims.disproved
    return Summary(
        order=tuple(order),
        rank_best=tuple((1 + firm.sum(axis=0)).tolist()),
        rank_worst=tuple((k - firm.sum(axis=1)).tolist()),
        settled_pairs=int(above.sum()),
        total_pairs=pair_count(k),
        met=counted >= needed and not disproved,
        goal_settled=min(counted, needed),
        goal_needed=needed,
        direct=direct,
        stronger=claims.stronger,
        within=claims.within,
        settled=above | above.T,
        open=covered & ~above & ~direct.T & (not disproved),
        cycles=tuple(
            graphs.cycle_through(direct, component[0])
            for component in graphs.components(claims.on_cycle)
        ),
        bounds=claims.bounds,
        disproved=disproved,
        certified_margin=math.ceil(margin) if math.isfinite(margin) and not disproved else None,
    )

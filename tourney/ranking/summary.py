"""From the evidence on each pair to an order, rank ranges, a margin and the state of the goal."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tourney.ranking import graphs
from tourney.ranking.arrays import Bools, Floats
from tourney.ranking.fit_test import FitTest
from tourney.ranking.goal import MAX_MARGIN, Goal, pair_count
from tourney.ranking.order import least_margin, most_settled, smallest_margin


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
    """The largest bound of an upper item on a lower, rounded up. With `top`, of the top alone."""
    unplaced: tuple[int, ...] = ()
    """The items that have completed no round. They come last in `order`."""
    fit: FitTest | None = None
    """If Elo is assumed, and there are enough games to test it."""

    def open_pairs(self) -> list[tuple[int, int]]:
        """The open pairs, the upper item first, from the top of the order down."""
        order = self.order
        places = np.argwhere(self.open[np.ix_(order, order)]).tolist()
        return [(order[upper], order[lower]) for upper, lower in places]


@dataclass(frozen=True, eq=False)
class _Claims:
    direct: Bools
    stronger: Bools
    within: Bools
    bounds: Floats
    on_cycle: Bools

    @property
    def firm(self) -> Bools:
        return self.stronger & ~self.on_cycle

    @property
    def allowed(self) -> Bools:
        """i may stand above j."""
        return (self.stronger | self.within) & ~self.firm.T


def summarise(direct: Bools, within: Bools, goal: Goal, strength: Floats) -> Summary:
    """From the claims at the goal's margin alone, which is all that a sorter needs.

    `strength` is an estimate, used only where the claims leave the order open.
    """
    bounds = np.where(direct, 0.0, np.where(within, goal.margin, np.inf))
    return settle(bounds, within, goal, strength)


def settle(bounds: Floats, within: Bools, goal: Goal, strength: Floats) -> Summary:
    """From each pair's own bound, in the order that settles the most pairs."""
    claims = _infer(bounds, within, goal)
    return _summary(claims, goal, _order(claims, goal, strength))


def summarise_version_1(bounds: Floats, within: Bools, goal: Goal, strength: Floats) -> Summary:
    """Version 1 of the log went on inferring after a cycle, through the items not on it."""
    claims = _infer(bounds, within, goal)
    if claims.on_cycle.any():
        stronger = graphs.closure(claims.direct, ~claims.on_cycle.diagonal())
        claims = replace(claims, stronger=stronger, bounds=np.where(stronger, 0.0, claims.bounds))
    return _summary(claims, goal, _order(claims, goal, strength))


def summarise_bounds(
    bounds: Floats, within: Bools, goal: Goal, strength: Floats, placed: Bools
) -> Summary:
    """From each pair's own bound, in an order that makes the certified margin smallest."""
    claims, unplaced = _infer(bounds, within, goal), np.flatnonzero(~placed).tolist()
    order = [item for item in _order(claims, goal, strength) if placed[item]] + unplaced
    summary = _summary(claims, goal, order)
    costs = np.where(claims.firm.T, np.inf, claims.bounds)
    if (better := smallest_margin(costs, order, goal.places(len(order)))) != order:
        tightest = _summary(claims, goal, better)
        if goal.agreement == 1 or tightest.goal_settled >= summary.goal_settled:
            summary = tightest
    return replace(summary, unplaced=tuple(unplaced))


def narrowest_margin(summary: Summary, bounds: Floats, goal: Goal) -> float:
    """The certified margin of the best order, given a summary and each pair's own bound."""
    costs = np.where(summary.stronger, 0.0, np.where(summary.stronger.T, np.inf, bounds))
    np.fill_diagonal(costs, 0.0)
    return least_margin(costs, goal.places(len(costs)))


def _infer(bounds: Floats, within: Bools, goal: Goal) -> _Claims:
    """Add what the assumption gives, unless a cycle has disproved it."""
    direct: Bools = bounds == 0
    reach = graphs.closure(direct)
    on_cycle = reach & reach.T
    stronger = direct if on_cycle.any() else reach
    bounds = np.where(stronger, 0.0, bounds)
    if goal.assume == "elo" and not on_cycle.any():
        bounds = graphs.shortest_paths(bounds, MAX_MARGIN)
        np.fill_diagonal(bounds, np.inf)
        within = bounds <= goal.margin
    np.fill_diagonal(bounds, 0.0)
    return _Claims(direct, stronger, within.copy(), bounds, on_cycle)


def _order(claims: _Claims, goal: Goal, strength: Floats) -> list[int]:
    return most_settled(claims.allowed, claims.firm, strength, goal.top or 0)


def _summary(claims: _Claims, goal: Goal, order: list[int]) -> Summary:
    k, direct, firm = len(order), claims.direct, claims.firm
    place = np.argsort(order)
    over = place[:, None] < place
    covered = over & (place[:, None] < goal.places(k))
    above = claims.allowed & over
    needed, counted = goal.pairs_needed(k), int((above & covered).sum())
    margin = float(claims.bounds[covered].max(initial=0.0))
    # Under Elo all the evidence rests on the model, so after a cycle more games cannot help.
    disproved = goal.assume == "elo" and bool(claims.on_cycle.any())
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
        certified_margin=math.ceil(margin) if math.isfinite(margin) and not disproved else None,
    )

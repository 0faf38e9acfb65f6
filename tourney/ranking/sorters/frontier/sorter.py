"""Play the cheapest set of pairs that would reach the goal, and replan as results come in.

Wider margins are certified on the way, so that a run has a good answer wherever it stops.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from tourney.ranking.certificate import Certificate
from tourney.ranking.goal import Pair, pair_of
from tourney.ranking.sorters.frontier.allocation import Aim, even_round, share_out
from tourney.ranking.sorters.frontier.gaps import Gaps, PairSums
from tourney.ranking.sorters.frontier.outlook import Costs, Outlook
from tourney.ranking.sorters.frontier.stakes import DirectStakes
from tourney.ranking.sorters.streams import StreamReader
from tourney.ranking.spot_checks import SpotChecks
from tourney.ranking.summary import Summary

_GROWTH = 0.1
"""The rounds between two plans, as a share of those played so far."""
_CAUTION = 0.7
"""The share of a budget to plan with, since optimistic prices are too low."""
_STEP = 0.7
"""The next margin to aim for, as a share of the one that is certified."""
_FIRST_MARGINS = (200, 300, 450, 700, 1000)
"""The first margin to aim for is the narrowest of these that the budget allows."""
_DETOUR = 0.08
"""The most rounds to spend on pairs that only a wider margin needs, as a share of the goal's."""
_DETOUR_WITHOUT_MARGIN = 0.02
_LARGE_FIELD = 100
_SWISS_ROUNDS = 12
"""For each engine. So few cannot certify anything in a large field."""


async def frontier(
    reader: StreamReader,
    certificate: Certificate,
    stakes: DirectStakes,
    rounds_left: Callable[[], float],
) -> Sequence[int]:
    start = sum(reader.read.values())
    detours: Counter[Pair] = Counter()
    await _first_rounds(reader, certificate)
    while True:
        outlook, left = Outlook(certificate), rounds_left()
        budget = left if left >= 1 else math.inf
        for_goal = {} if outlook.summary.met else outlook.cheapest()
        aim, costs = _choose(outlook, for_goal, budget, detours) if for_goal else (Aim.GOAL, {})
        if not costs:
            summary = await spot_check(reader, certificate)
            aim, costs = Aim.GOAL, {} if summary.met else _leftovers(summary)
            if not costs:
                return summary.order

        size = min(_GROWTH * (sum(reader.read.values()) - start), budget / 4)
        more = share_out(outlook, aim, costs, size, budget)
        if aim is Aim.WIDER_MARGIN:
            detours.update(more)
        ends = reader.ends(more)
        stakes.make(outlook, for_goal, ends, budget)
        await reader.read_to(ends, certificate.add_until_claim)


async def spot_check(reader: StreamReader, certificate: Certificate) -> Summary:
    """If the goal is met, until the checks are over or have found a cycle."""
    start = certificate.rounds.total()
    while certificate.working_summary().met:
        checks = SpotChecks.of(certificate, certificate.working_summary())
        more = checks.next_rounds(certificate, certificate.rounds.total() - start)
        if not more:
            break
        await reader.read_to(reader.ends(more), certificate.add_until_claim)
    return certificate.summary()


async def _first_rounds(reader: StreamReader, certificate: Certificate) -> None:
    """In a very large field, find a rough order by a Swiss system, which takes no planning."""
    while certificate.k > _LARGE_FIELD:
        played = certificate.table.sum(axis=(1, 2))
        if played.mean() >= _SWISS_ROUNDS:
            return
        more = even_round(played, Gaps.fit(PairSums.of(certificate.table)).rating)
        await reader.read_to(reader.ends(more), certificate.add)


def _choose(
    outlook: Outlook, for_goal: Costs, budget: float, detours: Counter[Pair]
) -> tuple[Aim, Costs]:
    """What to aim for now. `detours` are the rounds that were played for wider margins."""
    goal, spendable = outlook.goal, _CAUTION * budget
    k, affordable = len(outlook.summary.order), sum(for_goal.values()) <= spendable
    may_widen = goal.agreement == 1 and (affordable or goal.margin > 0)
    wider = _wider(outlook, spendable) if may_widen else {}
    if wider and (not affordable or _is_small_detour(outlook, wider, for_goal, budget, detours)):
        return Aim.WIDER_MARGIN, wider
    if affordable or goal.places(k) < k:
        return Aim.GOAL, for_goal
    return Aim.MOST_PAIRS, outlook.most_pairs(spendable)


def _is_small_detour(
    outlook: Outlook, wider: Costs, for_goal: Costs, budget: float, detours: Counter[Pair]
) -> bool:
    """Whether little of the rounds for wider margins would be of no use to the goal."""
    share = _DETOUR_WITHOUT_MARGIN
    if outlook.goal.margin:
        share, for_goal = _DETOUR, outlook.cheapest(optimistic=False)
        if sum(for_goal.values()) > 2 * budget:
            return True
    within = outlook.summary.within | outlook.summary.within.T
    wasted = sum(detours[pair] for pair in detours.keys() - for_goal.keys() if not within[pair])
    to_come = sum(wider[pair] for pair in wider.keys() - for_goal.keys())
    return bool(wasted + to_come < share * (outlook.sums.rounds.sum() / 2 + sum(for_goal.values())))


def _wider(outlook: Outlook, budget: float) -> Costs:
    """A plan for a margin somewhat narrower than the certified one, unless that is the goal's."""
    certified = outlook.certified_margin()
    if _STEP * certified <= outlook.goal.margin:
        return {}
    if certified <= _FIRST_MARGINS[0]:
        return outlook.cheapest(math.floor(_STEP * certified))
    costs: Costs = {}
    for margin in _FIRST_MARGINS:
        if outlook.goal.margin < margin < certified:
            costs = outlook.cheapest(min(margin, math.floor(_STEP * min(certified, 2000))))
            if sum(costs.values()) <= budget:
                return costs
    return costs if certified < math.inf else {}


def _leftovers(summary: Summary) -> Costs:
    """The pairs that a plan took to follow by transitivity, but that a cycle has left open.

    Each engine plays its nearest, which may bridge the cycle, and its farthest, which is no tie.
    """
    order = np.array(summary.order)
    return {
        pair_of(engine, other): math.inf
        for engine in summary.order
        if (below := order[summary.open[engine, order]].tolist())
        for other in (below[0], below[-1])
    }

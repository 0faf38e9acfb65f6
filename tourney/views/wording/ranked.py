"""What every view says about a ranking."""

from collections.abc import Iterator

import numpy as np

from tourney.ranking.goal import State
from tourney.standings.ranked import Ranked
from tourney.text.phrases import count, listed
from tourney.text.safe import printable
from tourney.views.formatting import confidence, floored
from tourney.views.wording import common, judged
from tourney.views.wording.assumptions import ASSUMPTIONS

_LONGEST_CYCLE = 4  # engines, that the first line names
_MOST_SUSPECTS = 3
_HEADLINES: dict[State, tuple[str, common.Tone]] = {
    State.CERTIFIED: ("Certified", "good"),
    State.PRECISE: ("Precise", "good"),
    State.UNRELIABLE: ("Not certified", "bad"),
}


def describe(ranked: Ranked) -> common.Wording:
    headline, tone = _HEADLINES.get(ranked.state_so_far, ("Not certified", "open"))
    goal = _goal(ranked) + ASSUMPTIONS[ranked.goal.assume].in_goal
    claim, terms = _claim(ranked), _terms(ranked)
    return judged.wording(ranked, headline, tone, claim, terms, goal, _legend(ranked))


def _claim(ranked: Ranked) -> str:
    """Who is first, what is proved, and how sure that is."""
    first, sure = printable(ranked.rows[0].name), f"({confidence(ranked.error)} confidence)"
    has_leader = ranked.is_placed(ranked.rows[0])
    if ranked.unreliable:
        return f"{first} seems first, but " * has_leader + "the result is unreliable"
    if not has_leader:
        return "no round is complete, so nothing is proved"
    if ranked.state_so_far is State.PRECISE:
        precision = f"±{ranked.goal.precision:g} (95% intervals)"
        return f"{first} seems first; every Elo estimate is within {precision}"
    if ranked.suspect_pairs and ranked.state_so_far is not State.CERTIFIED:
        return f"{first} seems first, but a spot check suggests a cycle"
    if ranked.summary.cycles and ranked.state_so_far is not State.CERTIFIED:
        return f"{_cycle(ranked)} {sure}"
    proved = _proved(ranked)
    if proved is None:
        return f"{first} seems first, but no pair is settled"
    return "; ".join(filter(None, [_leader(ranked), proved])) + f" {sure}"


def _leader(ranked: Ranked) -> str:
    """It "is" first only if that is proved, to the goal's margin."""
    first, behind = printable(ranked.rows[0].name), ranked.first_margin
    if behind is None or behind > ranked.goal.margin:
        return f"{first} seems first"
    return f"{first} is first{_within(behind)}"


def _proved(ranked: Ranked) -> str | None:
    """In a few words. Empty if the leader's place is all, and None if there is nothing."""
    goal, summary, margin = ranked.goal, ranked.summary, ranked.certified_margin
    k, behind = len(ranked.rows), ranked.first_margin
    places = goal.places(k)
    if behind is not None and 1 in (places, k - 1):
        return "" if behind <= goal.margin else f"proved within {behind:g} Elo of the best"
    if margin is not None and (goal.agreement == 1 or margin <= goal.margin):
        part = f"top {places}" if places < k - 1 else "order" if margin else "whole order"
        follows_a_margin = behind and behind <= goal.margin
        return f"{part}{'' if follows_a_margin else ' proved'}{_within(margin)}"
    if summary.settled_pairs:
        return f"{summary.settled_pairs:,} of {count(summary.total_pairs, 'pair')} settled"
    return None


def _within(margin: float) -> str:
    return f" within {margin:g} Elo" if margin else ""


def _cycle(ranked: Ranked) -> str:
    cycle = ranked.summary.cycles[0]
    chain = " beats ".join(printable(ranked.names[i]) for i in (*cycle, cycle[0]))
    if len(cycle) > _LONGEST_CYCLE:
        chain = f"{len(cycle)} engines beat each other in a cycle"
    if any(ranked.rows[0].index in each for each in ranked.summary.cycles):
        return f"no order fits, as {chain}"
    return f"{_leader(ranked)}, but {chain}"


def _terms(ranked: Ranked) -> Iterator[str]:
    if ranked.state_so_far is State.PRECISE:
        yield "The intervals are estimates, and are not certified"
    if ranked.another_goal and ranked.state_so_far is not State.CERTIFIED and not ranked.unreliable:
        yield "The games so far do not meet this goal"
    else:
        yield from judged.why_short(ranked)
    if ranked.suspect_pairs:
        yield _suspicion(ranked)
    if ranked.is_withdrawn:
        yield "The games contradicted the Elo model, so the claims that used it are withdrawn"
    yield ASSUMPTIONS[ranked.goal.assume].in_verdict(ranked)


def _suspicion(ranked: Ranked) -> str:
    ordered = (sorted(pair, key=ranked.summary.order.index) for pair in ranked.suspect_pairs)
    named = ([printable(ranked.names[engine]) for engine in pair] for pair in ordered)
    pairs = listed([f"{upper} over {lower}" for upper, lower in named], _MOST_SUSPECTS)
    return f"The order puts {pairs}, which their own games do not bear out so far"


def _in_full(ranked: Ranked) -> Iterator[str]:
    """What the verdict's first line is short for."""
    margin, summary = _margin_claim(ranked), ranked.summary
    claims = [margin] if margin else []
    margin_says_all = margin and summary.met and ranked.goal.agreement == 1
    if summary.settled_pairs and not margin_says_all:
        claims.append(_pairs_claim(ranked))
    if claims:
        condition = ", if there is no cycle" if ranked.suspect_pairs else ""
        sure = f"with at least {confidence(ranked.error)} confidence{condition}"
        yield f"Proved {sure}: {'; '.join(claims)}."


def _margin_claim(ranked: Ranked) -> str | None:
    margin, order = ranked.certified_margin, ranked.summary.order
    if margin is None:
        return None
    weaker = f"more than {margin:g} Elo weaker" if margin else "weaker"
    places = ranked.goal.places(len(order))
    # A margin that is certified for the first places may hold for the whole order too.
    beyond_margin = np.triu(ranked.summary.bounds[np.ix_(order, order)] > margin, 1)
    if places == len(order) or not beyond_margin.any():
        return f"no engine is {weaker} than one listed below it"
    if places == 1:
        return f"{printable(ranked.rows[0].name)} is not {weaker} than any other engine"
    return f"none of the first {places} engines is {weaker} than one listed below it"


def _pairs_claim(ranked: Ranked) -> str:
    goal, summary = ranked.goal, ranked.summary
    settled, total = summary.settled_pairs, summary.total_pairs
    pairs = f"{settled:,} of the {count(total, 'pair')} {'is' if settled == 1 else 'are'}"
    text = f"{'the two engines are' if total == settled == 1 else pairs} in the right order"
    share = settled / total
    agreement = f"agreement {floored(share, 3)}"
    if ranked.by_margin.any():
        text += f" or within {goal.margin:g} Elo"
    else:
        agreement += f", Kendall's τ {floored(2 * share - 1, 3)}"
    if goal.agreement < 1:
        text += f" ({agreement})"
    # Around a cycle there is no true rank for a range to hold.
    return text if summary.cycles else f"{text}, and each engine's rank is in its range"


def _goal(ranked: Ranked) -> str:
    goal = ranked.goal
    if goal.precision is not None:
        return f"every Elo estimate within ±{goal.precision:g}"
    what = "the whole order"
    if goal.places(len(ranked.names)) < len(ranked.names):
        what = "the first place" if goal.top == 1 else f"the first {goal.top} places"
    elif goal.agreement < 1:
        what = f"agreement {goal.agreement:g} (Kendall's τ {round(2 * goal.agreement - 1, 9):g})"
    return f"{what}, margin {goal.margin:g} Elo, δ = {goal.delta:g}"


def _legend(ranked: Ranked) -> Iterator[str]:
    yield from _in_full(ranked)
    cycles = ranked.summary.cycles
    yield "Rank counts the certified results." if cycles else "Rank is the certified range."
    if not all(map(ranked.is_placed, ranked.rows)):
        yield "An engine that has not completed a round is unplaced."
    yield from common.legend(ranked, _about_intervals(ranked))


def _about_intervals(ranked: Ranked) -> Iterator[str]:
    if ranked.state_so_far is State.CERTIFIED:  # the benchmark's table `intervals` measures this
        yield "After a certified stop, as few as 90% of such intervals hold."
    yield from common.estimated_gap(ranked)

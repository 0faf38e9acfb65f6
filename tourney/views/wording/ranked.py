"""What every view says about a ranking."""

from collections.abc import Iterator

import numpy as np

from tourney.ranking.goal import State
from tourney.standings.ranked import Ranked
from tourney.text.phrases import count
from tourney.text.safe import printable
from tourney.views.formatting import confidence, floored
from tourney.views.wording import common, judged
from tourney.views.wording.assumptions import ASSUMPTIONS

_HEADLINES: dict[State, tuple[str, common.Tone]] = {
    State.CERTIFIED: ("Certified", "good"),
    State.PRECISE: ("Precise", "good"),
    State.UNRELIABLE: ("Not certified", "bad"),
}


def describe(ranked: Ranked) -> common.Wording:
    headline, tone = _HEADLINES.get(ranked.state, ("Not certified", "open"))
    goal = _goal(ranked) + ASSUMPTIONS[ranked.goal.assume].in_goal
    return judged.wording(ranked, headline, tone, _statement(ranked), goal, _legend(ranked))


def _statement(ranked: Ranked) -> str:
    sure = f"at least {confidence(ranked.error)} confidence{judged.scope(ranked)}"
    margin, pairs = _margin_claim(ranked), _pairs_claim(ranked)
    if ranked.state is State.CERTIFIED:
        claims = [margin] if margin and ranked.goal.agreement == 1 else [pairs, margin]
        return f"with {sure}, {'; also, '.join(filter(None, claims))}"
    if ranked.state is State.PRECISE:
        text = (
            f"every Elo estimate is within ±{ranked.goal.precision:g}, by 95% intervals that are "
            "estimates and not certified"
        )
        return f"{text}. With {sure}, {margin}" if margin else text
    why = judged.why_short(ranked)
    if ranked.another_goal and not ranked.unreliable:
        why = "the games so far do not meet this goal"
    settled = ranked.summary.settled_pairs
    if margin:
        claim = f"{margin}; {pairs}" if settled else margin
        return f"{why}. Even so, with {sure}, {claim}"
    if not settled:
        link = ". No" if ranked.unreliable else ", and no"
        return f"{why}{link} pair is settled, so the order is only an estimate"
    if settled < ranked.summary.total_pairs:
        pairs += "; any other pair may stand either way round"
    link = ". Even so," if ranked.unreliable else ";"
    return f"{why}{link} with {sure}, {pairs}"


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
    cycles = ranked.summary.cycles
    yield "Rank counts the certified results." if cycles else "Rank is the certified range."
    if not all(map(ranked.is_placed, ranked.rows)):
        yield "An engine that has not completed a round is unplaced."
    yield from common.legend(ranked, common.estimated_gap(ranked))

"""What the verdict does and does not cover, point by point."""

from collections.abc import Iterator
from itertools import pairwise

from tourney.ranking.summary import Summary
from tourney.standings.table import Standings
from tourney.text.phrases import count, listed
from tourney.views import cells
from tourney.views.formatting import confidence, shorten_apart

_NAME = 40


def assumes_elo(standings: Standings) -> bool:
    return bool(standings.session and standings.session.settings.goal.assume == "elo")


def proved(standings: Standings) -> Iterator[str]:
    if not cells.has_ranks(standings):
        return
    assert standings.proof and standings.session
    summary, goal = standings.proof.summary, standings.session.settings.goal
    margin = standings.certified_margin
    if margin is None and not summary.settled_pairs and not summary.direct.any():
        yield "Nothing yet: no pair has enough evidence."
        return
    if margin:
        top = goal.places(len(standings.rows))
        which = "No engine" if top == len(standings.rows) else f"No engine in the top {top}"
        yield f"{which} is more than {margin:g} Elo weaker than one listed below it."
    stronger, near = _settled(standings)

    def share(pairs: int) -> str:
        total = summary.total_pairs
        return "every pair" if pairs == total else f"{pairs:,} of the {total:,} pairs"

    if stronger:
        yield f"In {share(stronger)}, the engine listed higher is the stronger."
    if near:
        which = f"{near:,} more" if stronger else share(near)
        yield f"In {which}, the engine listed higher is at most {goal.margin:g} Elo weaker."
    fixed = [row for row in standings.rows if row.rank_best == row.rank_worst]
    if len(fixed) == len(standings.rows):
        yield "Every engine has exactly the rank shown."
    elif stronger and not summary.cycles:
        short = shorten_apart(standings.names, _NAME)
        places = listed([f"{short[row.name]} ({row.rank_best})" for row in fixed], 4)
        yield "Every engine's rank is in its range." + (f" Exact: {places}." if fixed else "")
    yield (
        f"All of this holds at once with at least {confidence(standings.proof.error)} confidence, "
        "however often anyone looked and whenever the run stopped"
        f"{', if these engines follow the Elo model' * assumes_elo(standings)}."
    )


def unproved(standings: Standings) -> Iterator[str]:
    if not cells.has_ranks(standings):
        return
    assert standings.proof
    summary = standings.proof.summary
    if unsettled := summary.total_pairs - summary.settled_pairs:
        short = shorten_apart(standings.names, _NAME)
        neighbours = [
            f"{short[upper.name]} v {short[lower.name]}"
            for upper, lower in pairwise(standings.rows)
            if not summary.settled[upper.index, lower.index]
        ]
        lead = ":" if len(neighbours[:2]) == unsettled else ", such as"
        examples = f"{lead} {listed(neighbours[:2])}" if neighbours else ""
        yield f"The order of {count(unsettled, 'pair')}{examples}."
    if near := _settled(standings)[1]:
        yield f"Which engine is the stronger, in {count(near, 'pair')} settled by the margin."
    yield "The Elo figures and likelihoods of superiority. They are a model's estimates."
    yield "Strength under other limits, openings or options."
    yield "That no two engines are exactly equal: “stronger” strictly means “not weaker”."
    if assumes_elo(standings):
        yield (
            "The one assumption: that each engine has a rating, and that the gap between two "
            "ratings gives the expected score. Games against common opponents then count as "
            f"evidence. {_fit(summary)}"
        )
    elif summary.cycles:
        yield "That any true order exists. The certificate assumes one, and the cycle denies it."
    else:
        yield "The one assumption: that no engines beat each other in a cycle."


def _fit(summary: Summary) -> str:
    if not summary.fit:
        return "These games cannot test it yet."
    if summary.fit.failed:
        return "A test of fit finds that the games contradict it."
    return "A test of fit finds nothing against it, which does not prove it."


def _settled(standings: Standings) -> tuple[int, int]:
    """The pairs settled as stronger, and those settled only by the margin."""
    assert standings.proof
    summary = standings.proof.summary
    near = int(cells.by_margin(summary).sum())
    return summary.settled_pairs - near, near

"""What is and is not proved, in the sentences that every view shares."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np

from tourney.ranking.goal import GOAL_MET, State
from tourney.standings.forfeits import decided_by_forfeits
from tourney.standings.table import Proof, Standings
from tourney.text.phrases import count, listed
from tourney.text.safe import printable
from tourney.views import cells, flaw_wording, sprt_wording
from tourney.views.formatting import confidence, floored

if TYPE_CHECKING:
    from tourney.log.session import Session

_MOST_DECIDED_PAIRS = 3


def headline(standings: Standings) -> str:
    """The state in a few words."""
    if standings.state is State.ESTIMATED:
        return "Estimates only"
    if standings.sprt:
        return sprt_wording.headline(standings)
    if standings.state is State.PRECISE:
        return "Precise"
    return "Certified" if standings.state is State.CERTIFIED else "Not certified"


def tone(standings: Standings) -> Literal["good", "bad", "open"]:
    """Which colour the verdict is shown in."""
    if standings.decision:
        return "good" if standings.decision == "H1" else "bad"
    if standings.unreliable:
        return "bad"
    return "good" if standings.state in GOAL_MET else "open"


def verdict(standings: Standings) -> str:
    """One sentence on what is guaranteed, which starts with the headline."""
    return f"{headline(standings)}: {claim(standings)}."


def claim(standings: Standings) -> str:
    """What follows the headline, without a last full stop."""
    return ". ".join([_statement(standings), *_caveats(standings)])


def _caveats(standings: Standings) -> Iterator[str]:
    """What a reader of the verdict alone must know."""
    if decided := decided_by_forfeits(standings):
        pairs = [
            f"{printable(pair.upper.name)} over {printable(pair.lower.name)} "
            f"({pair.forfeits:,} of its {count(pair.losses, 'win')})"
            for pair in decided
        ]
        yield f"Forfeits decided {listed(pairs, _MOST_DECIDED_PAIRS + 1)}"
    yield from flaw_wording.consequences(standings)
    if standings.proof and standings.uses_common_opponents:
        summary = standings.proof.summary
        if summary.cycles or (summary.fit and summary.fit.failed):
            yield "But the games contradict the Elo model"
        if standings.book_ran_out:
            yield "This needs the same ratings on the book's lines and on those that extended it"
    if rounds := standings.voided_rounds:
        yield f"This leaves out {count(rounds, 'voided round')}"


def _statement(standings: Standings) -> str:
    session, proof = standings.session, standings.proof
    if not session or not proof:
        return (
            "how these games were paired and stopped is unknown, so there is no certificate and "
            "no place is guaranteed"
        )
    if standings.sprt:
        why = _why_short(standings, session, proof)
        return sprt_wording.claim(standings, why, _scope(session, proof))
    sure = f"at least {confidence(proof.error)} confidence{_scope(session, proof)}"
    margin = _margin_claim(standings, session)
    if standings.state is State.CERTIFIED:
        whole = margin and session.settings.goal.agreement == 1
        claims = [margin] if whole else [_pairs_claim(session, proof), margin]
        return f"with {sure}, {'; also, '.join(filter(None, claims))}"
    if standings.state is State.PRECISE:
        text = (
            f"every Elo estimate is within ±{session.settings.goal.precision:g}, by 95% intervals "
            "that are estimates and not certified"
        )
        return f"{text}. With {sure}, {margin}" if margin else text
    summary, why = proof.summary, _why_short(standings, session, proof)
    pairs = _pairs_claim(session, proof) if summary.settled_pairs else None
    if margin:
        return f"{why}. Even so, with {sure}, {'; '.join(filter(None, (margin, pairs)))}"
    if not pairs:
        link = ". No" if standings.unreliable else ", and no"
        return f"{why}{link} pair is settled, so the order is only an estimate"
    unsettled = summary.settled_pairs < summary.total_pairs
    rest = "; any other pair may stand either way round" if unsettled else ""
    link = ". Even so," if standings.unreliable else ";"
    return f"{why}{link} with {sure}, {pairs}{rest}"


def _scope(session: Session, proof: Proof) -> str:
    """What a claim assumes, and to which games it is limited."""
    elo = session.settings.goal.assume == "elo"
    engines = "these engines" + " and those that have left" * bool(proof.departed)
    text = f", if {engines} follow the Elo model" * elo + _openings(session)
    if session.keeps_colours:
        side = "sente" if session.rules.game == "shogi" else "White"
        text += f", and only for games in which the engine earlier in the config has {side}"
    return text


def _openings(session: Session) -> str:
    if not session.conditions.get("openings.repeat"):
        return ""
    openings = count(session.book_size, "opening") if session.book_size else "openings"
    return f", and only for the {openings} of {printable(session.book or 'the book')}"


def _why_short(standings: Standings, session: Session, proof: Proof) -> str:
    if standings.unreliable:
        return flaw_wording.why_unreliable(standings)
    if standings.another_goal:
        return "the games so far do not meet this goal"
    if standings.state is State.BUDGET:
        played = {pair: len(stream) for pair, stream in proof.streams.items()}
        complete = session.settings.method.scheduled(len(standings.names), played) == 0
        return f"the {'schedule' if complete else 'budget'} ended first"
    if standings.state is State.CYCLE:
        return "the results form a cycle, which no order fits"
    if any(warning.kind == "stopped" for warning in standings.logged_warnings):
        return "a fault stopped the run"
    return (
        "the run is still going" if standings.state is State.RUNNING else "the run was interrupted"
    )


def _needs_margin(proof: Proof) -> bool:
    return bool(cells.by_margin(proof.summary).any())


def _margin_claim(standings: Standings, session: Session) -> str | None:
    if (margin := standings.certified_margin) is None:
        return None
    weaker = f"more than {margin:g} Elo weaker" if margin else "weaker"
    places = session.settings.goal.places(len(standings.rows))
    if places == len(standings.rows) or (standings.proof and _all_settled(standings.proof, margin)):
        return f"no engine is {weaker} than one listed below it"
    if places == 1:
        return f"{printable(standings.rows[0].name)} is not {weaker} than any other engine"
    return f"none of the first {places} engines is {weaker} than one listed below it"


def _all_settled(proof: Proof, margin: float) -> bool:
    """Whether a margin that is certified for the first places holds for the whole order too."""
    order = proof.summary.order
    return bool(np.triu(proof.summary.bounds[np.ix_(order, order)] > margin, 1).sum() == 0)


def _pairs_claim(session: Session, proof: Proof) -> str:
    goal, summary = session.settings.goal, proof.summary
    settled, total = summary.settled_pairs, summary.total_pairs
    text = f"{settled:,} of the {count(total, 'pair')} {'is' if settled == 1 else 'are'}"
    text += " in the right order"
    if total == settled == 1:
        text = "the two engines are in the right order"
    if _needs_margin(proof):
        text += f" or within {goal.margin:g} Elo"
    if goal.agreement < 1 and _needs_margin(proof):
        text += f" (agreement {floored(settled / total, 3)})"
    elif goal.agreement < 1:
        share = settled / total
        text += f" (agreement {floored(share, 3)}, Kendall's τ {floored(2 * share - 1, 3)})"
    # Around a cycle there is no true rank for a range to hold.
    return text if summary.cycles else f"{text}, and each engine's rank is in its range"


def goal(session: Session) -> str:
    aim = session.settings.goal
    if test := session.settings.method.sprt:
        return sprt_wording.goal(test)
    assuming = ", assuming Elo" * (aim.assume == "elo")
    if aim.precision is not None:
        return f"every Elo estimate within ±{aim.precision:g}{assuming}"
    what = "the whole order"
    if aim.places(len(session.engines)) < len(session.engines):
        what = "the first place" if aim.top == 1 else f"the first {aim.top} places"
    elif aim.agreement < 1:
        what = f"agreement {aim.agreement:g} (Kendall's τ {round(2 * aim.agreement - 1, 9):g})"
    return f"{what}, margin {aim.margin:g} Elo, δ = {aim.delta:g}{assuming}"


def legend(standings: Standings) -> Iterator[str]:
    """How to read the table."""
    if cells.has_ranks(standings):
        cycles = standings.proof and standings.proof.summary.cycles
        yield "Rank counts the certified results." if cycles else "Rank is the certified range."
        if not all(map(standings.is_placed, standings.rows)):
            yield "An engine that has not completed a round is unplaced."
    scale = f"{printable(standings.anchor)}, the anchor" if standings.anchor else "the mean"
    yield f"Elo is an estimate, with a 95% interval against {scale}."
    if standings.sprt:
        yield from sprt_wording.uncounted(standings)
    elif len(standings.rows) == len(standings.names) == 2 and all(
        map(cells.has_error, standings.rows)
    ):
        one, other = sorted(standings.rows, key=lambda row: -row.elo)
        # Each interval is half of the gap's, or one is the anchor's and so nothing.
        gap = f"{one.elo - other.elo:+.1f} ±{one.error + other.error:.1f}"
        yield f"{printable(one.name)} is about {gap} against {printable(other.name)}."
    if (advantage := standings.ratings.advantage) is not None:
        yield f"The first move is worth about {round(advantage):+} Elo."
    if standings.left_out:
        why = ", ".join(f"{number:,} {why}" for why, number in standings.left_out.items())
        yield f"Left out: {count(sum(standings.left_out.values()), 'game')} ({why})."
    if unlisted := len(standings.names) - len(standings.rows):
        yield f"Rated but not listed, for too few games: {count(unlisted, 'player')}."
    elif left := standings.games - sum(row.games for row in standings.rows) // 2:
        yield f"Not in the table: {count(left, 'game')} with engines that have left."

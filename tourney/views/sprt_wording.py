"""What every view says about an SPRT."""

from collections.abc import Iterator
from typing import Any

from tourney.ranking.match_score import MatchScore
from tourney.ranking.sprt import Sprt, SprtState
from tourney.standings.table import Standings
from tourney.text.phrases import count
from tourney.text.safe import printable
from tourney.views import match_wording

HEADLINES = {"H1": "Passed", "H0": "Failed", None: "Undecided"}


def _parts(standings: Standings) -> tuple[Sprt, SprtState, MatchScore]:
    test = standings.session and standings.session.settings.method.sprt
    assert test and standings.sprt and standings.sprt_score
    return test, standings.sprt, standings.sprt_score


def headline(standings: Standings) -> str:
    return HEADLINES[standings.decision]


def goal(test: Sprt) -> str:
    return f"SPRT of {test.elo0:g} against {test.elo1:g} {test.model} Elo"


def claim(standings: Standings, why_undecided: str, scope: str) -> str:
    """What follows the headline. `scope` says to which openings the result is limited."""
    test, state, score = _parts(standings)
    candidate, baseline = map(printable, standings.names)
    if standings.unreliable and not state.decision:
        return why_undecided
    measured = "no round that counts is complete" if standings.games > 1 else "no round is complete"
    if score.rounds:
        measured = (
            f"{candidate} is {match_wording.elo(score)} against {baseline} (95% interval), with "
            f"{match_wording.results(score)}"
        )
    gain = f"a gain of {test.elo1:g} {test.model} Elo"
    outcome = {
        "H1": f"The SPRT accepts H1, {gain}, rather than {test.elo0:g}",
        "H0": f"The SPRT accepts H0: it rejects {gain} in favour of {test.elo0:g}",
        None: f"The LLR has reached neither bound, and {why_undecided}",
    }[state.decision]
    rates = f"α = {test.alpha:g}, β = {test.beta:g}{scope}"
    return f"{measured}. {outcome}; this is a test ({rates}), not the ranking certificate"


def llr(standings: Standings) -> str | None:
    if not standings.sprt:
        return None
    test, state, _ = _parts(standings)
    lower, upper = test.bounds
    return (
        f"LLR {state.llr:z.2f} ({lower:.2f}, {upper:.2f}), "
        f"H0 = {test.elo0:g} and H1 = {test.elo1:g} {test.model} Elo"
    )


def uncounted(standings: Standings) -> Iterator[str]:
    """Accounts for the games that are in the table and not in the verdict."""
    _, state, score = _parts(standings)
    if not (extra := _uncounted_games(standings)):
        return
    if standings.flaws.copies or standings.flaws.foregone:
        why = f"{'is' if extra == 1 else 'are'} in rounds that tell nothing, or came too late"
    elif state.decision:
        why = "finished after the decision"
    else:
        why = f"{'waits' if extra == 1 else 'wait'} for an unfinished game of the same or an "
        why += "earlier round"
    yield (
        f"The table has {count(score.games + extra, 'game')}: the test counts {score.games:,}, in "
        f"{count(score.rounds, 'round')}, and {extra:,} more {why}."
    )


def as_json(standings: Standings) -> dict[str, Any]:
    test, state, score = _parts(standings)
    lower, upper = test.bounds
    return {
        "verdict": headline(standings).lower(),
        "llr": round(state.llr, 6) + 0.0,
        "decision": state.decision,
        "lower": round(lower, 6),
        "upper": round(upper, 6),
        **vars(test),
        **match_wording.as_json(score),
        "uncounted_games": _uncounted_games(standings),
    }


def _uncounted_games(standings: Standings) -> int:
    return standings.rows[0].games - _parts(standings)[2].games

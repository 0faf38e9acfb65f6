"""All that the views say which depends on what the certificate assumes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tourney.ranking.evidence.fit_test import NEAR, FitTest
from tourney.ranking.goal import Assumption
from tourney.ranking.ratings import LOGIT_PER_ELO
from tourney.standings.judged import Judged

_NEAR_ELO = round(NEAR / LOGIT_PER_ELO)


@dataclass(frozen=True)
class AssumptionWording:
    in_verdict: Callable[[Judged], str]  # a sentence without its full stop
    explanation: Callable[[Judged], str]  # for the report
    caveats: Callable[[Judged], list[str]] = lambda _: []  # for the end of the verdict
    in_goal: str = ""
    condition: str = ""  # of every claim
    other_games: str = ""  # that are evidence on a pair, besides its own
    own_games: str = ""  # how an arrow is proved; if so, a pair's evidence can be plotted
    chaining: str = ""  # of claims within the margin
    when_dropped: str = ""  # a warning for a log that was later judged without it
    with_kept_colours: str = ""  # a warning


def _name_no_cycles(judged: Judged) -> str:
    if judged.summary.cycles:
        return "Because of a cycle, each pair stands on its own games alone"
    return "Assumed: no engines beat each other in a cycle"


def _explain_no_cycles(judged: Judged) -> str:
    if judged.summary.cycles:
        return "That any true order exists. The certificate assumes one, and the cycle denies it."
    return "The one assumption: that no engines beat each other in a cycle."


def _is_local(judged: Judged) -> bool:
    """A log that set none of δ aside for a withdrawal may have pooled far opponents too."""
    return judged.goal.shares.pooled < 1


def _name_elo(judged: Judged) -> str:
    assumed = "the Elo model, for all these engines"
    if _is_local(judged):
        near = f"{_NEAR_ELO} Elo ({2 * _NEAR_ELO} at most)"
        assumed = f"no cycles, and the Elo model for engines that seem within {near}"
    departed = ", those that have left too" if judged.departed else ""
    return f"Assumed: {assumed}{departed}"


def _explain_elo(judged: Judged) -> str:
    text = (
        "The one assumption: that each engine has a rating, and that the gap between two ratings "
        "gives the expected score. Games against common opponents then count as evidence."
    )
    if _is_local(judged):
        text += (
            f" An opponent counts only if it seemed within {_NEAR_ELO} Elo of one of the two "
            f"engines, and within {2 * _NEAR_ELO} of the other. Engines further apart "
            "need only rank as their ratings do."
        )
    if not judged.summary.fit:
        return f"{text} These games cannot test the model yet."
    return f"{text} A test of fit finds nothing against the model, which does not prove it."


def _elo_caveats(judged: Judged) -> list[str]:
    if not (judged.book_ran_out and judged.has_common_opponents):
        return []
    return ["This needs the same ratings on the book's lines and on those that extended it"]


def misfit(names: Sequence[str], fit: FitTest | None) -> str:
    text = "The games contradicted the Elo model"
    if fit:
        one, other = (names[i] for i in fit.worst_pair)
        text += (
            f": {one} scores {fit.score:.1%} against {other}, where the ratings predict "
            f"{fit.expected:.1%}"
        )
    return f"{text}. The pooled claims are withdrawn, and each pair stands on its own games."


ASSUMPTIONS: dict[Assumption, AssumptionWording] = {
    "no-cycles": AssumptionWording(
        _name_no_cycles,
        _explain_no_cycles,
        own_games=" by their own games",
        chaining="; these do not chain",
    ),
    "elo": AssumptionWording(
        _name_elo,
        _explain_elo,
        _elo_caveats,
        in_goal=", assuming Elo",
        condition=", if the assumption holds",
        other_games=" and those against common opponents",
        when_dropped='These games were judged with assume = "elo", and later without it. Each way '
        "has its own chance of error, δ, so taking the better of the two answers can double it.",
        with_kept_colours="With swap = false, any advantage of one side breaks the Elo model, "
        'which the verdict assumes. Use assume = "no-cycles".',
    ),
}

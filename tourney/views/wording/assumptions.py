"""All that the views say which depends on what the certificate assumes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tourney.ranking.evidence.fit_test import FitTest
from tourney.ranking.goal import Assumption
from tourney.ranking.summary import Summary
from tourney.standings.judged import Judged


@dataclass(frozen=True)
class AssumptionWording:
    explanation: Callable[[Summary], str]
    caveats: Callable[[Judged], list[str]] = lambda _: []  # for the end of the verdict
    in_goal: str = ""
    condition: str = ""  # of every claim, about `{engines}`
    other_games: str = ""  # that are evidence on a pair, besides its own
    own_games: str = ""  # how an arrow is proved; if so, a pair's evidence can be plotted
    chaining: str = ""  # of claims within the margin
    when_dropped: str = ""  # a warning for a log that was later judged without it
    with_kept_colours: str = ""  # a warning


def _explain_no_cycles(summary: Summary) -> str:
    if summary.cycles:
        return "That any true order exists. The certificate assumes one, and the cycle denies it."
    return "The one assumption: that no engines beat each other in a cycle."


def _explain_elo(summary: Summary) -> str:
    if not summary.fit:
        fit = "These games cannot test it yet."
    else:
        fit = "A test of fit finds nothing against it, which does not prove it."
    return (
        "The one assumption: that each engine has a rating, and that the gap between two ratings "
        f"gives the expected score. Games against common opponents then count as evidence. {fit}"
    )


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
        _explain_no_cycles, own_games=" by their own games", chaining="; these do not chain"
    ),
    "elo": AssumptionWording(
        _explain_elo,
        _elo_caveats,
        in_goal=", assuming Elo",
        condition=", if {engines} follow the Elo model",
        other_games=" and those against common opponents",
        when_dropped='These games were judged with assume = "elo", and later without it. Each way '
        "has its own chance of error, δ, so taking the better of the two answers can double it.",
        with_kept_colours="With swap = false, any advantage of one side breaks the Elo model, "
        'which the verdict assumes. Use assume = "no-cycles".',
    ),
}

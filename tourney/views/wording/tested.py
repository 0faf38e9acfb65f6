"""What every view says about an SPRT."""

from collections.abc import Iterator
from dataclasses import replace

from tourney.ranking.sprt import Sprt
from tourney.standings.tested import Tested
from tourney.text.phrases import count
from tourney.text.safe import printable
from tourney.views.wording import common, judged

_TONES: dict[str | None, common.Tone] = {"H1": "good", "H0": "bad"}


def describe(tested: Tested) -> common.Wording:
    headline = tested.outcome.capitalize()
    tone = _TONES.get(tested.decision, "bad" if tested.unreliable else "open")
    legend = common.legend(tested, _uncounted(tested))
    wording = judged.wording(tested, headline, tone, _statement(tested), goal(tested.test), legend)
    return replace(wording, statistic=llr(tested))


def goal(test: Sprt) -> str:
    return f"SPRT of {test.elo0:g} against {test.elo1:g} {test.model} Elo"


def llr(tested: Tested) -> str:
    test = tested.test
    lower, upper = test.bounds
    return (
        f"LLR {tested.sprt.llr:z.2f} ({lower:.2f}, {upper:.2f}), "
        f"H0 = {test.elo0:g} and H1 = {test.elo1:g} {test.model} Elo"
    )


def _statement(tested: Tested) -> str:
    if tested.unreliable and not tested.decision:
        return judged.why_short(tested)
    test = tested.test
    candidate, baseline = map(printable, tested.names)
    measured = "no round that counts is complete" if tested.games > 1 else "no round is complete"
    if tested.score.rounds:
        measured = f"{candidate} is {common.match_result(tested.score, baseline)}"
    gain = f"a gain of {test.elo1:g} {test.model} Elo"
    outcome = {
        "H1": f"The SPRT accepts H1, {gain}, rather than {test.elo0:g}",
        "H0": f"The SPRT accepts H0: it rejects {gain} in favour of {test.elo0:g}",
        None: f"The LLR has reached neither bound, and {judged.why_short(tested)}",
    }[tested.decision]
    rates = f"α = {test.alpha:g}, β = {test.beta:g}{judged.scope(tested)}"
    return f"{measured}. {outcome}; this is a test ({rates}), not the ranking certificate"


def _uncounted(tested: Tested) -> Iterator[str]:
    """Accounts for the games that are in the table and not in the verdict."""
    score, extra = tested.score, tested.uncounted_games
    if not extra:
        return
    if tested.flaws.copies or tested.flaws.foregone:
        why = f"{'is' if extra == 1 else 'are'} in rounds that tell nothing, or came too late"
    elif tested.decision:
        why = "finished after the decision"
    else:
        wait = "waits" if extra == 1 else "wait"
        why = f"{wait} for an unfinished game of the same or an earlier round"
    yield (
        f"The table has {count(score.games + extra, 'game')}: the test counts {score.games:,}, in "
        f"{count(score.rounds, 'round')}, and {extra:,} more {why}."
    )

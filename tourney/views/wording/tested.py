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
    legend = [_in_full(tested), *common.legend(tested, _uncounted(tested))]
    claim, terms = _claim(tested), _terms(tested)
    wording = judged.wording(tested, headline, tone, claim, terms, goal(tested.test), legend)
    return replace(wording, statistic=llr(tested))


def goal(test: Sprt) -> str:
    return f"SPRT of {test.elo0:g} against {test.elo1:g} {test.model} Elo"


def llr(tested: Tested) -> str:
    test = tested.test
    return (
        f"LLR {tested.sprt.llr:z.2f} {bounds(test)}, "
        f"H0 = {test.elo0:g} and H1 = {test.elo1:g} {test.model} Elo"
    )


def bounds(test: Sprt) -> str:
    lower, upper = test.bounds
    return f"({lower:.2f}, {upper:.2f})"


def limits(tested: Tested) -> str:
    """The candidate's, in a few words."""
    own = tested.session.engines[tested.names[0]].identity.limits
    others = own.model_dump(exclude_none=True, exclude={"tc", "time_margin"})
    words = [f"{key} = {value:.15g}" for key, value in others.items()]
    return ", ".join([own.tc, *words] if own.tc else words)


def estimate(tested: Tested) -> str:
    """The candidate's lead, for a table."""
    return common.match_elo(tested.score).removesuffix(" Elo") if tested.score.rounds else "?"


def _claim(tested: Tested) -> str:
    """A decision rejects the other hypothesis, and shows no more than that."""
    test = tested.test
    candidate, baseline = map(printable, tested.names)
    if tested.decision == "H1":
        relation, risk = _relation(test.elo0, test.model, is_above=True), test.alpha
    elif tested.decision == "H0":
        relation, risk = _relation(test.elo1, test.model, is_above=False), test.beta
    elif tested.unreliable:
        return "the result is unreliable"
    else:
        return f"the test of {candidate} against {baseline} has reached neither bound"
    return f"{candidate} {relation} {baseline} ({100 * risk:g}% error rate)"


def _relation(elo: float, model: str, *, is_above: bool) -> str:
    if not elo:
        return "is stronger than" if is_above else "is weaker than"
    amount = f"{abs(elo):g} {model} Elo"
    if elo > 0:
        return f"gains more than {amount} over" if is_above else f"does not gain {amount} over"
    return f"does not lose {amount} to" if is_above else f"loses more than {amount} to"


def _terms(tested: Tested) -> Iterator[str]:
    if not tested.decision:
        yield from judged.why_short(tested)
    candidate, baseline = map(printable, tested.names)
    if not tested.score.rounds:
        yield "No round that counts is complete" if tested.games > 1 else "No round is complete"
    elif tested.decision or not tested.unreliable:
        yield f"Estimate: {candidate} is {common.match_result(tested.score, baseline)}"


def _in_full(tested: Tested) -> str:
    test = tested.test
    gain = f"a gain of {test.elo1:g} {test.model} Elo"
    outcome = {
        "H1": f"The SPRT accepts H1, {gain}, rather than {test.elo0:g}. ",
        "H0": f"The SPRT accepts H0: it rejects {gain} in favour of {test.elo0:g}. ",
        None: "",
    }[tested.decision]
    rates = f"α = {test.alpha:g}, β = {test.beta:g}"
    return f"{outcome}This is a test ({rates}), not the ranking certificate."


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

"""What is said of several candidates, or of one that has two tests to pass."""

import math
from collections import Counter
from collections.abc import Sequence

from tourney.text.commands import same_command
from tourney.text.phrases import count, listed
from tourney.text.safe import printable
from tourney.tools.patch_queue import CandidateResult
from tourney.views.json_output import Json, as_json
from tourney.views.wording.common import Tone

# The first that any candidate has is the verdict on them all, as it is for the exit status.
TONES: dict[str, Tone] = {"untested": "bad", "undecided": "open", "failed": "bad", "passed": "good"}


def distinct(results: Sequence[CandidateResult]) -> list[CandidateResult]:
    """Without a candidate's second mention."""
    return list({result.name: result for result in results}.values())


def verdict(results: Sequence[CandidateResult]) -> tuple[str, Tone]:
    outcomes = Counter(result.outcome for result in results)
    worst = next(outcome for outcome in TONES if outcomes[outcome])
    if len(results) == 1:
        claim = _one_candidate(results[0])
    else:
        parts = [
            f"{outcomes[outcome]} {outcome}" for outcome in reversed(TONES) if outcomes[outcome]
        ]
        claim = f"of {len(results)} candidates, {listed(parts)}"
    return f"{'Incomplete' if worst == 'untested' else worst.capitalize()}: {claim}.", TONES[worst]


def _one_candidate(result: CandidateResult) -> str:
    name, last = printable(result.name), result.tests[-1]
    if result.tests_to_pass == 1:
        return f"the test of {name} against {printable(last.names[1])}"
    if result.outcome == "passed":
        return f"{name} has passed both tests"
    which = "first" if result.deciding and len(result.tests) == 1 else "second"
    verb = "failed" if result.outcome == "failed" else "has not finished"
    return f"{name} {verb} the {which} test"


def how_to_continue(results: Sequence[CandidateResult]) -> str:
    tests = [r.tests[-1] for r in results if r.outcome == "undecided" and r.tests]
    is_spent = any(each.games >= (each.session.ranking.max_games or math.inf) for each in tests)
    again = same_command(any(each.session.fresh for each in tests))
    return f"To continue, run {again}{', with a larger --max-games' * is_spent}."


def passes_by_chance(results: Sequence[CandidateResult]) -> float:
    """The mean, if every candidate that played gains exactly `elo0` in each of its tests.

    A candidate's tests have independent games, so their chances multiply. A mean needs no
    independence between candidates.
    """
    played = [result for result in results if result.tests]
    return float(f"{sum(r.tests[0].test.alpha ** r.tests_to_pass for r in played):.6g}")


def chance(results: Sequence[CandidateResult]) -> str:
    played = [result for result in results if result.tests]
    test, is_twice = played[0].tests[0].test, played[0].tests_to_pass > 1
    mean, amount = passes_by_chance(results), f"{abs(test.elo0):g} {test.model} Elo"
    if test.elo0 > 0:
        null = f"gaining no more than {amount}"
    else:
        null = f"losing {amount} or more" if test.elo0 else "gaining nothing"
    text = (
        f"Chance alone would give up to {mean:g} passes on average, for "
        f"{count(len(played), 'candidate')} {null}{' at both limits' * is_twice} "
        f"({100 * mean / len(played):g}% each)."
    )
    if is_twice:
        text += f" If that holds at only one limit, it is up to {100 * test.alpha:g}% each."
    return text


def all_as_json(results: Sequence[CandidateResult]) -> Json:
    if len(results) == 1:
        return _as_json(results[0])
    tests = [_as_json(result) for result in results]
    return {"tests": tests, "passes_by_chance": passes_by_chance(distinct(results))}


def _as_json(result: CandidateResult) -> Json:
    """That of the test that gives the verdict, so that `passed` is never of a first test alone."""
    deciding = result.deciding
    no_games = {"verdict": result.outcome, "decision": None}
    data = as_json(deciding) if deciding else {"state": "not_begun", "games": 0, "sprt": no_games}
    data |= {"candidate": result.name, "log": deciding and str(deciding.folder)}
    data["error"] = result.error and str(result.error)
    if result.tests_to_pass > 1:
        has_passed_first = result.tests and result.tests[0] is not deciding
        data["first_test"] = as_json(result.tests[0]) if has_passed_first else None
    return data

import math

import pytest

from tests.views.support import ended, field, game, printed, unwrapped
from tourney.ranking.match_score import match_score
from tourney.views import wording
from tourney.views.json_output import as_json
from tourney.views.report import render_report

SPRT = {"sorter": "sprt", "elo0": 0, "elo1": 50}


def rounds(*scores):
    """Each round as A's two scores."""
    return [
        record
        for number, (as_first, as_second) in enumerate(scores)
        for record in (game("A", "B", number, as_first), game("B", "A", number, 1 - as_second))
    ]


@pytest.mark.parametrize(
    ("step", "length", "headline", "tone"),
    [(130, 200, "Passed", "good"), (-130, 200, "Failed", "bad"), (0, 3, "Undecided", "open")],
)
def test_the_verdict_starts_with_the_outcome_in_its_own_colour(step, length, headline, tone):
    standings = ended("AB", field("AB", length, step), **SPRT)
    sprt = as_json(standings)["sprt"]
    start = f"Estimate: A is {standings.score.elo:+.1f} ±"
    assert wording.verdict(standings).startswith(f"{headline}: ")
    assert start in unwrapped(printed(standings))
    assert f"pentanomial {sprt['pentanomial']}" in wording.verdict(standings)
    assert f"LLR {sprt['llr']:.2f} (-2.94, 2.94)" in printed(standings)
    assert f'class="callout {tone}"' in render_report(standings)
    assert sprt["verdict"] == headline.lower()
    assert abs(sprt["elo"] - step) < sprt["elo_error"]


@pytest.mark.parametrize(
    ("elo0", "elo1", "score", "first_line"),
    [
        (0, 50, 1, "Passed: A is stronger than B (1% error rate)."),
        (0, 50, 0, "Failed: A does not gain 50 normalized Elo over B (10% error rate)."),
        (-50, 0, 1, "Passed: A does not lose 50 normalized Elo to B (1% error rate)."),
        (-50, 0, 0, "Failed: A is weaker than B (10% error rate)."),
        (10, 60, 1, "Passed: A gains more than 10 normalized Elo over B (1% error rate)."),
        (-60, -10, 0, "Failed: A loses more than 10 normalized Elo to B (10% error rate)."),
    ],
)
def test_a_decision_claims_only_that_the_other_hypothesis_is_false(elo0, elo1, score, first_line):
    test = SPRT | {"elo0": elo0, "elo1": elo1, "alpha": 0.01, "beta": 0.1}
    words = wording.describe(ended("AB", records=rounds(*[(score, score)] * 60), **test))
    assert words.first_line == first_line
    assert words.terms.startswith("Estimate: A is > +" if score else "Estimate: A is < -")


def test_a_win_and_a_loss_are_not_two_draws():
    records = rounds((1, 0), (0.5, 0.5), (0, 1), (1, 0.5))
    standings = ended("AB", records=records, **SPRT)
    expected = "3 wins, 3 draws and 2 losses in 8 games, pentanomial [0, 0, 3, 1, 0]"
    assert expected in wording.verdict(standings)
    assert as_json(ended("BA", records=records, **SPRT))["sprt"]["losses"] == 3


def test_games_after_the_decision_are_accounted_for():
    decided = ended("AB", records=rounds(*[(0, 0)] * 40), **SPRT).sprt.rounds
    records = rounds(*[(0, 0)] * decided, (1, 0), (1, 1), (1, 1))[:-1]
    standings = ended("AB", records=records, **SPRT)
    data = as_json(standings)
    sprt, counted = data["sprt"], 2 * decided
    assert (sprt["wins"], sprt["draws"], sprt["losses"], sprt["games"]) == (0, 0, counted, counted)
    assert (sprt["uncounted_games"], data["games"]) == (5, counted + 5)
    sentence = f"counts {counted}, in {decided} rounds, and 5 more finished after the decision."
    assert sentence in unwrapped(printed(standings))
    assert sentence in render_report(standings)


def test_half_a_round_gives_no_figures():
    standings = ended("AB", records=rounds((1, 1))[:1], **SPRT)
    assert wording.verdict(standings).endswith("No round is complete.")
    assert "1 more waits for an unfinished game" in unwrapped(printed(standings))
    assert as_json(standings)["sprt"]["elo"] is None


def test_the_interval_is_the_usual_one_from_the_pentanomial_counts():
    counts = [30, 700, 1500, 760, 40]
    results = b"".join(bytes([half_points]) * n for half_points, n in enumerate(counts))
    score = match_score(results, 0)
    mean = sum(results) / 4 / len(results)
    variance = sum((x / 4 - mean) ** 2 for x in results) / len(results) ** 2
    slope = 400 / math.log(10) / (mean * (1 - mean))
    assert score.elo == pytest.approx(400 * math.log10(mean / (1 - mean)), abs=0.01)
    assert score.elo_error == pytest.approx(1.96 * slope * math.sqrt(variance), rel=0.01)

"""The certified margin, the verdict's caveats, and the next step."""

import random
import shlex
from dataclasses import replace

import pytest

from tests.helpers import journal_of
from tests.runner.fakes import LADDER, FakePool, config_for, fake_run
from tests.views.support import chain, ended, field, forfeit, game, printed, unwrapped
from tourney.errors import InputError
from tourney.games.rules import Reason
from tourney.standings.reading import read_standings
from tourney.views import wording
from tourney.views.json_output import as_json
from tourney.views.next_step import next_step
from tourney.views.warnings import warnings

CLOSE = {"A": 40, "B": 20, "C": 0}


def test_a_run_short_of_its_goal_states_the_margin_that_it_has():
    standings = ended("ABC", field("ABC", 300, step=5))
    margin = as_json(standings)["certified_margin"]
    assert 10 < margin < 100
    assert wording.verdict(standings).startswith(
        "Not certified: the budget ended first. Even so, with at least 95% confidence, no engine "
        f"is more than {margin} Elo weaker than one listed below it"
    )


def test_an_engine_that_has_left_must_fit_the_elo_model_too(tmp_path):
    def uneven(slot, job):  # B is a little stronger than A, but C is easy only for A
        one, other = sorted((job.first, job.second))
        wins = random.Random(repr(job)).random() < {"AB": 0.45, "AC": 0.95, "BC": 0.5}[one + other]
        return other if wins else one, Reason.RESIGNATION

    keys = {"ranking": {"assume": "elo", "sorter": "round-robin", "rounds": 40}}
    for names in ("ABC", "AB"):
        standings = fake_run(config_for(tmp_path, names, **keys), FakePool(LADDER, 8, uneven))
        assert "elo_misfit" in {warning.kind for warning in warnings(standings)}
    assert "if these engines and those that have left follow" in wording.verdict(standings)
    assert wording.verdict(standings).endswith("But the games contradict the Elo model.")


def test_a_margin_that_is_met_is_not_rounded_past_the_goal():
    assert ended("AB", chain("AB", bytes([2] * 1000)), margin=2.5).certified_margin == 2.5


def test_the_verdict_names_the_elo_model_and_says_when_it_does_not_fit():
    results = chain("ABCA", bytes([3, 2, 2, 1, 3] * 40))
    standings = ended("ABC", results, assume="elo", margin=200)
    assert "if these engines follow the Elo model" in wording.verdict(standings)
    assert wording.verdict(standings).endswith("But the games contradict the Elo model.")
    assert [each.kind for each in warnings(standings)] == ["cycle", "elo_misfit"]


@pytest.mark.parametrize(("rounds", "said"), [(12, False), (13, True)])
def test_a_book_that_ran_out_is_a_warning_and_under_elo_a_condition(rounds, said):
    standings = ended("ABC", chain("ABC", bytes([4] * rounds)), book="few.epd", assume="elo")
    assert ("book_ran_out" in {each.kind for each in warnings(standings)}) == said
    assert ("the same ratings on the book's lines" in wording.verdict(standings)) == said


def test_kendalls_tau_is_not_claimed_for_pairs_settled_by_the_margin():
    verdict = wording.verdict(ended("ABC", chain("ABC", bytes([2] * 1500)), agreement=0.6))
    assert "(agreement 0.666)" in verdict
    assert "τ" not in verdict


def test_repeated_games_are_counted_in_the_verdict():
    games = [game(*names, n, float(names == "AB")) for n in range(10) for names in ("AB", "BA")]
    standings = ended("AB", records=games, conditions={"openings.repeat": True})
    assert wording.verdict(standings).startswith(
        "Not certified: the result is unreliable, because 18 games repeated an earlier one"
    )
    assert as_json(standings)["warnings"][0]["kind"] == "repeated_games"


@pytest.mark.parametrize(
    ("wins", "forfeits", "said"), [(0, 20, True), (6, 12, True), (60, 20, False), (10, 1, False)]
)
def test_forfeits_are_in_the_verdict_only_if_the_pair_rests_on_them(wins, forfeits, said):
    records = [forfeit("B", "A", wins + n) for n in range(forfeits)]
    records += [game("A", "B", wins + n, 1.0) for n in range(forfeits)]
    standings = ended("AB", chain("AB", bytes([4] * wins)), records, forfeits="count")
    assert standings.state == "certified"
    assert ("Forfeits decided A over B" in wording.verdict(standings)) == said


def test_the_next_step_repeats_the_flags_and_raises_the_budget(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = config_for(tmp_path, CLOSE, name="my field.toml").relative_to(tmp_path)
    standings = fake_run(config, FakePool(CLOSE, 8), max_games=120, margin=15.0)
    step = next_step(standings)
    words = shlex.split(step.command)
    budget = int(words.pop(4))
    assert words == ["tourney", "run", "my field.toml", "--max-games", "--margin", "15"]
    assert budget > standings.games + standings.games_needed > 1000
    assert "more games (" in step.text
    assert "--margin 30" in dict(step.savings)
    assert step.command in printed(standings, width=30)
    assert next_step(read_standings(journal_of(config).parent)) == step


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"fresh": True, "config": None}, "the same command without --fresh, with a larger"),
        ({"follow": True}, " --follow"),
        ({"concurrency": None}, "add your cluster's flags"),
    ],
)
def test_the_next_step_does_not_start_again_or_play_elsewhere(tmp_path, changes, expected):
    standings = fake_run(config_for(tmp_path, CLOSE), FakePool(CLOSE), max_games=4)
    step = next_step(replace(standings, session=standings.session.model_copy(update=changes)))
    assert expected in f"{step.text} {step.command}"


def test_a_complete_schedule_is_continued_by_frontier(tmp_path):
    config = config_for(tmp_path)
    standings = fake_run(config, FakePool(LADDER), sorter="round-robin", rounds=3)
    assert next_step(standings).command.endswith("--sorter frontier")
    assert standings.games_needed > 0
    assert next_step(fake_run(config, FakePool(LADDER), sorter="frontier")) is None


def test_another_margin_or_top_is_asked_of_the_same_games(tmp_path):
    config = config_for(tmp_path, CLOSE)
    margin = fake_run(config, FakePool(CLOSE, 8), max_games=200).certified_margin
    folder = journal_of(config).parent
    assert read_standings(folder, margin=margin).state == "certified"
    narrower = read_standings(folder, margin=margin - 1)
    assert "the games so far do not meet this goal" in unwrapped(printed(narrower))
    assert read_standings(folder, top=1).certified_margin <= margin


def test_an_sprt_has_no_other_goal(tmp_path):
    config = config_for(tmp_path, "AB", ranking={"sorter": "sprt", "elo0": 0, "elo1": 50})
    fake_run(config, FakePool(LADDER), max_games=2)
    with pytest.raises(InputError, match="SPRT"):
        read_standings(journal_of(config).parent, top=1)

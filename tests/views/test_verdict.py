"""The certified margin, the verdict's caveats, and the next step."""

import random
import shlex
from dataclasses import replace

import pytest

from tests.helpers import journal_of
from tests.runner.fakes import LADDER, FakePool, config_for, fake_run
from tests.views.support import (
    WINS,
    chain,
    ended,
    field,
    forfeit,
    game,
    log_of_results,
    printed,
    session,
    unwrapped,
)
from tourney.errors import InputError
from tourney.games.rules import Reason
from tourney.standings.conclusion import conclude
from tourney.standings.reading import read_standings
from tourney.views import wording
from tourney.views.json_output import as_json
from tourney.views.next_step import next_step
from tourney.views.warnings import warnings

CLOSE = {"A": 40, "B": 20, "C": 0}
WITHDRAWN = "The games contradicted the Elo model, so the claims that used it are withdrawn."


def test_a_run_short_of_its_goal_states_the_margin_that_it_has():
    standings = ended("ABC", field("ABC", 300, step=5))
    margin = as_json(standings)["certified_margin"]
    assert 10 < margin < 100
    assert wording.verdict(standings) == (
        f"Not certified: {standings.rows[0].name} seems first; order proved within {margin} Elo "
        "(95% confidence). The budget ran out. Assumed: no engines beat each other in a cycle."
    )


@pytest.mark.parametrize(("margin", "is_proved"), [(10, False), (100, True)])
def test_an_engine_is_called_first_only_within_the_goals_margin(margin, is_proved):
    standings = ended("ABC", field("ABC", 300, step=5), top=1, margin=margin)
    within = f"within {standings.certified_margin} Elo"
    claim = f"is first {within}" if is_proved else f"seems first; proved {within} of the best"
    assert claim in wording.describe(standings).first_line


def test_a_spot_check_that_looks_wrong_keeps_the_first_line_from_claiming_the_order():
    log = log_of_results("ABC", chain("ABC") | chain("CA", WINS[:3]))
    standings = conclude(log, None, interrupted=False)
    assert wording.verdict(standings).startswith(
        "Not certified: A seems first, but a spot check suggests a cycle. The budget ran out. "
        "The order puts A over C, which their own games do not bear out so far."
    )
    assert next_step(standings).text.startswith("More games will settle the check. To continue")


def test_the_step_after_a_cycle_lets_the_others_be_ranked():
    assert "take one of its engines out" in next_step(ended("ABC", chain("ABCA"))).text
    assert ended("ABC", chain("ABCA"), [session("AB")]).state == "certified"


def test_the_elo_model_is_called_local_only_where_far_opponents_never_counted(tmp_path):
    config = config_for(tmp_path, CLOSE, ranking={"assume": "elo"})
    local = wording.verdict(fake_run(config, FakePool(CLOSE, 8), max_games=40))
    assert (
        "no cycles, and the Elo model for engines that seem within 75 Elo (150 at most)." in local
    )
    old = wording.verdict(ended("ABC", field("ABC", 20), assume="elo"))
    assert "Assumed: the Elo model, for all these engines." in old


def test_the_legend_says_what_intervals_cover_only_after_a_certified_stop():
    results = field("ABC", 300, step=5)
    assert "as few as 90%" in wording.describe(ended("ABC", results, margin=100)).legend
    assert "as few as 90%" not in wording.describe(ended("ABC", results, precision=30)).legend


def test_an_engine_that_has_left_must_fit_the_elo_model_too(tmp_path):
    def uneven(slot, job):  # B beats A, and C beats B, but A beats C
        one, other = sorted((job.first, job.second))
        wins = random.Random(repr(job)).random() < {"AB": 0.3, "AC": 0.7, "BC": 0.3}[one + other]
        return other if wins else one, Reason.RESIGNATION

    keys = {"ranking": {"assume": "elo", "sorter": "round-robin", "rounds": 60}}
    for names in ("ABC", "AB"):
        standings = fake_run(config_for(tmp_path, names, **keys), FakePool(LADDER, 8, uneven))
        assert "elo_misfit" in {warning.kind for warning in warnings(standings)}
    assert WITHDRAWN in wording.verdict(standings)


def test_a_margin_that_is_met_is_not_rounded_past_the_goal():
    assert ended("AB", chain("AB", bytes([2] * 1000)), margin=2.5).certified_margin == 2.5


def test_the_verdict_says_when_the_pooled_claims_are_withdrawn():
    results = chain("ABCA", bytes([3, 2, 2, 1, 3] * 40))
    standings = ended("ABC", results, assume="elo", margin=200)
    assert wording.verdict(standings).endswith(
        f"{WITHDRAWN} Assumed: no engines beat each other in a cycle."
    )
    assert [each.kind for each in warnings(standings)] == ["elo_misfit"]


@pytest.mark.parametrize(("rounds", "said"), [(12, False), (13, True)])
def test_a_book_that_ran_out_is_a_warning_and_under_elo_a_condition(rounds, said):
    standings = ended("ABC", chain("ABC", bytes([4] * rounds)), book="few.epd", assume="elo")
    assert ("book_ran_out" in {each.kind for each in warnings(standings)}) == said
    assert ("the same ratings on the book's lines" in wording.verdict(standings)) == said


def test_kendalls_tau_is_not_claimed_for_pairs_settled_by_the_margin():
    words = wording.describe(ended("ABC", chain("ABC", bytes([2] * 1500)), agreement=0.6))
    assert "(agreement 0.666)" in words.legend
    assert "τ" not in words.verdict + words.legend


def test_repeated_games_are_counted_in_the_verdict():
    games = [game(*names, n, float(names == "AB")) for n in range(10) for names in ("AB", "BA")]
    standings = ended("AB", records=games, conditions={"openings.repeat": True})
    assert wording.verdict(standings).startswith(
        "Not certified: A seems first, but the result is unreliable. That is because 18 games "
        "repeated an earlier one"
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
    assert "The games so far do not meet this goal" in unwrapped(printed(narrower))
    assert read_standings(folder, top=1).certified_margin <= margin


def test_an_sprt_has_no_other_goal(tmp_path):
    config = config_for(tmp_path, "AB", ranking={"sorter": "sprt", "elo0": 0, "elo1": 50})
    fake_run(config, FakePool(LADDER), max_games=2)
    with pytest.raises(InputError, match="SPRT"):
        read_standings(journal_of(config).parent, top=1)

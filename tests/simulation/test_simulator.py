import multiprocessing

import pytest

from benchmarks.sorters import fields, papers
from benchmarks.sorters.bench import lower_bound
from benchmarks.sorters.fields import stored
from tourney.errors import GoalError
from tourney.ranking.goal import Goal
from tourney.ranking.methods import Method
from tourney.ranking.sprt import Sprt
from tourney.simulation.matrix import from_elo
from tourney.simulation.simulator import simulate

FRONTIER = Method("frontier")


def run(matrix, method=FRONTIER, goal=None, **options):
    return simulate(
        matrix, method, goal or Goal(), **{"runs": 3, "seed": 1, "processes": 1, **options}
    )


def test_the_result_depends_on_the_seed_and_not_on_the_processes():
    ticks = []
    alone = run(stored("puzzle"))
    assert run(stored("puzzle"), processes=2, on_run=lambda: ticks.append(1)) == alone
    assert run(stored("puzzle"), seed=2) != alone
    assert len(ticks) == 3


def test_an_interrupt_leaves_no_workers():
    def interrupt():
        raise KeyboardInterrupt

    before = set(multiprocessing.active_children())
    with pytest.raises(KeyboardInterrupt):
        run(stored("puzzle"), runs=5000, processes=2, on_run=interrupt)
    assert set(multiprocessing.active_children()) <= before


@pytest.mark.parametrize("name", ["frontier", "round-robin", "pac", "iqs", "plpac-ampr"])
def test_a_budget_is_spent_exactly(name):
    result = run(stored("shogi"), Method(name), max_games=700, runs=1)
    assert (result.mean_games, result.finished_runs) == (700, 0)
    assert result.mean_settled < 1


def test_a_fixed_schedule_has_two_games_a_round():
    assert run(stored("puzzle"), Method("round-robin", rounds=10)).mean_games == 120


def test_the_candidate_of_a_test_is_the_first():
    method = Method("sprt", sprt=Sprt(0, 30, model="logistic"))
    assert run(from_elo([100, 0]), method).h1_share == 1
    assert run(from_elo([0, 100]), method).h1_share == 0


@pytest.mark.parametrize(
    ("name", "goal"),
    [
        ("frontier", Goal()),
        ("frontier", Goal(top=2)),
        ("pac", Goal()),
        ("iqs", Goal(agreement=0.9)),
    ],
)
def test_a_tie_that_the_goal_needs_decided_is_refused(name, goal):
    with pytest.raises(GoalError, match="2 and 3 are exactly tied"):
        run(from_elo([300, 0, 0]), Method(name), goal)


@pytest.mark.parametrize(
    ("name", "goal"),
    [("frontier", Goal(margin=80)), ("frontier", Goal(top=1)), ("iqs", Goal(agreement=0.6))],
)
def test_a_tie_that_the_goal_can_leave_is_not(name, goal):
    assert run(from_elo([300, 0, 0]), Method(name), goal).finished_runs == 3


@pytest.mark.parametrize("option", [{"runs": 0}, {"draw_rate": 1}, {"max_games": 0}])
def test_bad_options(option):
    with pytest.raises(GoalError, match="must be"):
        run(stored("puzzle"), **option)


@pytest.mark.parametrize(
    ("sorter", "runs"), [("pac", 40), ("fpru", 10), ("mallows-mpr", 20), ("plpac-ampr", 5)]
)
def test_the_papers_sorters_take_about_their_published_games(sorter, runs):
    row = next(row for row in fields.published(0.05) if row["matrix"] == "puzzle")
    games = run(stored("puzzle"), Method(sorter), runs=runs).mean_games
    assert games == pytest.approx(float(row[sorter]), rel=0.25)


def test_the_lower_bound_is_the_published_one():
    for row in fields.published(0.05) + fields.published(0.005):
        if row["matrix"] != papers.UNSOUND:
            bound = lower_bound(stored(row["matrix"]), float(row["delta"]))
            assert bound == pytest.approx(float(row["bound"]), rel=0.02)

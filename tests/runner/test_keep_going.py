"""`--keep-going`."""

import asyncio

import pytest

import tourney
from tests.helpers import journal_of, ladder, logged, mock, running, wait_for, write_config
from tests.helpers import tourney as command
from tests.runner.fakes import LADDER, FakePool, config_for, fake_run
from tourney.errors import InputError
from tourney.games.rules import Reason
from tourney.ranking.assumptions import start_sorter
from tourney.standings.reading import read_standings
from tourney.tools.verify import verify

EQUAL = dict.fromkeys("ABC", 0)
both_assumptions = pytest.mark.parametrize("assume", ["no-cycles", "elo"])


def assert_log_agrees(config, standings):
    folder = journal_of(config).parent
    read = read_standings(folder)
    assert (read.state, read.certified_margin) == (standings.state, standings.certified_margin)
    assert verify(folder).problems == ()


@both_assumptions
@pytest.mark.parametrize("top", [None, 1])
def test_a_finished_log_is_narrowed_until_the_budget_ends(tmp_path, assume, top):
    config = config_for(tmp_path, ranking={"assume": assume, "margin": 400, "top": top})
    first = fake_run(config, FakePool(EQUAL, 8))
    budget = 4 * first.games
    later = fake_run(config, FakePool(EQUAL, 8), keep_going=True, max_games=budget)
    assert (first.state, later.state, later.games) == ("certified", "certified", budget)
    assert later.certified_margin < 0.75 * first.certified_margin
    assert_log_agrees(config, later)
    assert fake_run(config, FakePool(EQUAL, 8)).certified_margin <= later.certified_margin


@both_assumptions
def test_with_no_budget_it_says_so_and_ends_at_the_exact_order(tmp_path, assume):
    config, said = config_for(tmp_path, ranking={"assume": assume, "margin": 500}), []
    standings = fake_run(config, FakePool(LADDER, 4), said, keep_going=True)
    assert (standings.state, standings.certified_margin) == ("certified", 0)
    assert ["no budget" in said[0], "the goal is met" in said[1], len(said)] == [True, True, 2]
    assert_log_agrees(config, standings)


@both_assumptions
@pytest.mark.parametrize(("margin", "state"), [(400, "certified"), (10, "interrupted")])
def test_an_interrupted_run_is_certified_if_its_goal_is_met(tmp_path, assume, margin, state):
    config = config_for(tmp_path, ranking={"assume": assume, "margin": margin})
    tasks = []

    def interrupt(slot, job):
        if len(pool.begun) >= 300 and tasks:
            tasks.pop().cancel()

    async def cancellable(main):
        tasks.append(asyncio.current_task())
        return await main

    pool = FakePool(EQUAL, 8, interrupt)
    standings = fake_run(
        config, pool, execute=lambda m: asyncio.run(cancellable(m)), keep_going=True
    )
    assert standings.state == state
    assert_log_agrees(config, standings)
    journal = journal_of(config)
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:-1]))  # a kill
    assert_log_agrees(config, standings)


def test_a_later_sorter_may_stake_on_no_round_that_is_in_progress(tmp_path, monkeypatch):
    def noting(question, played, rounds_left):
        given.append(played)
        return start_sorter(question, played, rounds_left)

    given = []
    monkeypatch.setattr("tourney.runner.ranking.start_sorter", noting)
    config = config_for(tmp_path, ranking={"margin": 500, "max_games": 500})
    fake_run(config, FakePool(EQUAL, 16), keep_going=True)
    later = [(played, pair) for played in given[1:] for pair in played.head_start]
    assert all(played.seen[pair] >= played.begun[pair] for played, pair in later)
    assert any(played.seen[pair] > played.begun[pair] for played, pair in later)


def test_claims_that_are_withdrawn_past_the_goal_must_be_proved_again(tmp_path):
    def turns_into_a_ring(slot, job):
        loser = {"AB": "B", "BC": "C", "AC": "A"}["".join(sorted((job.first, job.second)))]
        return (loser, Reason.RESIGNATION) if said else None

    config, said = config_for(tmp_path, ranking={"assume": "elo", "margin": 300}), []
    pool = FakePool(EQUAL, 8, turns_into_a_ring)
    standings = fake_run(config, pool, said, keep_going=True, max_games=600)
    assert said[0].startswith("the goal is met")
    assert standings.is_withdrawn
    # Where the batches fall decides whether the ring shows before the pairs are proved to be close.
    assert standings.state == "cycle" or standings.certified_margin <= 300
    assert_log_agrees(config, standings)


@pytest.mark.parametrize(
    "goal",
    [{"sorter": "pac"}, {"precision": 9}, {"agreement": 0.5}, {"sorter": "gauntlet", "rounds": 2}],
    ids=str,
)
def test_it_is_refused_where_there_is_no_margin_to_narrow(tmp_path, goal):
    config = write_config(tmp_path, ladder())
    with pytest.raises(InputError, match="--keep-going narrows the margin, but"):
        tourney.run(config, keep_going=True, **goal)
    assert not journal_of(config).exists()


@pytest.mark.slow
def test_spare_time_is_mentioned_and_ctrl_c_exits_with_0(tmp_path):
    engines = [mock(name, "--resign", 0.3) for name in "AB"]
    config = write_config(tmp_path, engines, ranking={"margin": 300})
    assert "--keep-going would narrow" in command("run", config, "--max-time", "1h").stderr
    games = len(logged(config))
    with running(config, "--keep-going") as run:
        wait_for(lambda: len(logged(config)) > games + 10)
        run.interrupt()
        out, _ = run.finish(expect=0)
    assert "Certified" in out

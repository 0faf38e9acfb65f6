"""The run loop, on a pool that plays no engines."""

import asyncio
import contextlib
import itertools
import os
import threading
import time
from collections import Counter

import pytest

from tests.helpers import Heard, journal_of, logged, rewrite
from tests.runner.fakes import (
    LADDER,
    FakePool,
    RunStopped,
    config_for,
    fake_run,
    fake_tournament,
    field_of,
    gathered,
)
from tourney import system
from tourney.admission.admit import Purpose
from tourney.errors import InputError, RunError
from tourney.events import Notice, RunWarning
from tourney.log.reading import read_log
from tourney.log.state import LogState
from tourney.ranking.goal import State
from tourney.runner import preflight
from tourney.runner.pool import SlotLost
from tourney.runner.run import run
from tourney.standings.reading import read_standings
from tourney.tools.verify import verify
from tourney.views import wording


def order(standings):
    return "".join(row.name for row in standings.rows)


def assert_sound(config):
    assert verify(journal_of(config).parent).problems == ()


def stop_after(games):
    begun = itertools.count()

    def before(slot, job):
        if next(begun) >= games:
            raise RunError("the power failed")

    return before


@pytest.mark.parametrize("assume", ["no-cycles", "elo"])
@pytest.mark.parametrize("slots", [1, 16])
def test_a_run_certifies_and_then_plays_no_more(tmp_path, slots, assume):
    config, pool = config_for(tmp_path), FakePool(LADDER, slots)
    standings = fake_run(config, pool, assume=assume)
    assert (standings.state, order(standings)) == (State.CERTIFIED, "ABC")
    assert {slot for slot, _ in pool.begun} == set(pool.slots())
    assert pool.closed
    assert_sound(config)
    assert fake_run(config, again := FakePool(LADDER), assume=assume).state is State.CERTIFIED
    assert not again.begun


def test_a_lost_game_is_played_again_and_never_scored(tmp_path):
    tries = Counter()

    def lose_each_once(slot, job):
        tries[job] += 1
        if tries[job] == 1:
            raise SlotLost

    config = config_for(tmp_path)
    standings = fake_run(config, FakePool(LADDER, 3, lose_each_once), max_games=20)
    assert (standings.games, standings.forfeits) == (20, {})
    assert_sound(config)


def test_a_fault_ends_the_run_with_standings_and_its_cause(tmp_path):
    config = config_for(tmp_path)
    with pytest.raises(RunStopped, match=r"(?s)the power failed.*are safe") as stopped:
        fake_run(config, FakePool(LADDER, 1, stop_after(7)))
    assert stopped.value.standings.games == len(logged(config)) == 7
    later = read_standings(journal_of(config).parent)
    assert ". A fault stopped the run." in wording.verdict(later)


def test_a_spent_budget_is_named_with_its_flag(tmp_path):
    config, notices = config_for(tmp_path), []
    fake_run(config, FakePool(LADDER), max_games=6)
    assert fake_run(config, FakePool(LADDER), notices, max_games=4).games == 6
    assert "the budget is 4. Raise max_games, or give --max-games" in notices[0]


def test_under_elo_every_round_is_in_a_batch_that_was_logged_before_it(tmp_path):
    config = config_for(tmp_path, ranking={"assume": "elo"})
    for games in (3, 10, 25):
        with pytest.raises(RunStopped):
            fake_run(config, FakePool(LADDER, 4, stop_after(games)))
    assert fake_run(config, FakePool(LADDER, 4)).state is State.CERTIFIED
    planned = {
        (frozenset((batch["engines"][i], batch["engines"][j])), number)
        for batch in logged(config, "batch")
        for i, j, first, rounds in batch["rounds"]
        for number in range(first, first + rounds)
    }
    played = {(frozenset((g["first"], g["second"])), g["round"]) for g in logged(config)}
    assert played <= planned
    assert_sound(config)

    def plan_afterwards(records):
        records.sort(key=lambda record: {"session": 0, "game": 1}.get(record["type"], 2))

    rewrite(journal_of(config).parent, plan_afterwards)
    assert "already played" in verify(journal_of(config).parent).problems[0]


def test_under_elo_engines_come_and_go_and_old_games_count(tmp_path):
    elo = LADDER | {"D": 900}
    fake_run(config_for(tmp_path), FakePool(elo), max_games=21)
    for names, expected in (("ABC", "ABC"), ("DABC", "DABC"), ("CAD", "DAC"), ("BCD", "DBC")):
        config = config_for(tmp_path, names, ranking={"assume": "elo"})
        standings = fake_run(config, FakePool(elo, 3))
        assert (standings.state, order(standings)) == (State.CERTIFIED, expected)
    assert_sound(config)


def test_a_precision_ends_as_precise_and_never_as_certified(tmp_path):
    config = config_for(tmp_path, ranking={"precision": 70})
    elo = {"A": 100, "B": 50, "C": 0}
    assert fake_run(config, FakePool(elo), max_games=20).state is State.BUDGET
    standings = fake_run(config, FakePool(elo))
    assert standings.state is State.PRECISE
    assert max(row.error for row in standings.rows) <= 70
    assert wording.verdict(standings).startswith("Precise: ")
    assert "every Elo estimate is within ±70" in wording.verdict(standings)
    assert_sound(config)


def test_kept_colours_are_said_verified_and_not_reversed(tmp_path):
    config = config_for(tmp_path, "BA", openings={"swap": False})
    fake_run(config, FakePool(LADDER), max_games=5)
    standings = fake_run(config, FakePool(LADDER))
    games = logged(config)
    assert {game["first"] for game in games} == {"B"}
    assert len({game["id"] for game in games}) == len({g["opening"] for g in games}) == len(games)
    assert "the engine earlier in the config has sente" in wording.verdict(standings)
    assert_sound(config)
    reversed_ = gathered(config_for(tmp_path, "AB", openings={"swap": False}))
    with pytest.raises(InputError, match="changes their colours"):
        preflight.terms_of(*reversed_, read_log(journal_of(config).parent), Purpose.RUN)


@pytest.mark.slow
@pytest.mark.parametrize("assume", ["no-cycles", "elo"])
def test_the_field_changes_during_a_run_and_no_game_in_progress_is_stopped(tmp_path, assume):
    config, shown = config_for(tmp_path, ranking={"assume": assume}), []
    pool = FakePool(LADDER | {"D": 900}, 4)

    async def follow(run):
        while len(pool.begun) < 10:
            await asyncio.sleep(0.001)
        yield field_of(config_for(tmp_path, "DAC", ranking={"assume": assume}))
        while not (shown[-1].waiting and "D" in shown[-1].standings.names):
            await asyncio.sleep(0.01)
        tasks[0].cancel()

    def execute(main):
        with contextlib.closing(asyncio.new_event_loop()) as loop:
            tasks.append(loop.create_task(main))
            return loop.run_until_complete(tasks[0])

    tasks = []
    standings = fake_run(config, pool, follow=follow, show=shown.append, execute=execute)
    assert (standings.state, order(standings)) == (State.CERTIFIED, "DAC")
    assert len(logged(config)) == len(pool.begun)
    assert_sound(config)


def test_a_run_plays_on_while_an_engine_leaves(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: time.sleep(0.01))  # a slow disk
    keys = {"ranking": {"sorter": "round-robin", "rounds": 1000, "max_games": 300}}

    async def leave(run):
        run.emit(RunWarning("before the change"))
        yield field_of(config_for(tmp_path, "AB", **keys))

    config = config_for(tmp_path, **keys)
    standings = fake_run(config, FakePool(LADDER, 4), follow=leave, waits=False)
    assert (standings.names, standings.games) == (("A", "B"), 300)
    assert [warning.text for warning in standings.logged_warnings] == ["before the change"]


def test_slots_that_the_cores_cannot_carry_after_a_change_get_no_game(tmp_path, monkeypatch):
    monkeypatch.setattr(system, "core_count", lambda: 2)
    keys = {"limits": {"byoyomi": 1}, "ranking": {"sorter": "round-robin", "rounds": 20}}
    pool = FakePool(LADDER | {"D": 900}, 16)

    async def follow(run):
        yield field_of(config_for(tmp_path, "DABC", **keys))

    fake_run(config_for(tmp_path, **keys), pool, follow=follow, waits=False)
    assert {slot.number for slot, job in pool.begun if "D" in (job.first, job.second)} == {0, 1}


@pytest.mark.parametrize("slots", [1, 5])
def test_tournaments_on_one_pool_take_turns_and_the_last_gets_every_slot(tmp_path, slots):
    busy = set()

    async def alone_in_its_slot(slot, job):
        assert slot not in busy
        busy.add(slot)
        try:
            await asyncio.sleep(0.001)
        finally:
            busy.remove(slot)

    pool = FakePool(LADDER | {"D": 0}, slots, alone_in_its_slot)

    async def play(names, rounds):
        path = config_for(tmp_path, names, name=f"{names}.toml")
        async with fake_tournament(path, pool, sorter="round-robin", rounds=rounds) as tournament:
            return (await run(tournament, pool, Heard())).standings.games

    async def main():
        return await asyncio.gather(play("AB", 150), play("CD", 15))

    assert asyncio.run(main()) == [300, 30]
    last = max(n for n, (_, job) in enumerate(pool.begun) if job.first in "CD")
    assert {slot for slot, _ in pool.begun[last + 1 :]} == set(pool.slots())


@pytest.mark.parametrize("assume", ["no-cycles", "elo"])
def test_nothing_is_shown_or_begun_before_what_it_rests_on_is_synced(tmp_path, monkeypatch, assume):
    config, synced, shown = config_for(tmp_path), {"game": [], "batch": []}, []

    def slow_disk(_):
        written = {kind: logged(config, kind) for kind in synced}
        time.sleep(0.005)
        synced.update(written)

    def in_a_synced_batch(slot, job):
        assert assume != "elo" or any(
            {batch["engines"][i], batch["engines"][j]} == {job.first, job.second}
            and first <= job.round < first + rounds
            for batch in synced["batch"]
            for i, j, first, rounds in batch["rounds"]
        )

    def show(progress):
        shown.append(progress.standings.games)
        assert progress.standings.games <= len(synced["game"])

    monkeypatch.setattr(os, "fsync", slow_disk)
    standings = fake_run(config, FakePool(LADDER, 4, in_a_synced_batch), show=show, assume=assume)
    assert shown
    assert standings.games == len(synced["game"])


def test_only_the_event_loop_changes_the_logs_state(tmp_path, monkeypatch):
    add, threads = LogState.add, set()

    def noted(*arguments):
        threads.add(threading.current_thread())
        return add(*arguments)

    monkeypatch.setattr(LogState, "add", noted)
    fake_run(config_for(tmp_path), FakePool(LADDER, 4), assume="elo")
    assert threads == {threading.current_thread()}


def test_a_message_is_logged_by_its_type_and_not_by_its_text(tmp_path):
    def speak(slot, job):
        pool.emit(Notice("warning: only a notice"))
        pool.emit(RunWarning("worker far: a worker process has died"))

    config, pool = config_for(tmp_path), FakePool(LADDER, 1, speak)
    fake_run(config, pool, max_games=2)
    kept = [(each["kind"], each["text"]) for each in logged(config, "warning")]
    assert kept == [("run", "worker far: a worker process has died")]

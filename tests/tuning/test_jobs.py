"""Tunings whose games are made up, from an engine that is strongest at A = 70 and B = 0.25."""

import itertools
import random

import pytest

from tests.views.support import decoded, game, session
from tourney.games.rules import Opening
from tourney.runner.pool import FreeSlot, Slot
from tourney.tuning.run import TuningAssigner
from tourney.tuning.spsa import default_rate
from tourney.tuning.state import TuningState

OPTIONS = {
    "A": {"start": 20, "min": 0, "max": 100, "step": 10, "whole": True},
    "B": {"start": 0.8, "min": 0, "max": 1, "step": 0.1, "whole": False},
}


def begin(rounds, records=()):
    tuning = {"engine": "e", "options": OPTIONS, "rounds": rounds, "rate": default_rate(rounds, 2)}
    record, state = decoded(session(["e +", "e -"]) | {"tuning": tuning}), TuningState()
    for each in (record, *records):
        state.add(each)
    openings = (Opening("start", (), key) for key in itertools.count())
    return TuningAssigner(record, state, openings, 0), state


def take(jobs):
    return jobs.take(FreeSlot(Slot(None, 0), 1))


def played(job, dice):
    first, second = (
        -5 * ((int(a) - 70) / 10) ** 2 - 5 * ((float(b) - 0.25) / 0.1) ** 2
        for (_, a), (_, b) in job.options
    )
    score = float(dice.random() < 1 / (1 + 10 ** ((second - first) / 400)))
    options = list(map(dict, job.options))
    return decoded(game(job.first, job.second, job.round, score, options=options))


def play(jobs, state, slots, games=10**9):
    """Games finish in a random order."""
    dice, playing, records = random.Random(1), [], []
    while jobs.wants_games and len(records) < games:
        playing += itertools.islice(iter(lambda: take(jobs), None), slots - len(playing))
        records.append(played(playing.pop(dice.randrange(len(playing))), dice))
        state.add(records[-1])
    return records


@pytest.mark.parametrize("slots", [1, 5000])
def test_a_known_optimum_is_found_however_many_games_are_played_at_once(slots):
    jobs, state = begin(1000)
    assert len(play(jobs, state, slots)) == 2000
    assert state.values == {"A": pytest.approx(70, abs=10), "B": pytest.approx(0.25, abs=0.1)}
    assert 200 <= len(state.path) <= 401
    assert (state.path[0], state.path[-1]) == ((0, {"A": 20, "B": 0.8}), (1000, state.values))


def test_a_resumed_tuning_has_the_same_values_and_finishes_its_half_rounds():
    jobs, state = begin(50)
    before = play(jobs, state, 9, games=31)
    jobs, resumed = begin(50, before)
    assert resumed.values == state.values
    assert resumed.half_rounds
    records = sorted(before + play(jobs, resumed, 9), key=lambda record: record.round)
    assert len({record.id for record in records}) == len(records) == 100
    for one, other in zip(records[::2], records[1::2], strict=True):
        assert one.options == other.options[::-1]


def test_a_game_that_was_given_back_is_the_next_one():
    jobs, _ = begin(5)
    jobs.give_back(Slot(None, 0), job := take(jobs))
    assert jobs.take(FreeSlot(Slot(None, 0), 1, {"e +"})) is None
    assert take(jobs) == job

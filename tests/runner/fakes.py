"""Whole runs with no engines: an executor that makes up legal games."""

import asyncio
import contextlib
import random

from tests.helpers import gather, unchecked_field, write_config
from tourney.errors import EngineUnavailable
from tourney.games.record import MoveInfo
from tourney.games.registry import read_opening
from tourney.games.rules import Ending, Reason, Rules, Side
from tourney.log import journal
from tourney.log.folder import locked
from tourney.log.game_records import LoggedGame
from tourney.log.reader import JournalReader
from tourney.log.reading import read_state
from tourney.log.writer import JournalWriter
from tourney.openings.random_moves import add_random_moves, as_opening
from tourney.openings.seeded_random import SeededRandom
from tourney.play.job import Forfeit, Outcome, ThinkingTime
from tourney.runner.executor import PlayedGame, Slot
from tourney.runner.open_run import OpenRun, RunOptions
from tourney.runner.recorder import Recorder
from tourney.runner.run import play_ranking

LADDER = {"A": 600, "B": 300, "C": 0}


class FakeExecutor:
    """`before(slot, job)` may raise, or return the loser and the reason of a forfeit."""

    def __init__(self, elo, slots=2, before=None, workers=(None,)):
        self.elo, self.before, self.begun, self.closed = dict(elo), before, [], False
        self.current = [Slot(worker, n) for worker in workers for n in range(slots)]
        self.capacity = len(self.current)

    def slots(self):
        return self.current

    def speed(self, worker):
        return None

    def set_engines(self, engines):
        assert all(engine.spec.name in self.elo for engine in engines)

    async def play(self, slot, job):
        self.begun.append((slot, job))
        await asyncio.sleep(0.001)
        forced = self.before and self.before(slot, job)
        if asyncio.iscoroutine(forced):
            forced = await forced
        gap = self.elo[job.first] - self.elo[job.second]
        wins = random.Random(repr(job)).random() < 1 / (1 + 10 ** (-gap / 400))
        loser, reason = forced or (job.second if wins else job.first, Reason.RESIGNATION)
        record = LoggedGame.of(
            job, _lost_by(Side(loser == job.second), job, reason), 0.01, slot.worker
        )
        return PlayedGame(record, journal.encode(record.as_json()))

    async def close(self):
        self.closed = True


def _lost_by(side, job, reason):
    """The opening, and one move more if the winner is to move."""
    moves = job.opening.moves
    if len(moves) % 2 != side:
        line = read_opening(Rules("shogi"), f"startpos moves {' '.join(moves)}")
        add_random_moves(line, 1, SeededRandom(0))
        moves = as_opening(line).moves
    infos = (MoveInfo(0, 1, 1),) * (len(moves) - len(job.opening.moves))
    forfeit = None if reason is Reason.RESIGNATION else Forfeit(side, "", (), ())
    thinking = ThinkingTime(Side.FIRST, (0.001, 0.001))
    return Outcome(moves, infos, Ending.loss(side, reason), forfeit, thinking)


def broken(name, while_=lambda slot: True):
    def before(slot, job):
        if name in (job.first, job.second) and while_(slot):
            raise EngineUnavailable(name, "its network file is gone")

    return before


def config_for(folder, names=LADDER, **keys):
    return write_config(folder, [{"name": name, "command": "builtin"} for name in names], **keys)


def gathered(path, **overrides):
    return gather(path, overrides)


class Changes:
    def __init__(self, changes):
        self.changes = changes

    def last_look(self, run):
        pass


def field_of(path):
    return unchecked_field(gather(path)[0])


def fake_run(
    path,
    executor,
    notices=None,
    follow=None,
    show=None,
    execute=asyncio.run,
    waits=True,
    **overrides,
):
    class FakeRun(OpenRun):
        async def open_executor(self):
            return executor

    config, inputs = gathered(path, **overrides)
    options = RunOptions(
        overrides,
        notify=(notices if notices is not None else []).append,
        show=show,
        follow=bool(follow) and waits,
    )
    with locked(config.log):
        reader = JournalReader(config.log)
        log = read_state(reader)
        with contextlib.closing(JournalWriter(config.log, reader.sound_bytes)) as writer:
            slots = len(executor.slots())
            run = FakeRun(
                config,
                inputs,
                unchecked_field(config),
                options,
                Recorder(log, writer),
                slots,
                None,
                [],
            )
            return play_ranking(run, execute, follow and Changes(follow))

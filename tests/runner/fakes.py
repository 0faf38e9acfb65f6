"""Whole runs with no engines: a pool that makes up legal games."""

import asyncio
import contextlib
import random
from dataclasses import replace

from tests.helpers import Heard, gather, unchecked_field, write_config
from tourney.engines.hardware import Hardware
from tourney.errors import EngineUnavailable
from tourney.games.record import MoveInfo
from tourney.games.registry import read_opening
from tourney.games.rules import Ending, Reason, Rules, Side
from tourney.log import journal
from tourney.log.game_records import LoggedGame
from tourney.openings.random_moves import add_random_moves, as_opening
from tourney.openings.seeded_random import SeededRandom
from tourney.play.job import Forfeit, Outcome, ThinkingTime
from tourney.runner.pool import PlayedGame, Pool, Slot
from tourney.runner.ranking import RankingTournament
from tourney.runner.run import run
from tourney.runner.setup import RunOptions, open_log

LADDER = {"A": 600, "B": 300, "C": 0}


class FakePool(Pool):
    """`before(slot, job)` may raise, or return the loser and the reason of a forfeit."""

    def __init__(self, elo, slots=2, before=None, workers=(None,)):
        super().__init__(Hardware())
        self.elo, self.before, self.begun, self.closed = dict(elo), before, [], False
        self.current = [Slot(worker, n) for worker in workers for n in range(slots)]
        self.capacity = len(self.current)

    def slots(self):
        return self.current

    async def start(self):
        pass

    async def play_now(self, slot, fixture):
        job = fixture.job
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
        return PlayedGame(journal.encode(record.as_json()))

    async def unload(self):
        pass

    async def stop(self):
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


class RunStopped(Exception):
    def __init__(self, result):
        super().__init__(str(result.fault))
        self.standings = result.standings


@contextlib.asynccontextmanager
async def fake_tournament(path, pool, watcher=None, follow=False, keep_going=False, **overrides):
    config, inputs = gathered(path, **overrides)
    options = RunOptions(overrides, follow=follow, keep_going=keep_going)

    async def admit(log):
        return unchecked_field(config)

    async with open_log(config, inputs, admit, options, lambda _: None) as (setup, recorder):
        setup = replace(setup, slots=pool.capacity, warnings=())  # whatever this machine can carry
        yield RankingTournament(setup, recorder, watcher)


def fake_run(
    path, pool, notices=None, follow=None, show=None, execute=asyncio.run, waits=True, **overrides
):
    """Raises RunStopped if a fault ends it."""

    async def main():
        watcher, follows = follow and Changes(follow), bool(follow) and waits
        async with (
            fake_tournament(path, pool, watcher, follows, **overrides) as tournament,
            contextlib.aclosing(pool),
        ):
            return await run(tournament, pool, Heard(notices, show))

    result = execute(main())
    if result.fault:
        raise RunStopped(result)
    return result.standings

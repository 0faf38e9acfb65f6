"""Finds the files that an engine writes only in whole games, such as a cache or what it learns.

Its check shows only that it reads them, so a change in one would pass for a change of the engine.
"""

import contextlib
import random

from tourney.engines.check.limit_check import SHORT_SEARCH_WAIT, shortened
from tourney.engines.check.trial import TrialRunner
from tourney.engines.identity.observer import Observer
from tourney.engines.identity.signature import short_limits
from tourney.engines.limits import Clock
from tourney.engines.process.child import EngineFault
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import EngineStarter
from tourney.errors import StartError
from tourney.games.registry import game_type, new_referee, read_opening
from tourney.games.rules import Ending, Reason, Rules, Side

_SECONDS_A_GAME = 1.5
_SECONDS_A_MOVE = 0.01
_MOST_PLIES = 400


async def written_in_games(spec: EngineSpec, starter: EngineStarter) -> tuple[str, ...]:
    """Their labels. Only a trace tells the engine's writes from those of other programs."""
    try:
        found, _ = await Observer(starter).observe(spec, _play_both_sides)
    except StartError:
        return ()
    return found.contents.written if found.contents.traced else ()


async def _play_both_sides(runner: TrialRunner) -> None:
    for side in Side:
        try:
            await _play(runner, side)
        except EngineFault:
            runner.close()


async def _play(runner: TrialRunner, side: Side) -> None:
    """Against random moves, which lead to positions that no cache holds yet."""
    rules, watch, own = runner.starter.conditions.rules, runner.starter.watch, runner.spec.limits
    limits = shortened(own, _SECONDS_A_MOVE) if own.timed else short_limits(runner.spec)
    opening = game_type(rules).test_opening
    engine = await runner.new_game(start=opening.start)
    referee = new_referee(rules, opening.start)
    moves = list(filter(None, map(referee.play, opening.moves)))
    deadline = watch.now() + _SECONDS_A_GAME
    ending = None
    while not ending and len(moves) < _MOST_PLIES and watch.now() < deadline:
        if referee.turn == side:
            clocks = [Clock(limits, increment_first=engine.increment_first)] * 2
            result = await engine.search(moves, side, clocks, SHORT_SEARCH_WAIT)
            move = referee.play(result.move)
        else:
            move = referee.play(_random_move(rules, referee.position()))
        if not move:
            break
        moves.append(move)
        ending = referee.ending()
    await engine.game_over(ending or Ending.draw(Reason.MAX_PLIES), side)


def _random_move(rules: Rules, position: str) -> str:
    """Nothing in a position that could not be an opening."""
    with contextlib.suppress(ValueError, IndexError):
        line = read_opening(rules, position)
        line.add(random.choice(line.legal_moves()))
        return line.moves[-1]
    return ""

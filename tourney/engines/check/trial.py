"""Trial searches: one engine, any position, and any limit."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass

from tourney.engines.engine import Engine
from tourney.engines.limits import Clock, Limits
from tourney.engines.process.child import EngineFault
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import EngineStarter, failure_message
from tourney.games.registry import game_type, new_referee
from tourney.games.rules import Opening, Reason, Side

_WARM_UP = 10.0  # seconds more for a first search, in which some engines load their network


@dataclass(frozen=True)
class Trial:
    position: Opening
    limits: Limits
    finished: bool
    seconds: float
    allowed: float | None  # seconds, if it was on a clock
    nodes: int | None
    depth: int | None
    crash: str | None
    move: str | None = None  # if it gave a legal one
    score: int | None = None  # with the sign that the engine gave it, as a signature needs
    bad_answer: str | None = None  # given in place of a legal move or a resignation

    @property
    def resigned(self) -> bool:
        return self.finished and not self.move and not self.bad_answer

    @property
    def late(self) -> bool:
        return self.allowed is not None and self.seconds > self.allowed


class TrialRunner:
    """Takes an engine that is ready for a game, and replaces it whenever it fails."""

    def __init__(self, starter: EngineStarter, engine: Engine) -> None:
        self.spec = engine.spec
        self.speed: float | None = None  # nodes a second
        self.trials: list[Trial] = []
        self.starter = starter
        self._opening = game_type(starter.conditions.rules).test_opening
        self._engine: Engine | None = engine
        self._ready_for: str | None = self._opening.start  # None once it has searched
        self._warm = False
        self._answer: str | None = None  # its move in the test position

    @property
    def is_running(self) -> bool:
        return self._engine is not None

    async def engine(self) -> Engine:
        """The running engine, or a new one. Raises StartError as `new_game` does."""
        return self._engine or await self.new_game()

    def last_at(self, limits: Limits) -> Trial:
        """The latest search with these values, in whatever form. There must be one."""
        return next(trial for trial in reversed(self.trials) if str(trial.limits) == str(limits))

    def close(self) -> None:
        if self._engine:
            self.starter.discard(self._engine)
            self._engine = None

    async def become(self, spec: EngineSpec) -> None:
        """Goes on as an engine that differs only in what a running process can be told."""
        self.spec, self.speed, self.trials = spec, None, []
        if self._engine:
            self._engine.spec = spec
        await self.new_game()

    async def new_game(
        self, options: Mapping[str, str] | None = None, start: str | None = None
    ) -> Engine:
        """Raises StartError if the engine cannot be made ready."""
        start = start or self._opening.start
        engine, self._engine = self._engine, None
        if engine and not engine.can_play_again():
            self.starter.discard(engine)
            engine = None
        engine = engine or await self.starter.launch(self.spec)
        await self.starter.ready(engine, start, options)
        self._engine, self._ready_for = engine, start
        return engine

    async def search(
        self,
        limits: Limits,
        wait: float,
        opponent: Limits | None = None,
        other_side: bool = False,
        *,
        position: Opening | None = None,
    ) -> Trial:
        """Waits for `wait` seconds more than a clock allows. Raises StartError as `new_game` does.

        Each search is the first of a new game. `position` is the game's test position by default.
        With `other_side`, the engine searches the position after its own earlier answer to that.
        """
        position = position or self._opening
        engine = self._engine
        if not engine or self._ready_for != position.start:
            engine = await self.new_game(start=position.start)
        self._ready_for = None
        referee = new_referee(self.starter.conditions.rules, position.start)
        line = [*position.moves, *[self._answer or ""] * other_side]
        moves = list(filter(None, map(referee.play, line)))
        side, first = referee.turn, engine.increment_first
        clocks = [Clock(opponent or limits, increment_first=first)] * 2
        clocks[side] = Clock(limits, increment_first=first)
        allowed = clocks[side].allowance() if limits.timed else None

        began, result, crash = self.starter.watch.now(), None, None
        try:
            result = await engine.search(moves, side, clocks, wait + (allowed or 0))
        except EngineFault as fault:
            if fault.reason is Reason.CRASH:
                crash = await failure_message(engine, str(fault))
        seconds = result.seconds if result else self.starter.watch.now() - began
        nodes, depth = engine.progress()
        move, score, bad_answer = None, None, None
        if result:
            self._warm = True
            move = None if result.claim else referee.play(result.move)
            score = result.read_info().score
            if score and engine.spec.scores_for_white and side is Side.SECOND:
                score = -score
            if move and position == self._opening:
                self._answer = self._answer or move
            if not move and result.claim != "resign":
                bad_answer = engine.mask(result.move)[:80] or "nothing"
            if nodes and seconds > 0:
                self.speed = max(self.speed or 0, nodes / seconds)
        elif crash or depth is not None or not await self._warms_up(engine):
            self.close()
        trial = Trial(
            position,
            limits,
            bool(result),
            seconds,
            allowed,
            nodes,
            depth,
            crash,
            move,
            score,
            bad_answer,
        )
        self.trials.append(trial)
        return trial

    async def _warms_up(self, engine: Engine) -> bool:
        """Whether an engine that has not begun to search is ready for another try."""
        first, self._warm = not self._warm, True
        with contextlib.suppress(EngineFault):
            if first:
                await engine.stop(_WARM_UP)
                return True
        return False

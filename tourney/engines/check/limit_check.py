"""Trial searches that show, within seconds, whether an engine keeps its limit."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tourney.engines.engine import Engine
from tourney.engines.limits import Clock, Limits
from tourney.engines.pool import EnginePool, failure_message
from tourney.engines.process.child import EngineFault
from tourney.games.registry import game_type, new_referee
from tourney.games.rules import Reason

_GLANCE = 2.0  # seconds spent watching a search that may rightly be long
_PATIENCE = 4.0  # seconds allowed for a search that should be instant
_WARM_UP = 10.0  # seconds more for a first search, in which some engines load their network
_TELLING_NODES = 20_000  # far more than depth 1 needs


@dataclass(frozen=True)
class _Trial:
    limits: Limits
    finished: bool
    nodes: int | None
    depth: int | None
    crash: str | None
    late: str | None

    @property
    def overrun(self) -> str | None:
        limits = self.limits
        if limits.nodes and (self.nodes or 0) > 4 * limits.nodes + _TELLING_NODES:
            return f"it searched {self.nodes:,} nodes"
        if limits.depth and (self.depth or 0) > limits.depth + 2:
            return f"it searched to depth {self.depth}"
        return self.late

    @property
    def shortfall(self) -> str | None:
        """Only a search with one limit can be said to stop short of it."""
        limits = self.limits
        if not self.finished or limits.timed or (limits.nodes and limits.depth):
            return None
        telling = (asked := limits.nodes or 0) >= _TELLING_NODES // 10
        if telling and self.nodes is not None and self.nodes < asked // 20:
            return f"it stopped at {self.nodes:,} nodes (depth {self.depth})"
        if limits.depth and self.depth is not None and self.depth < limits.depth // 4:
            return f"it stopped at depth {self.depth}"
        return None


def _shortened(limits: Limits) -> Limits:
    """The same kind of clock, but one on which a move takes a few seconds at most."""
    tc = limits.tc and replace(
        limits.tc,
        base=min(limits.tc.base, 1 if limits.byoyomi else 3),
        increment=min(limits.tc.increment, 0.5),
    )
    byoyomi, movetime = (time and min(time, 1) for time in (limits.byoyomi, limits.movetime))
    return replace(limits, tc=tc, byoyomi=byoyomi, movetime=movetime)


def _sharper(limits: Limits) -> Iterator[Limits]:
    """Limits under which a fault shows that `limits` would hide."""
    if limits.nodes and (limits.depth or limits.timed):
        yield replace(limits, nodes=min(limits.nodes, 1000), depth=limits.depth and 60)
    elif limits.nodes and limits.nodes < _TELLING_NODES // 10:
        yield replace(limits, nodes=_TELLING_NODES)
    if limits.depth and (limits.nodes or limits.timed):
        yield replace(limits, nodes=limits.nodes and 10**9, depth=min(limits.depth, 2))


class LimitCheck:
    def __init__(self, pool: EnginePool, engine: Engine) -> None:
        self.speed: float | None = None
        self.bad_answer: str | None = None
        self._pool, self._spec = pool, engine.spec
        self._engine: Engine | None = engine
        self._warm = False

    def close(self) -> None:
        if self._engine:
            self._pool.discard(self._engine)
            self._engine = None

    async def limit_objection(self) -> str | None:
        """Raises StartError if the engine has to be restarted and cannot be."""
        limits = _shortened(self._spec.limits)
        trial = await self._trial(limits, _GLANCE)
        if trial.crash or trial.late:  # once may be bad luck; twice, and every game would be lost
            trial = await self._trial(limits, _GLANCE)
        if trial.crash:
            return f"fails in a search at {self._spec.limits}: {trial.crash}"
        if objection := self._objection(trial, trial.overrun or trial.shortfall):
            return objection
        if not trial.finished:
            tiny = replace(limits, nodes=limits.nodes and 10, depth=limits.depth and 1)
            trial = await self._trial(tiny, _PATIENCE)
            if not trial.finished:
                return self._objection(trial, trial.crash or "it searches on")
        for sharper in _sharper(limits):
            trial = replace(await self._trial(sharper, _GLANCE / 2), late=None)
            if objection := self._objection(trial, trial.overrun or trial.shortfall):
                return objection
        return None

    def _objection(self, trial: _Trial, fault: str | None) -> str | None:
        given = "" if trial.limits == self._spec.limits else f"tried at {trial.limits}, "
        return fault and f"does not keep the limit {self._spec.limits}: {given}{fault}"

    async def _trial(self, limits: Limits, wait: float) -> _Trial:
        pool, rules = self._pool, self._pool.conditions.rules
        opening = game_type(rules).test_opening
        engine = self._engine = self._engine or await pool.acquire(self._spec, opening.start)
        referee = new_referee(rules, opening.start)
        moves = list(filter(None, map(referee.play, opening.moves)))
        clock = Clock(limits, increment_first=engine.increment_first)
        allowed = clock.allowance()
        began, reply, crash = pool.watch.now(), None, None
        try:
            timeout = wait + limits.timed * allowed
            reply = await engine.search(moves, referee.turn, (clock, clock), timeout)
        except EngineFault as error:
            if error.reason is Reason.CRASH:
                crash = await failure_message(engine, str(error))
        spent = reply.seconds if reply else pool.watch.now() - began
        late = None
        if limits.timed and spent > allowed:
            late = f"it took {'' if reply else 'over '}{spent:.2f} s where it had {allowed:.2f} s; "
            late += "a larger time_margin in its limits would allow more"
        nodes, depth = engine.progress()
        if reply:
            if not referee.play(reply.move) and reply.claim != "resign":
                self.bad_answer = engine.mask(reply.move)[:80] or "nothing"
            if nodes and spent > 0:
                self.speed = max(self.speed or 0, nodes / spent)
        elif crash or depth is not None or not await self._warms_up(engine):
            self.close()
        return _Trial(limits, bool(reply), nodes, depth, crash, late)

    async def _warms_up(self, engine: Engine) -> bool:
        """Whether an engine that has not begun to search is ready for another try."""
        first, self._warm = not self._warm, True
        with contextlib.suppress(EngineFault):
            if first:
                await engine.stop(_WARM_UP)
                return True
        return False

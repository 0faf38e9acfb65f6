"""Tries an engine before it is trusted with games: its options, and whether it keeps its limit."""

import contextlib
import difflib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import psutil

from tourney.engines import system
from tourney.engines.dialect import highest
from tourney.engines.engine import Engine
from tourney.engines.limits import Clock, Limits
from tourney.engines.locate import StartError
from tourney.engines.process import EngineFault
from tourney.engines.spec import EngineSpec
from tourney.engines.stable import Stable, last_words
from tourney.games.referee import new_referee
from tourney.games.rules import Reason

# Quiet, with many moves, and in no opening book.
POSITIONS = {
    "chess": "r1bq1rk1/1pp1bpp1/p1np1n1p/4p3/P1B1P3/2NP1N1P/1PPB1PP1/R2Q1RK1 w - - 0 1",
    "shogi": "ln1gk2nl/1r1s1sgb1/p1pppp1pp/1p4p2/9/P1P1P2PP/1P1P1PP2/LBG2S1R1/1NS1KG1NL b - 1",
}
THREAD_OPTIONS = ("Threads", "Thread", "USI_Threads", "ThreadNum")
_HASH_OPTIONS = ("Hash", "USI_Hash")
BOOK_OPTIONS = ("OwnBook", "USI_OwnBook")
_GLANCE = 2.0  # seconds spent watching a search that may rightly be long
_PATIENCE = 4.0  # seconds allowed for a search that should be instant
_TELLING_NODES = 20_000  # far more than depth 1 needs


@dataclass(frozen=True)
class Findings:
    title: str
    threads: int
    memory: int  # bytes
    own_book: str | None  # the option that has its book on
    speed: float | None  # nodes a second
    objections: tuple[str, ...]


@dataclass(frozen=True)
class _Trial:
    finished: bool
    nodes: int | None
    depth: int | None
    fault: str | None = None


async def probe(stable: Stable, spec: EngineSpec) -> Findings:
    """Raises StartError if the engine does not start at all."""
    engine = await stable.launch(spec)
    objections = list(_option_objections(engine, stable.conditions.rules.chess960))
    try:
        await stable.ready(engine, POSITIONS[stable.conditions.rules.game])
    except StartError as error:
        raise StartError("; ".join([*objections, str(error)])) from error
    examiner = _Examiner(stable, engine)
    try:
        memory = max(_memory(engine), _number(engine, _HASH_OPTIONS) << 20)
        book = next((name for name in BOOK_OPTIONS if engine.value(name) == "true"), None)
        if "no_book" in (engine.value("BookFile") or ""):
            book = None
        elif _number(engine, ("BookDepth",)) and engine.dialect.name == "usi":
            book = book or "BookDepth"
        if fault := await examiner.limit_objection():
            objections.append(f"does not keep the limit {spec.limits}: {fault}")
        threads = _number(engine, THREAD_OPTIONS) or 1
        return Findings(engine.title, threads, memory, book, examiner.speed, tuple(objections))
    finally:
        examiner.close()


def _number(engine: Engine, names: tuple[str, ...]) -> int:
    values = (engine.value(name) or "" for name in names)
    return next((int(value) for value in values if value.isdecimal() and len(value) < 12), 0)


def _memory(engine: Engine) -> int:
    total = 0
    for process in system.family(engine.process.pid):
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def _option_objections(engine: Engine, chess960: bool) -> Iterator[str]:
    always = {name.lower() for name in engine.dialect.unadvertised}
    for name, value in engine.spec.options.items():
        if option := engine.options.get(name.lower()):
            if wanted := option.objection(value):
                yield f"option {option.name!r} takes {wanted}, not {value!r}"
        elif name.lower() not in always:
            near = difflib.get_close_matches(name.lower(), engine.options, 1)
            hint = f"; did you mean {engine.options[near[0]].name!r}?" if near else ""
            yield f"has no option {name!r}{hint}"
    if chess960 and "uci_chess960" not in engine.options:
        yield "cannot play chess960: it has no UCI_Chess960 option"
    ponder = engine.dialect.ponder_option.lower()
    if engine.spec.ponder and ponder not in {*always, *engine.options}:
        yield "cannot ponder: it has no Ponder option"


def _shortened(limits: Limits) -> Limits:
    """The same kind of clock, but one on which a move takes a few seconds at most."""
    tc = limits.tc and replace(
        limits.tc,
        base=min(limits.tc.base, 1 if limits.byoyomi else 3),
        increment=min(limits.tc.increment, 0.5),
    )
    byoyomi, movetime = (time and min(time, 1) for time in (limits.byoyomi, limits.movetime))
    return replace(limits, tc=tc, byoyomi=byoyomi, movetime=movetime)


class _Examiner:
    def __init__(self, stable: Stable, engine: Engine) -> None:
        self.speed: float | None = None
        self._stable, self._spec = stable, engine.spec
        self._engine: Engine | None = engine

    def close(self) -> None:
        if self._engine:
            self._stable.dismiss(self._engine)
            self._engine = None

    async def limit_objection(self) -> str | None:
        limits = _shortened(self._spec.limits)
        trial = await self._trial(limits, _GLANCE)
        if trial.fault:  # once may be bad luck; twice means that every game would be lost
            trial = await self._trial(limits, _GLANCE)
        if trial.fault:
            return trial.fault
        if limits.nodes and (trial.nodes or 0) > 4 * limits.nodes + _TELLING_NODES:
            return f"it searched {trial.nodes:,} nodes"
        if limits.depth and (trial.depth or 0) > limits.depth + 2:
            return f"it searched to depth {trial.depth}"
        if not trial.finished:
            tiny = replace(limits, nodes=limits.nodes and 10, depth=limits.depth and 1)
            trial = await self._trial(tiny, _PATIENCE)
            return trial.fault or (None if trial.finished else f"even at {tiny} it searches on")
        if limits.nodes and not limits.depth and not limits.timed:
            return await self._ignores_more_nodes(limits, trial)
        return None

    async def _ignores_more_nodes(self, limits: Limits, trial: _Trial) -> str | None:
        asked = limits.nodes or 0
        if asked < _TELLING_NODES // 10:
            asked = _TELLING_NODES
            trial = await self._trial(replace(limits, nodes=asked), _GLANCE / 4)
        if trial.finished and trial.nodes is not None and trial.nodes < asked / 20:
            return f"asked for {asked:,} nodes, it stopped at {trial.nodes:,} (depth {trial.depth})"
        return None

    async def _trial(self, limits: Limits, wait: float) -> _Trial:
        stable, rules = self._stable, self._stable.conditions.rules
        start = POSITIONS[rules.game]
        engine = self._engine = self._engine or await stable.acquire(self._spec, start)
        referee = new_referee(rules, start)
        clock = Clock(limits, increment_first=engine.dialect.increment_first)
        if limits.timed:
            wait = clock.allowance()
        began = stable.watch.now()
        position = f"position {engine.dialect.position} {start}"
        go = engine.dialect.go(referee.turn, clock, clock)
        finished, fault = False, None
        try:
            reply = await engine.search(position, go, began + wait + limits.timed * _GLANCE)
        except EngineFault as error:
            if error.reason is Reason.CRASH or limits.timed:
                fault = await last_words(engine, str(error))
        else:
            finished, spent = True, engine.process.answered_at - began
            if limits.timed and spent > wait:
                fault = (
                    f"it took {spent:.2f} s where it had {wait:.2f} s; "
                    "a larger time_margin in its limits would allow that"
                )
            elif len(reply) < 2 or not (referee.play(reply[1]) or reply[1] == "resign"):
                fault = f"it answered {' '.join(reply)[:80]!r}, which is no legal move"
        output = engine.process.output
        nodes = highest(output, "nodes")
        if fault or not finished:
            self.close()
        elif nodes and spent > 0:
            self.speed = nodes / spent
        return _Trial(finished, nodes, highest(output, "depth"), fault)

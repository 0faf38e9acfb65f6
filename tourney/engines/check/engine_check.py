"""Tries an engine before it is trusted with games: its options, and whether it keeps its limit."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

import psutil

from tourney import system
from tourney.engines.check.limit_check import LimitCheck
from tourney.engines.engine import Engine
from tourney.engines.pool import EnginePool
from tourney.engines.spec import EngineSpec
from tourney.errors import StartError
from tourney.games.registry import game_type
from tourney.text.suggestions import did_you_mean

THREAD_OPTIONS = ("Threads", "Thread", "USI_Threads", "ThreadNum")
_HASH_OPTIONS = ("Hash", "USI_Hash")
BOOK_OPTIONS = ("OwnBook", "USI_OwnBook")


@dataclass(frozen=True)
class CheckResult:
    title: str
    threads: int
    memory: int  # bytes
    own_book: str | None  # the option that has its book on
    speed: float | None  # nodes a second
    bad_answer: str | None  # given in place of a legal move
    objections: tuple[str, ...]


async def check_engine(pool: EnginePool, spec: EngineSpec) -> CheckResult:
    """Raises StartError if the engine does not start at all."""
    engine = await pool.launch(spec)
    objections = list(_option_objections(engine))
    try:
        await pool.ready(engine, game_type(pool.conditions.rules).test_opening.start)
    except StartError as error:
        raise StartError("; ".join([*objections, str(error)])) from error
    limit_check = LimitCheck(pool, engine)
    try:
        memory = max(_memory(engine), _number(engine, _HASH_OPTIONS) << 20)
        book = next((name for name in BOOK_OPTIONS if engine.options.value(name) == "true"), None)
        if "no_book" in (engine.options.value("BookFile") or ""):
            book = None
        elif _number(engine, ("BookDepth",)) and pool.conditions.rules.game == "shogi":
            book = book or "BookDepth"
        if fault := await limit_check.limit_objection():
            objections.append(fault)
        threads = _number(engine, THREAD_OPTIONS) or 1
        seen = limit_check.speed, limit_check.bad_answer
        return CheckResult(engine.title, threads, memory, book, *seen, tuple(objections))
    finally:
        limit_check.close()


async def outage(pool: EnginePool, spec: EngineSpec) -> str | None:
    """Checks an engine again during a run, in a new process. Says why it fails, if it does.

    An engine that was admitted by force only has to start.
    """
    try:
        engine = await pool.launch(spec)
        await pool.ready(engine, game_type(pool.conditions.rules).test_opening.start)
        with contextlib.closing(LimitCheck(pool, engine)) as limit_check:
            objection = None if spec.force else await limit_check.limit_objection()
    except StartError as error:
        return f"it does not start: {error}"
    return objection and f"it {objection}"


def _number(engine: Engine, names: tuple[str, ...]) -> int:
    values = (engine.options.value(name) or "" for name in names)
    return next((int(value) for value in values if value.isdecimal() and len(value) < 12), 0)


def _memory(engine: Engine) -> int:
    total = 0
    for process in system.family(engine.process.pid):
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def _option_objections(engine: Engine) -> Iterator[str]:
    for name, value in engine.spec.options.items():
        if option := engine.options.get(name):
            if wanted := option.objection(value):
                yield f"option {option.name!r} takes {wanted}, not {value!r}"
        elif not engine.takes_unadvertised(name):
            hint = did_you_mean(name, (option.name for option in engine.options))
            yield f"has no option {name!r}{hint}"
    yield from engine.missing_features()

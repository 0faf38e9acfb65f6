"""Finds out what a program is: which protocols it speaks, and how to make it play fair."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tourney.engines import locate
from tourney.engines.check.engine_check import BOOK_OPTIONS, THREAD_OPTIONS
from tourney.engines.conditions import Conditions
from tourney.engines.engine import Engine
from tourney.engines.pool import EnginePool
from tourney.engines.process.stopwatch import COARSE_TICK
from tourney.engines.spec import EngineSpec
from tourney.errors import StartError
from tourney.games.registry import GAME_NAMES
from tourney.games.rules import GameName, Rules

# Looked for on PATH, with the arguments that make each speak UCI or USI.
WELL_KNOWN: Mapping[str, tuple[str, ...]] = {
    **dict.fromkeys(("stockfish", "fairy-stockfish", "ethereal-chess", "glaurung", "toga2"), ()),
    **dict.fromkeys(("fruit", "lc0", "gpsusi", "YaneuraOu", "apery"), ()),
    "gnuchess": ("--uci",),
}
_STARTUP = 15
_SECOND_PROTOCOL = 1.0  # seconds more, once it has answered in one


@dataclass(frozen=True)
class EngineInfo:
    """A program as it shows itself in one protocol."""

    title: str
    fair_options: Mapping[str, int | bool]  # one thread, and no book of its own


def installed() -> list[str]:
    found = []
    for name in WELL_KNOWN:
        try:
            locate.find(name, ".")
        except StartError:
            continue
        found.append(name)
    return found


def programs_in(folder: Path) -> list[Path]:
    files = (path for path in sorted(folder.iterdir()) if path.is_file())
    libraries = (".dll", ".so", ".dylib")
    return [path for path in files if os.access(path, os.X_OK) and path.suffix not in libraries]


async def detect_protocols(spec: EngineSpec) -> dict[GameName, EngineInfo]:
    """Empty if it speaks neither protocol. Raises StartError if there is no such program."""
    locate.argv(spec)
    tasks = {game: asyncio.create_task(_engine_info(spec, game)) for game in GAME_NAMES}
    try:
        done, waiting = await asyncio.wait(tasks.values(), return_when=asyncio.FIRST_COMPLETED)
        if waiting:
            answered = any(task.result() for task in done)
            await asyncio.wait(waiting, timeout=_SECOND_PROTOCOL if answered else None)
        return {game: p for game, task in tasks.items() if task.done() and (p := task.result())}
    finally:
        for task in tasks.values():
            task.cancel()
        await asyncio.wait(tasks.values())


async def _engine_info(spec: EngineSpec, game: GameName) -> EngineInfo | None:
    pool = EnginePool(Conditions(Rules(game), startup_timeout=_STARTUP), tick=COARSE_TICK)
    try:
        engine = await pool.launch(spec)
        pool.discard(engine)
        return EngineInfo(engine.title, _fair_options(engine, game))
    except StartError:
        return None
    finally:
        await pool.close()


def _fair_options(engine: Engine, game: GameName) -> dict[str, int | bool]:
    options: dict[str, int | bool] = {}
    options |= {name: 1 for name in THREAD_OPTIONS if engine.options.value(name) not in (None, "1")}
    options |= {name: False for name in BOOK_OPTIONS if engine.options.value(name) == "true"}
    if game == "shogi" and engine.options.value("BookDepth") not in (None, "0"):
        options["BookDepth"] = 0
    return options

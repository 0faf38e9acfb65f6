"""Finds out what a program is: which protocols it speaks, and how to make it play fair."""

import asyncio
import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.engines import locate
from tourney.engines.check.engine_check import BOOK_OPTIONS, THREAD_OPTIONS
from tourney.engines.conditions import Conditions
from tourney.engines.engine import Engine
from tourney.engines.loaded import EngineProcesses
from tourney.engines.process.child import EngineFault
from tourney.engines.process.stopwatch import FINE_TICK
from tourney.engines.spec import EngineSpec
from tourney.engines.starter import EngineStarter
from tourney.errors import StartError
from tourney.games.rules import GameName, Rules
from tourney.system import is_program

# Looked for on PATH, with the arguments that make each speak UCI, USI or XBoard.
WELL_KNOWN: Mapping[str, tuple[str, ...]] = {
    **dict.fromkeys(("stockfish", "fairy-stockfish", "ethereal-chess", "glaurung", "toga2"), ()),
    **dict.fromkeys(("fruit", "lc0", "gpsusi", "YaneuraOu", "apery"), ()),
    **dict.fromkeys(("fairymax", "hoichess", "sjeng"), ()),
    "gnuchess": ("--uci",),
    "phalanx": ("-b-", "-l-"),  # no book, and no learning
}
# For each game, the preferred one first.
_PROTOCOLS: tuple[tuple[GameName, str], ...] = (
    ("chess", "uci"),
    ("chess", "xboard"),
    ("shogi", "usi"),
)
_STARTUP = 15
_SECOND_PROTOCOL = 1.0  # seconds more, once it has answered in one


@dataclass(frozen=True)
class EngineInfo:
    """A program as it shows itself in one protocol."""

    title: str
    fair_options: Mapping[str, int | bool]  # one thread, and no book of its own
    protocol: str  # a config has to name it only if it is "xboard"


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
    return [path for path in sorted(folder.iterdir()) if path.is_file() and is_program(path)]


async def detect_protocols(
    spec: EngineSpec, max_loaded: int | None = None
) -> dict[GameName, EngineInfo]:
    """The games that a program plays. Raises StartError, saying why, if it plays none."""
    locate.argv(spec)
    async with contextlib.aclosing(EngineProcesses(FINE_TICK, max_loaded)) as processes:
        return await _detect(spec, processes)


async def _detect(spec: EngineSpec, processes: EngineProcesses) -> dict[GameName, EngineInfo]:
    tasks = {
        (game, protocol): asyncio.create_task(_engine_info(spec, game, protocol, processes))
        for game, protocol in _PROTOCOLS
    }
    try:
        waiting = set(tasks.values())
        while waiting:
            done, waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
            if waiting and any(isinstance(task.result(), EngineInfo) for task in done):
                await asyncio.wait(waiting, timeout=_SECOND_PROTOCOL)
                break
        answers = [(game, task.result()) for (game, _), task in tasks.items() if task.done()]
    finally:
        for task in tasks.values():
            task.cancel()
        await asyncio.wait(tasks.values())
    found = {game: info for game, info in reversed(answers) if isinstance(info, EngineInfo)}
    if found:
        return found
    raise StartError(f"it answers none of `uci`, `usi` and `xboard`: {answers[0][1]}")


async def _engine_info(
    spec: EngineSpec, game: GameName, protocol: str, processes: EngineProcesses
) -> EngineInfo | str:
    """Or why it does not speak this protocol."""
    starter = EngineStarter(Conditions(Rules(game), startup_timeout=_STARTUP), processes)
    try:
        engine = await starter.launch(replace(spec, protocol=protocol))
        try:
            if not await engine.wait_for_answer():
                return "no answer"
        finally:
            starter.discard(engine)
        return EngineInfo(engine.title, _fair_options(engine, game), protocol)
    except (StartError, EngineFault) as error:
        return str(error)


def _fair_options(engine: Engine, game: GameName) -> dict[str, int | bool]:
    options: dict[str, int | bool] = {}
    options |= {name: 1 for name in THREAD_OPTIONS if engine.options.value(name) not in (None, "1")}
    options |= {name: False for name in BOOK_OPTIONS if engine.options.value(name) == "true"}
    if game == "shogi" and engine.options.value("BookDepth") not in (None, "0"):
        options["BookDepth"] = 0
    return options

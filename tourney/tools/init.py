"""Writes a first config, from the engines that a user names or has installed."""

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import tomli_w

from tourney.config.schema import Table
from tourney.engines.check.detection import (
    WELL_KNOWN,
    EngineInfo,
    detect_protocols,
    installed,
    programs_in,
)
from tourney.engines.limits import Limits
from tourney.engines.locate import BUILTIN
from tourney.engines.spec import EngineSpec
from tourney.errors import InputError, StartError
from tourney.games.rules import GameName

_HEAD = """\
# `tourney run` plays these engines until their order is certified, and continues if run again.
game = "{game}"

[ranking]
# margin = 10        # Elo: engines closer than this may stand either way round
# max_time = "8h"    # stop here, and say what has been proved so far

[limits]
{limits}

# [openings]
# file = "{book}"    # without a book, openings are random
"""
_LIMITS = {
    "chess": 'tc = "10+0.1"        # in seconds; or movetime, nodes or depth',
    "shogi": "byoyomi = 1.0        # seconds a move; or tc, nodes or depth\n"
    "time_margin = 1.0    # how late a move may be",
}
_BOOKS = {"chess": "book.epd", "shogi": "book.sfen"}


def refuse_overwrite(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} already exists; name another file with -o")


def write(
    path: Path, game: GameName, engines: Sequence[Table], notify: Callable[[str], None]
) -> None:
    engines = [dict(engine) for engine in engines]
    if len(engines) < 2:
        notify("a tournament needs two engines, so the built-in one makes up the number")
    for skill in (100, 50)[: max(0, 2 - len(engines))]:
        engines.append(
            {"name": f"Built-in {skill}", "command": BUILTIN, "options": {"Skill": skill}}
        )
    taken: set[str] = set()
    for engine in engines:
        name, copies = engine["name"], 1
        while engine["name"] in taken:
            copies += 1
            engine["name"] = f"{name} ({copies})"
        taken.add(engine["name"])
    text = _HEAD.format(game=game, limits=_LIMITS[game], book=_BOOKS[game])
    text += "".join(map(_section, engines))
    try:
        with path.open("x", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _section(engine: Table) -> str:
    def pair(key: str, value: object) -> str:
        if isinstance(value, dict):
            return f"{key} = {{ {', '.join(pair(*item) for item in value.items())} }}"
        if isinstance(value, list):
            return f"{key} = [{', '.join(pair('_', item).removeprefix('_ = ') for item in value)}]"
        return tomli_w.dumps({key: value}).strip()

    return "\n[[engine]]\n" + "".join(f"{pair(*item)}\n" for item in engine.items())


async def discover(
    given: Sequence[str], game: GameName | None, folder: Path, notify: Callable[[str], None]
) -> tuple[GameName, list[Table]]:
    """The engines as `[[engine]]` tables for a config in `folder`, and the game that most play."""
    commands: dict[str, bool] = {}  # whether the user named that very program
    for name in given:
        if os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            commands |= dict.fromkeys(map(str, programs_in(Path(name))), False)
        else:
            commands[name] = True
    if not given:
        commands = dict.fromkeys(installed(), False)
    room = asyncio.Semaphore(4)

    async def examine(command: str) -> dict[GameName, EngineInfo] | str:
        async with room:
            try:
                spec = EngineSpec(command, command, Limits(), args=_args(command))
                return await detect_protocols(spec)
            except StartError as error:
                return str(error)

    answers = dict(zip(commands, await asyncio.gather(*map(examine, commands)), strict=True))
    failures = {command: why for command, why in answers.items() if isinstance(why, str)}
    if named := [f"{command}: {why}" for command, why in failures.items() if commands[command]]:
        raise InputError(*named)
    found = {command: it for command, it in answers.items() if not isinstance(it, str)}
    if given and not found:
        raise InputError(f"found no engine in {', '.join(given)}")
    votes = Counter(spoken for infos in found.values() for spoken in infos)
    game = game or ("shogi" if votes["shogi"] > votes["chess"] else "chess")
    tables = []
    for command in commands:
        if info := found.get(command, {}).get(game):
            tables.append(_table(command, info, folder, game))
        else:
            notify(f"left out {command}: {failures.get(command, f'it does not play {game}')}")
    return game, tables


def _args(command: str) -> tuple[str, ...]:
    return WELL_KNOWN.get(Path(command).stem, ())


def _table(command: str, info: EngineInfo, folder: Path, game: GameName) -> Table:
    table: Table = {"name": info.title[:60].strip() or Path(command).stem, "command": command}
    if Path(command).is_file():
        path, home = Path(command).absolute(), folder.absolute()
        path = path.relative_to(home) if path.is_relative_to(home) else path
        table["command"] = path.as_posix()
        if game == "shogi" and path.parent != Path():
            table["cwd"] = path.parent.as_posix()  # where shogi engines look for their eval folder
    if args := _args(command):
        table["args"] = list(args)
    if info.protocol == "xboard":
        table["protocol"] = info.protocol
    if info.fair_options:
        table["options"] = dict(info.fair_options)
    return table

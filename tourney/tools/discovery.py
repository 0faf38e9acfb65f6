"""Finds the engines among programs and folders, and describes each as an `[[engine]]` table."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tourney.config.schema import Table
from tourney.engines.check.detection import (
    WELL_KNOWN,
    EngineInfo,
    detect_protocols,
    installed,
    programs_in,
)
from tourney.engines.limits import Limits
from tourney.engines.spec import EngineSpec
from tourney.errors import InputError, StartError
from tourney.games.rules import GameName
from tourney.runner.task_pool import map_concurrently

_AT_ONCE = 4
_LONGEST_TITLE = 60


@dataclass(frozen=True)
class Program:
    command: str
    own_folder: bool = False  # it was found in a folder of its own, and is run from there

    @property
    def path(self) -> Path | None:
        """None for a program that is looked for on PATH."""
        return Path(self.command).absolute() if os.path.isfile(self.command) else None  # noqa: PTH113

    @property
    def args(self) -> tuple[str, ...]:
        return WELL_KNOWN.get(Path(self.command).stem, ())


Answer = dict[GameName, EngineInfo] | str  # what a program plays, or why it plays nothing


async def discover(
    given: Sequence[str], game: GameName | None, folder: Path, notify: Callable[[str], None]
) -> tuple[GameName, list[Table]]:
    """The game that most of the engines play, and those engines, for a config in `folder`."""
    programs = list(dict.fromkeys(_programs(given) if given else map(Program, installed())))
    answers = await examine(programs)
    game = game or commonest_game(answers)
    found: dict[Program, EngineInfo] = {}
    left_out = []
    for program, answer in zip(programs, answers, strict=True):
        if isinstance(answer, str) or game not in answer:
            left_out.append(f"{program.command}: {why_not(answer, game)}")
        else:
            found[program] = answer[game]
    if given and not found:
        raise InputError(*left_out or [f"found no program in {', '.join(given)}"])
    for reason in left_out:
        notify(f"left out {reason}")
    titles = [info.title[:_LONGEST_TITLE].strip() for info in found.values()]
    names = distinct_names([program.command for program in found], titles)
    return game, [
        {"name": name, **engine_table(program, info, folder, game)}
        for name, (program, info) in zip(names, found.items(), strict=True)
    ]


async def examine(programs: Sequence[Program]) -> list[Answer]:
    return await map_concurrently(_ask, programs, _AT_ONCE)


async def _ask(program: Program) -> Answer:
    cwd = str(program.path.parent) if program.path else "."
    spec = EngineSpec(program.command, program.command, Limits(), args=program.args, cwd=cwd)
    try:
        return await detect_protocols(spec)
    except StartError as error:
        return str(error)


def commonest_game(answers: Sequence[Answer]) -> GameName:
    votes = Counter(game for answer in answers if not isinstance(answer, str) for game in answer)
    return "shogi" if votes["shogi"] > votes["chess"] else "chess"


def why_not(answer: Answer, game: GameName) -> str:
    return answer if isinstance(answer, str) else f"it does not play {game}"


def distinct_names(commands: Sequence[str], titles: Sequence[str]) -> list[str]:
    """Each engine's title, or else the first of its file, its folder and both that no other has."""
    paths = [Path(os.path.abspath(command)) for command in commands]  # noqa: PTH100 (resolves "..")
    files = [path.stem if path.suffix.lower() == ".exe" else path.name for path in paths]
    both = [f"{path.parent.name}/{file}" for path, file in zip(paths, files, strict=True)]
    names = list(titles)
    for fallback in (files, [path.parent.name for path in paths], both):
        uses = Counter(names)
        names = [
            name if name and uses[name] == 1 else other
            for name, other in zip(names, fallback, strict=True)
        ]
    return names


def engine_table(program: Program, info: EngineInfo, folder: Path, game: GameName) -> Table:
    table: Table = {"command": program.command}
    if path := program.path:
        home = folder.absolute()
        path = path.relative_to(home) if path.is_relative_to(home) else path
        beside = path.parent == Path()
        # Without a slash, a program of that name on PATH would play once this file is gone.
        table["command"] = f"./{path}" if beside else path.as_posix()
        # Shogi engines look for their evaluation files in their working folder.
        if not beside and (program.own_folder or game == "shogi"):
            table["cwd"] = path.parent.as_posix()
    if program.args:
        table["args"] = list(program.args)
    if info.protocol == "xboard":
        table["protocol"] = info.protocol
    if info.fair_options:
        table["options"] = dict(info.fair_options)
    return table


def _programs(given: Sequence[str]) -> Iterator[Program]:
    for name in given:
        if not os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            yield Program(name)
            continue
        yield from (Program(str(path)) for path in programs_in(Path(name)))
        for inner in sorted(Path(name).iterdir()):
            if inner.is_dir() and not inner.name.startswith(".") and os.access(inner, os.R_OK):
                yield from (Program(str(path), own_folder=True) for path in programs_in(inner))

"""Finds the engines among programs and folders, and describes each as an `[[engine]]` table."""

import asyncio
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tourney.config.schema import TomlTable
from tourney.engines import locate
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
from tourney.text.commands import command_line
from tourney.tools import unnamed_programs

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


@dataclass(frozen=True)
class _Unnamed:
    """A program that was found in a folder, or by a well-known name."""

    program: Program
    project: Path  # the folder that was searched, which starting it must not change

    @property
    def file(self) -> Path:
        return locate.find(self.program.command, ".")

    @property
    def folder(self) -> Path:
        """Where it is to run."""
        return self.program.path.parent if self.program.path else self.project


Answer = dict[GameName, EngineInfo] | str  # what a program plays, or why it plays nothing


async def discover(
    given: Sequence[str], game: GameName | None, folder: Path, notify: Callable[[str], None]
) -> tuple[GameName, list[TomlTable]]:
    """The game that most of the engines play, and those engines, for a config in `folder`."""
    candidates, passed_over = _candidates(given)
    turns = asyncio.Semaphore(_AT_ONCE)
    answers = dict(await asyncio.gather(*(_ask_candidate(each, turns) for each in candidates)))
    game = game or commonest_game(list(answers.values()))
    found: dict[Program, EngineInfo] = {}
    left_out = []
    for program, answer in answers.items():
        if isinstance(answer, str) or game not in answer:
            left_out.append(f"{program.command}: {why_not(answer, game)}")
        else:
            found[program] = answer[game]
    not_started = [f"did not start {command}: {why}" for command, why in passed_over.items()]
    if passed_over:
        named = given or [program.command for program in found]
        example = command_line("init", *named, "ITS-PATH")
        not_started.append(f"if one of those is an engine, name it too: {example}")
    if given and not found:
        raise InputError(*left_out + not_started or [f"found no program in {', '.join(given)}"])
    for reason in left_out:
        notify(f"left out {reason}")
    for line in not_started:
        notify(line)
    titles = [info.title[:_LONGEST_TITLE].strip() for info in found.values()]
    names = distinct_names([program.command for program in found], titles)
    return game, [
        {"name": name, **engine_section(program, info, folder, game)}
        for name, (program, info) in zip(names, found.items(), strict=True)
    ]


async def ask(program: Program, max_loaded: int | None = None) -> Answer:
    cwd = str(program.path.parent) if program.path else "."
    spec = EngineSpec(program.command, program.command, Limits(), args=program.args, cwd=cwd)
    return await _detect(spec, max_loaded)


async def _detect(spec: EngineSpec, max_loaded: int | None = None) -> Answer:
    try:
        return await detect_protocols(spec, max_loaded)
    except StartError as error:
        return str(error)


async def _ask_candidate(
    candidate: Program | _Unnamed, turns: asyncio.Semaphore
) -> tuple[Program, Answer]:
    """Most engines answer with no other file, which saves copying their folder."""
    async with turns:
        if isinstance(candidate, Program):
            return candidate, await ask(candidate)
        answer = await _ask_in_a_copy(candidate, with_files=False)
        if not isinstance(answer, str):
            return candidate.program, answer
        answer = await _ask_in_a_copy(candidate, with_files=True)
        return replace(candidate.program, own_folder=True), answer


async def _ask_in_a_copy(unnamed: _Unnamed, *, with_files: bool) -> Answer:
    program, project = unnamed.program, unnamed.project
    with tempfile.TemporaryDirectory(prefix="tourney-", ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch, "copy")
        cwd = copy / unnamed.folder.relative_to(project)
        try:
            cwd.mkdir(parents=True)
            file = unnamed_programs.copy_program(unnamed.file, project, copy)
            if with_files:
                await asyncio.to_thread(unnamed_programs.copy_files, unnamed.folder, project, copy)
        except OSError as error:
            return f"it cannot be copied ({error.strerror}); name it to try it in place"
        spec = EngineSpec(program.command, str(file), Limits(), args=program.args, cwd=str(cwd))
        answer = await _detect(replace(spec, env={"PWD": str(cwd)}))
    if isinstance(answer, str):
        return f"{answer}\n    (a temporary copy was tried; name the program to try it in place)"
    return answer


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


def engine_section(program: Program, info: EngineInfo, folder: Path, game: GameName) -> TomlTable:
    table: TomlTable = {"command": program.command}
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
    return table | detected_keys(info)


def detected_keys(info: EngineInfo) -> TomlTable:
    table: TomlTable = {}
    if info.protocol == "xboard":
        table["protocol"] = info.protocol
    if info.fair_options:
        table["options"] = dict(info.fair_options)
    return table


def _candidates(given: Sequence[str]) -> tuple[list[Program | _Unnamed], dict[str, str]]:
    """The programs to start, each once, and by command, why each of the others is not started."""
    by_place: dict[Path | str, Program | _Unnamed] = {}
    for candidate in _programs(given):
        if isinstance(candidate, _Unnamed):
            by_place.setdefault(candidate.program.path or candidate.program.command, candidate)
            continue
        place = candidate.path or candidate.command
        by_place[place] = replace(candidate, own_folder=_in_own_folder(candidate, given))
    candidates: list[Program | _Unnamed] = []
    passed_over = {}
    for candidate in by_place.values():
        if isinstance(candidate, _Unnamed):
            why = _why_not_start(candidate)
            if why:
                passed_over[candidate.program.command] = why
                continue
        candidates.append(candidate)
    return candidates, passed_over


def _in_own_folder(program: Program, given: Sequence[str]) -> bool:
    """Whether searching one of the given folders finds it one level down."""
    folders = {Path(name).absolute() for name in given}
    return program.path is not None and program.path.parent.parent in folders


def _why_not_start(unnamed: _Unnamed) -> str | None:
    try:
        if not unnamed_programs.is_compiled(unnamed.file):
            return "it is a script"
        is_installed = unnamed.program.path is None
        if is_installed or unnamed_programs.speaks_a_protocol(unnamed.file, unnamed.project):
            return None
    except StartError as error:
        return str(error)
    except OSError as error:
        return f"it cannot be read ({error.strerror})"
    return "it shows no sign of UCI, USI or XBoard"


def _programs(given: Sequence[str]) -> Iterator[Program | _Unnamed]:
    if not given:
        yield from (_Unnamed(Program(name), Path.cwd()) for name in installed())
    for name in given:
        if os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            yield from (_Unnamed(each, Path(name).absolute()) for each in _in_folder(Path(name)))
        else:
            yield Program(name)


def _in_folder(folder: Path) -> Iterator[Program]:
    yield from (Program(str(path)) for path in programs_in(folder))
    for inner in sorted(folder.iterdir()):
        if inner.is_dir() and not inner.name.startswith(".") and os.access(inner, os.R_OK):
            yield from (Program(str(path), own_folder=True) for path in programs_in(inner))

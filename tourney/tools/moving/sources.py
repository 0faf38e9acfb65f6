"""Finds the match or the engines in the file that `init --from` is given."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from tourney.config.loading import ConfigSource
from tourney.config.schema import TomlTable
from tourney.errors import FileError, InputError, located
from tourney.text.files import read_blocks, read_text
from tourney.text.phrases import listed
from tourney.tools.init import with_distinct_names
from tourney.tools.moving.batch import BatchFile
from tourney.tools.moving.engine_list import read_engines
from tourney.tools.moving.engines import PROTOCOLS, Folders, engine_table
from tourney.tools.moving.flags import Flags, Runner, is_flag
from tourney.tools.moving.match import match_table
from tourney.tools.moving.script import Command, joined, shown, unknowns
from tourney.tools.moving.shell import ShellScript

_LARGEST_SCRIPT = 1_000_000  # bytes
_SIGN_OF_BATCH = re.compile(
    r"(?im)^ *(?:@echo|rem |set \"?\w+=)|\^ *$|%~dp0|\b[a-z]:\\\w|\\[\w.-]+\.exe"
)
_NAMES = {Runner.FASTCHESS: "fast.?chess", Runner.CUTECHESS: "cute.?chess"}
_NO_EFFECT = ("$", ">", "exec", "time", "nohup", "env", "call", "start", "command")


@dataclass(frozen=True)
class Match:
    runner: Runner
    table: TomlTable
    notes: Sequence[str]  # what was left out or assumed, and what will play differently


def is_engine_list(path: Path) -> bool:
    text = read_text(path, errors="replace")
    return path.suffix.lower() == ".json" or bool(re.match(r"\s*\[\s*[{\]]", text))


def listed_engines(path: Path, config: Path, tell: Callable[[str], None]) -> list[TomlTable]:
    """The UCI and XBoard engines, as `[[engine]]` tables. `tell` hears what is left out."""
    folders, tables = Folders(str(path.parent.absolute()), config.parent), []
    for engine in read_engines(path):
        if engine.protocol in PROTOCOLS:
            tables.append(engine_table(engine, folders, tell))
        else:
            tell(f"left out {engine.name!r}: it speaks {engine.protocol}, not UCI or XBoard")
    if not tables:
        raise InputError(f"{path} lists no UCI or XBoard engine")
    return tables


def read_match(script: Path, args: Sequence[str], config: Path, number: int | None) -> Match:
    """Of the script's first command, or the one with this `number`. The config has no mistake."""
    read_text(script, _LARGEST_SCRIPT, errors="replace")
    text = "".join(block for _, block in read_blocks(script))
    # A script is run from its own folder or, as often, from the top of its project.
    readings = [_commands(script, text, folder, args) for folder in (script.parent, Path())]
    commands = max(readings, key=lambda found: sum(map(_files_found, found)))
    if not commands:
        raise InputError(f"{script} holds no fastchess or cutechess-cli command with an -engine")
    lines = listed([str(each.line) for each in commands])
    if (number or 1) > len(commands):
        raise InputError(f"{script} has no command {number}; it has those of line {lines}")
    command = commands[(number or 1) - 1]
    notes = list(command.notes)
    if len(commands) > 1 and not number:
        notes.insert(
            0, f"took the first of the commands on lines {lines}; --command N takes another"
        )
    try:
        return _match(command, script, text, config, notes)
    except InputError as error:
        problems = (located(script, command.line, each) for each in (*error.problems, *notes))
        raise InputError(*problems) from error


def _commands(path: Path, text: str, folder: Path, args: Sequence[str]) -> list[Command]:
    """Those that play a match, each once."""
    suffix = path.suffix.lower()
    if suffix == ".ps1":
        raise FileError(path, None, "PowerShell is not read; put the command in a .bat file")
    is_shell = suffix == ".sh" or text.startswith("#!")
    is_batch = suffix in (".bat", ".cmd") or (not is_shell and _SIGN_OF_BATCH.search(text))
    setting = path, folder, args, os.environ
    if is_batch:
        return _matches_of(BatchFile(*setting), path, text)
    found = _matches_of(ShellScript(*setting, decides=True), path, text)
    return found or _matches_of(ShellScript(*setting, decides=False), path, text)


def _matches_of(script: BatchFile | ShellScript, path: Path, text: str) -> list[Command]:
    try:
        script.read(text)
    except ValueError as error:
        raise FileError(path, script.line or None, str(error)) from error
    except RecursionError as error:
        raise FileError(path, script.line or None, "too deeply nested") from error
    found: dict[object, Command] = {}
    for each in script.commands:
        is_printed = each.words[0].lower() in ("echo", "printf")
        if {"-engine", "-quick"} & {*each.words} and not is_printed:
            found.setdefault((each.words, each.folder), each)
    return list(found.values())


def _files_found(command: Command) -> int:
    pairs = (shown(word).partition("=") for word in command.words)
    paths = [value for key, _, value in pairs if key in ("cmd", "dir", "file")]
    return sum(os.path.exists(joined(shown(command.folder), path)) for path in paths)  # noqa: PTH110


def _match(command: Command, script: Path, text: str, config: Path, notes: list[str]) -> Match:
    runner, program = _runner(command.words, text)
    before = [shown(word) for word in command.words[:program] if word.lower() not in _NO_EFFECT]
    if before:
        notes.append(f"left out what stands before the program: {' '.join(before)}")
    for source in unknowns(command.folder):
        raise InputError(f"cannot know {source}, in the folder; give it in the environment")
    words = command.words[program + 1 :]
    if not words or not is_flag(words[0]):
        raise InputError(f"a flag should follow the program, not {shown(' '.join(words[:1]))!r}")
    flags = Flags(runner, words)
    table = match_table(flags, Folders(command.folder, config.parent), script)
    table["engine"] = with_distinct_names(table["engine"])
    _, problems = ConfigSource(config, table).load()
    if problems:
        raise InputError(*(problem.removeprefix(f"{config}: ") for problem in problems))
    return Match(runner, table, list(dict.fromkeys([*notes, *flags.left_out(), *flags.notes])))


def _runner(words: Sequence[str], text: str) -> tuple[Runner, int]:
    """And the place of its word. A program of another name is what the script speaks of."""
    first = next(at for at, word in enumerate(words) if word in ("-engine", "-quick"))
    for at in reversed(range(first)):
        is_value = "=" in words[at] or (
            at and is_flag(words[at - 1]) and not is_flag(words[at + 1])
        )
        for runner, name in _NAMES.items():
            if not is_value and re.search(name, PureWindowsPath(words[at]).name, re.IGNORECASE):
                return runner, at
    spoken_of = [runner for runner, name in _NAMES.items() if re.search(name, text, re.IGNORECASE)]
    program = next(at for at, word in enumerate(words) if is_flag(word)) - 1
    if len(spoken_of) != 1 or program < 0:
        raise InputError("cannot tell if this is fastchess or cutechess-cli, whose defaults differ")
    return spoken_of[0], program

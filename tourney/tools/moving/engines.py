"""An engine as fastchess or cutechess has it, and the `[[engine]]` table that stands for it."""

import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from tourney.config.schema import TomlTable
from tourney.engines.locate import search_path
from tourney.engines.protocols.xboard_text import COMMAND_OPTIONS
from tourney.tools.moving.batch import windows_words
from tourney.tools.moving.script import is_absolute, joined

PROTOCOLS = ("uci", "xboard")
_SETOPTION = re.compile(r"setoption name (.+?) value (.*)")


@dataclass
class ForeignEngine:
    name: str = ""
    command: str = ""  # perhaps with arguments
    folder: str = ""
    protocol: str = "uci"
    args: list[str] = field(default_factory=list)
    options: dict[str, object] = field(default_factory=dict)
    init_strings: list[str] = field(default_factory=list)
    ponder: bool = False
    restart: bool = False
    others: list[str] = field(default_factory=list)  # settings that tourney does not have


@dataclass(frozen=True)
class Folders:
    run: str  # where the other program's relative paths start
    config: Path

    def written(self, path: str) -> str:
        """For the config, which has it relative if it lies under the config's folder."""
        whole, home = joined(self.run, path), os.path.abspath(self.config)  # noqa: PTH100
        return (
            Path(whole).relative_to(home).as_posix() if Path(whole).is_relative_to(home) else whole
        )


def engine_table(engine: ForeignEngine, folders: Folders, tell: Callable[[str], None]) -> TomlTable:
    """`tell` hears what is left out."""
    cwd = joined(folders.run, engine.folder)
    command, *args = _words(engine.command.strip(), cwd)
    name = engine.name or PureWindowsPath(command).stem
    if re.search(r"[/\\]", command) or os.path.isfile(joined(cwd, command)):  # noqa: PTH113
        command = folders.written(joined(cwd, command))
        command = command if is_absolute(command) or "/" in command else f"./{command}"
    elif engine.folder and not _is_on_path(command):
        command = folders.written(joined(cwd, command))
    options = {_option_name(engine, key): value for key, value in engine.options.items()}
    for line in filter(None, map(str.strip, engine.init_strings)):
        setting = _SETOPTION.fullmatch(line)
        if setting:
            options[setting[1]] = setting[2]
        else:
            tell(f"{name!r}: left out the init string {line!r}")
    for other in engine.others:
        is_found = other == "whitepov" and engine.protocol == "xboard"
        why = "the check finds that out" if is_found else "tourney does not have it"
        tell(f"{name!r}: left out {other}, as {why}")
    table = {
        "name": name,
        "command": command,
        "args": args + engine.args,
        "protocol": engine.protocol == "xboard" and "xboard",
        "cwd": folders.written(cwd) != "." and folders.written(cwd),
        "options": options,
        "ponder": engine.ponder,
        "restart": engine.restart,
    }
    return {key: value for key, value in table.items() if value}


def _option_name(engine: ForeignEngine, name: str) -> str:
    is_command = engine.protocol == "xboard" and name in COMMAND_OPTIONS
    return COMMAND_OPTIONS[name].name if is_command else name


def _words(command: str, cwd: str) -> list[str]:
    """The program and its arguments. An unquoted path with spaces is kept whole."""
    words = windows_words(command) or [""]
    if os.path.isfile(joined(cwd, command)):  # noqa: PTH113
        return [command]
    if '"' in command or _is_program(words[0], cwd):
        return words
    for count, word in enumerate(words, 1):
        is_own_word = count > 1 and (is_absolute(word) or word.startswith(("-", ".")))
        if is_own_word or (count > 1 and _is_program(word, cwd)):
            break
        path = " ".join(words[:count])
        if word.lower().endswith(".exe") or _is_program(path, cwd):
            return [path, *words[count:]]
    return words


def _is_program(word: str, cwd: str) -> bool:
    """A launcher counts even if this machine lacks it."""
    is_file = os.path.isfile(joined(cwd, word))  # noqa: PTH113
    return is_file or word in ("wine", "wine64", "mono", "dotnet") or _is_on_path(word)


def _is_on_path(word: str) -> bool:
    return bool(shutil.which(word, path=os.pathsep.join(search_path())))

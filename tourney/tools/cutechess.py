"""Reads cutechess's engine list, engines.json."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from tourney.config.schema import TomlTable
from tourney.engines.locate import resolve
from tourney.errors import InputError
from tourney.text.files import read_text

_SETOPTION = re.compile(r"setoption name (.+?) value (.*)")


class _Option(BaseModel):
    name: str
    type: str = "text"
    value: Any = None
    default: Any = None


class _Entry(BaseModel, extra="allow"):
    name: str
    command: str
    protocol: str = "uci"
    workingDirectory: str = ""
    initStrings: list[str] = []
    options: list[_Option] = []
    ponder: bool = False
    restart: str = "auto"


def read_engines(path: Path, notify: Callable[[str], None]) -> list[TomlTable]:
    """The UCI and XBoard engines, as `[[engine]]` tables. `notify` hears what is left out."""
    try:
        entries = TypeAdapter(list[_Entry]).validate_python(json.loads(read_text(path)))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(str(part) for part in first["loc"])
        raise InputError(f"{path}: not a cutechess engine list: {where} {first['msg']}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not JSON: {error}") from error
    tables = []
    for entry in entries:
        if entry.protocol.lower() in ("uci", "xboard"):
            tables.append(_table(entry, path.parent, notify))
        else:
            notify(f"left out {entry.name!r}: it speaks {entry.protocol}, not UCI or XBoard")
    return tables


def _table(entry: _Entry, folder: Path, notify: Callable[[str], None]) -> TomlTable:
    cwd = resolve(folder, entry.workingDirectory).absolute()
    command, *args = _words(entry.command, cwd)
    if "/" in command or "\\" in command or resolve(cwd, command).exists():
        absolute = re.match(r"[A-Za-z]:", command)  # on Windows, which this may not be
        command = command if absolute else str(resolve(cwd, command))
    options = {
        option.name: option.value
        for option in entry.options
        if option.type != "button"
        and isinstance(option.value, str | int | float)
        and option.value != option.default
    }
    for line in entry.initStrings:
        if setting := _SETOPTION.fullmatch(line.strip()):
            options[setting[1]] = setting[2]
        elif line.strip():
            notify(f"{entry.name!r}: left out the init string {line!r}")
    for key in ("whitepov", "stderrFile"):
        if (entry.model_extra or {}).get(key):
            notify(f"{entry.name!r}: left out {key}, which tourney does not have")
    table = {
        "name": entry.name,
        "command": command,
        "args": args,
        "protocol": entry.protocol.lower() == "xboard" and "xboard",
        "cwd": entry.workingDirectory and (str(cwd) if cwd.is_dir() else entry.workingDirectory),
        "options": options,
        "ponder": entry.ponder,
        "restart": entry.restart == "on",
    }
    return {key: value for key, value in table.items() if value}


def _words(command: str, cwd: Path) -> list[str]:
    """Cutechess splits a command at spaces outside double quotes, and leaves backslashes alone."""
    if (command.lower().endswith(".exe") and '"' not in command) or resolve(cwd, command).is_file():
        return [command]
    return [word.replace('"', "") for word in re.findall(r'(?:"[^"]*"|[^\s"])+', command)] or [""]

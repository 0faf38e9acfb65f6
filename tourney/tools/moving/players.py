"""The engines of a fastchess or cutechess-cli command, with their limits."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import platformdirs

from tourney.config.schema import TomlTable
from tourney.errors import InputError
from tourney.text.phrases import did_you_mean
from tourney.text.toml import as_typed
from tourney.tools.moving.batch import windows_words
from tourney.tools.moving.engine_list import read_engines
from tourney.tools.moving.engines import PROTOCOLS, Folders, ForeignEngine, engine_table
from tourney.tools.moving.flags import Flags, number

_LIMITS = ("tc", "st", "timemargin", "nodes", "depth", "plies")
_TEXTS = {"name": "name", "cmd": "command", "dir": "folder", "proto": "protocol"}


def player_tables(flags: Flags, folders: Folders, script: Path) -> Iterator[TomlTable]:
    """In both programs, `-each` overrides an engine's own settings wherever it stands."""
    each = [word for _, words in flags.take_each("-each") for word in words]
    for _, own in flags.take_each("-engine"):
        engine, limits = ForeignEngine(), {}
        for word in (*own, *each):
            key, _, value = word.partition("=")
            if key == "conf":
                engine = _configured(value, [Path(folders.run), script.parent])
            elif key in _LIMITS:
                limits["depth" if key == "plies" else key] = value
            else:
                _apply(engine, word)
        if not engine.command.strip():
            raise InputError(f"-engine {' '.join(own)} has no cmd")
        if engine.protocol not in PROTOCOLS:
            raise InputError(f"{engine.command} speaks {engine.protocol}, not UCI or XBoard")
        table = engine_table(engine, folders, flags.notes.append)
        yield table | {"limits": _limits(limits, flags)}


def _configured(name: str, folders: Sequence[Path]) -> ForeignEngine:
    """Cutechess looks where it is run, and then among the user's settings."""
    own = platformdirs.user_config_path("cutechess", "cutechess", roaming=True)
    paths = [folder / "engines.json" for folder in (*folders, own)]
    path = next((path for path in paths if os.path.isfile(path)), None)  # noqa: PTH113
    if not path:
        raise InputError(f"conf={name} needs cutechess's engines.json; put it beside the script")
    engines = {engine.name: engine for engine in reversed(read_engines(path, as_played=True))}
    if name not in engines:
        raise InputError(f"{path} has no engine {name!r}{did_you_mean(name, engines)}")
    return engines[name]


def _apply(engine: ForeignEngine, word: str) -> None:
    key, _, value = word.partition("=")
    if key in _TEXTS:
        setattr(engine, _TEXTS[key], value)
    elif key.startswith("option."):
        engine.options[key.removeprefix("option.")] = as_typed(value)
    elif key == "arg":
        engine.args.append(value)
    elif key == "args":
        engine.args = _arguments(value)
    elif key == "initstr":
        engine.init_strings += value.split("\\n")
    elif key == "restart":
        engine.restart = value == "on"
    elif key == "ponder":
        engine.ponder = True
    else:
        engine.others.append(word)


def _arguments(text: str) -> list[str]:
    """With either kind of quote, unless they hold a Windows path."""
    try:
        return windows_words(text) if re.search(r"\\\w", text) else shlex.split(text)
    except ValueError as error:
        raise InputError(f"args={text}: {error}") from error


def _limits(given: dict[str, str], flags: Flags) -> TomlTable:
    tell: Callable[[str], None] = flags.notes.append
    limits: TomlTable = {}
    tc = re.sub(r"^(?:0|inf|infinite)/", "", given.get("tc", "inf"))
    if "hg" in tc:
        raise InputError(f"tc={tc}: tourney has no hourglass clock")
    if "st" in given:
        limits["movetime"] = number(float, "st", given["st"].removesuffix("s"))
    if not re.fullmatch(r"inf|infinite|0(\+0)?", tc):
        if limits:
            tell(f"left out tc={tc}, which cannot go with st")
        else:
            limits["tc"] = tc
    if "+" in limits.get("tc", "") and flags.is_fastchess:
        tell("fastchess adds one increment before the first move, and tourney does not")
    for key in ("nodes", "depth"):
        if number(int, key, given.get(key, "0")):
            limits[key] = int(given[key])
    if "timemargin" in given and limits.keys() & {"tc", "movetime"}:
        limits["time_margin"] = number(int, "timemargin", given["timemargin"]) / 1000
    elif "tc" in limits:
        limits["time_margin"] = 0
    elif "movetime" in limits:
        tell("a move may be 0.1 s late, since with no margin an engine that uses all of st loses")
    return limits

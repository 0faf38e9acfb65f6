"""Reads a config file as TOML, with hints for the usual mistakes in its syntax."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tourney.config.schema import MAX_ENGINES, Table
from tourney.config.toml_limits import refuse_oversized
from tourney.engines.locate import resolve
from tourney.errors import InputError
from tourney.text.files import read_text

# In these tables the keys are the engine's, so they keep their letter case.
_ENGINE_KEYS = ("options", "env", "sweep")


def read_table(path: Path) -> Table:
    text = read_text(path)
    refuse_oversized(text, path)
    try:
        return normalized(tomllib.loads(text), path)
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}{_syntax_hint(text, str(error))}") from error


def normalized(table: Mapping[str, Any], path: Path) -> Table:
    """A copy made of dicts and lists, with our own keys in lower case."""
    try:
        copy: Table = _normalized(table, path)
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply") from error
    if isinstance(engines := copy.get("engine"), list) and len(engines) > MAX_ENGINES:
        raise InputError(f"{path}: {len(engines)} engines, and the limit is {MAX_ENGINES}")
    return copy


def log_of(config: Path, setting: object) -> Path:
    """The log folder of a config file whose `log` key is `setting`."""
    return resolve(config.parent, setting if isinstance(setting, str) else f"logs/{config.stem}")


def _syntax_hint(text: str, message: str) -> str:
    number = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
    hint = ""
    if "\\" in line and '"' in line:
        hint = "write / for each backslash, or put a Windows path in 'single quotes'"
    elif re.search("[\u3000\xa0“”‘’＝]", line):
        hint = "the line has a special space, a full-width sign or a curly quote; type a plain one"
    elif line.startswith("```"):
        hint = "delete the ``` lines that were copied with the config"
    elif line.strip().lower() == "[engine]":
        hint = "each engine starts with [[engine]], in double brackets"
    elif re.search(r"= *(\d+[+/:a-z]|[A-Za-z/])", line):
        hint = 'text goes in "quotes", and true and false are in lower case'
    return f"\n    {line.strip()[:120]}" + (f"\n    hint: {hint}" if hint else "")


def _normalized(value: Any, path: Path, keep_case: bool = False) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [_normalized(item, path) for item in value]
    if not isinstance(value, Mapping):
        return value
    table = {}
    for given, item in value.items():
        key = str(given) if keep_case else str(given).lower()
        if key in table:
            raise InputError(f"{path}: {given!r:.60} is given twice, in different letter case")
        if item is not None:
            table[key] = _normalized(item, path, not keep_case and key in _ENGINE_KEYS)
    return table

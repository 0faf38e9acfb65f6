"""Reads a config file as TOML, with hints for the usual mistakes in its syntax."""

import re
import tomllib
from pathlib import Path
from typing import Any

from tourney.config.schema import MAX_ENGINES, Table
from tourney.engines.locate import resolve
from tourney.errors import InputError
from tourney.text.files import read_text


def read_table(path: Path) -> Table:
    text = read_text(path)
    try:
        table: Table = _lower_keys(tomllib.loads(text), path)
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}{_syntax_hint(text, str(error))}") from error
    if isinstance(engines := table.get("engine"), list) and len(engines) > MAX_ENGINES:
        raise InputError(f"{path}: {len(engines)} engines, and the limit is {MAX_ENGINES}")
    return table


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
    elif line.strip().lower() == "[engine]":
        hint = "each engine starts with [[engine]], in double brackets"
    elif re.search(r"= *(\d+[+/:a-z]|[A-Za-z/])", line):
        hint = 'text goes in "quotes", and true and false are in lower case'
    return f"\n    {line.strip()[:120]}" + (f"\n    hint: {hint}" if hint else "")


def _lower_keys(value: Any, path: Path) -> Any:
    if isinstance(value, list):
        return [_lower_keys(item, path) for item in value]
    if not isinstance(value, dict):
        return value
    lowered = {}
    for key, item in value.items():
        if key.lower() in lowered:
            raise InputError(f"{path}: {key!r} is given twice, in different letter case")
        theirs = key.lower() in ("options", "env")  # these keys are the engine's, not ours
        lowered[key.lower()] = item if theirs else _lower_keys(item, path)
    return lowered

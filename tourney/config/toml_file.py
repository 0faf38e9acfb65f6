"""Reads a config file as TOML, with hints for the usual mistakes in its syntax."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tourney.config.schema import MAX_ENGINES, TomlTable
from tourney.config.spsa_input import is_spsa_input
from tourney.engines.locate import resolve
from tourney.errors import FileError, InputError
from tourney.text.files import read_text

# In these tables the keys are an engine's, or name one, so they keep their letter case.
_NAMED_BY_USER = ("options", "env", "sweep", "fixed")

MAX_KEY_PARTS = 16
MAX_WORD = 1000  # characters of a key or value that is not in quotes
MAX_TABLES = 50_000  # and lists
MAX_TOKENS = 500_000

# Every alternative matches once it has begun, closed or not, so no text is scanned twice.
_TOKEN = re.compile(
    r"""
      (?P<comment> \#[^\n]* )
    | (?P<quoted> "{3} (?: [^"\\]++ | \\. | "(?!"{2}) )*+ "{0,5}
                | '{3} (?: [^']++ | '(?!'{2}) )*+ '{0,5}
                | " (?: [^"\\\n]++ | \\[^\n] )*+ "?
                | ' [^'\n]* '? )
    | (?P<word> [^\s\#"'.,=\[\]{}]+ )
    | (?P<mark> [.,=\[\]{}] | \n\s* )
    """,
    re.VERBOSE | re.DOTALL,
)


def read_table(path: Path) -> TomlTable:
    text = read_text(path)
    refuse_oversized(text, path)
    try:
        return normalized(tomllib.loads(text), path)
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}{_syntax_hint(text, str(error))}") from error


def normalized(table: Mapping[str, Any], path: Path) -> TomlTable:
    """A copy made of dicts and lists, with our own keys in lower case."""
    try:
        copy: TomlTable = _normalized(table, path)
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply") from error
    engines = copy.get("engine")
    if isinstance(engines, list) and len(engines) > MAX_ENGINES:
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
    elif is_spsa_input(line):
        hint = 'this is SPSA input; name its file in a config, under [tune], as options = "FILE"'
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
            table[key] = _normalized(item, path, not keep_case and key in _NAMED_BY_USER)
    return table


def refuse_oversized(text: str, path: Path) -> None:
    """Bounds, in one linear pass, what would make the TOML reader slow or large.

    Its cost grows with the square of a key's parts and of a number's digits, and each table takes
    it hundreds of bytes.
    """
    tables = dots = 0  # `dots` are those of the key that is being read
    for number, token in enumerate(_TOKEN.finditer(text)):
        mark = token["mark"]
        if mark == ".":
            dots += 1
        elif mark:
            tables += (mark in "[{") + (dots if mark in "=]" else 0)
            dots = 0
        if dots >= MAX_KEY_PARTS:
            problem = f"a dotted key has more than the limit of {MAX_KEY_PARTS} parts"
        elif len(token["word"] or "") > MAX_WORD:
            problem = f"a key or number is longer than the limit of {MAX_WORD:,} characters"
        elif tables > MAX_TABLES:
            problem = f"more than the limit of {MAX_TABLES:,} tables and lists"
        elif number >= MAX_TOKENS:
            problem = f"more than the limit of {MAX_TOKENS:,} keys, values and punctuation marks"
        else:
            continue
        raise FileError(path, text.count("\n", 0, token.start()) + 1, problem)

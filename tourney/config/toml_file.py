"""Reads a config file, and words each mistake in its keys and values."""

import io
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import webencodings
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tourney.config.schema import MAX_ENGINES, SECTIONS, ConfigFile, Table
from tourney.engines.locate import resolve
from tourney.errors import InputError
from tourney.text.suggestions import did_you_mean

MAX_BYTES = 4 << 20
Location = tuple[int | str, ...]


def read_text(path: Path) -> str:
    """A small file that a person wrote."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MB")
        text, _ = webencodings.decode(data, "utf-8", errors="strict")
        return io.StringIO(text, newline=None).read()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8; save it as UTF-8") from error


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


def validate(table: Table) -> tuple[ConfigFile, dict[Location, str]]:
    """The config without its faulty keys, so that the rest can be checked too, and their faults."""
    problems: dict[Location, str] = {}
    while True:
        try:
            return ConfigFile.model_validate(table), problems
        except ValidationError as failure:
            errors = failure.errors()
        for error in errors:
            problems.setdefault(error["loc"], f"{_where(table, error['loc'])}: {_what(error)}")
        for error in reversed(errors):
            _prune(table, error["loc"])


def _prune(table: Table, location: Location) -> None:
    """Removes a faulty value. An engine stays, with no command, so that others keep their place."""
    match location:
        case ("engine", int(index)):
            table["engine"][index] = {"command": ""}
        case ("engine", int(index), "command"):
            table["engine"][index]["command"] = ""
        case ("engine", int(index), key, *_):
            table["engine"][index].pop(key, None)
        case (section, key, *_) if isinstance(table.get(str(section)), dict):
            table[str(section)].pop(key, None)
        case _:
            table.pop(str(location[0]), None)


def engine_label(index: int, name: object) -> str:
    return f"engine {name!r}" if name else f"engine {index + 1}"


def _where(table: Mapping[str, Any], location: Sequence[int | str]) -> str:
    keys = [part for part in location if isinstance(part, str) and part != "[key]"]
    match location:
        case ("engine", int(index), *rest):
            engine = table["engine"][index]
            label = engine_label(index, engine.get("name") if isinstance(engine, dict) else None)
            return f"{label}, {'.'.join(keys[1:])}" if rest else label
    return ".".join(keys)


def _what(error: ErrorDetails) -> str:
    keys = [part for part in error["loc"] if isinstance(part, str)]
    if error["type"] == "extra_forbidden":
        return "unknown key" + _key_hint(keys[-1], keys[-2] if len(keys) > 1 else "")
    if error["type"] == "missing":
        return "missing"
    if error["type"] == "value_error":
        return error["msg"].removeprefix("Value error, ")
    if keys == ["engine"]:
        return "each engine starts with [[engine]], in double brackets"
    if error["type"] in ("model_type", "dict_type"):
        return "should be a table, such as { key = value }"
    hint = ""
    if error["type"] == "literal_error":
        hint = did_you_mean(str(error["input"]), re.findall("'(.*?)'", error["msg"]))
    return f"{error['msg'].removeprefix('Input ')}, not {error['input']!r:.60}{hint}"


def _key_hint(key: str, section: str) -> str:
    for name, model in SECTIONS.items():
        if key in model.model_fields:
            return f"; it belongs in [{name}]" if name else "; it belongs above the first [section]"
    known = SECTIONS[section].model_fields
    synonyms = {"cmd": "command", "path": "command", "dir": "cwd", "st": "movetime", "book": "file"}
    return did_you_mean(synonyms.get(key, key), known) or f"; the keys are {', '.join(known)}"

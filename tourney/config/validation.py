"""Checks a config's keys and values against the schema, and words each mistake."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tourney.config.schema import MAX_ENGINES, SECTIONS, ConfigFile, TomlTable, TunedOptionSection
from tourney.errors import InputError
from tourney.text.phrases import did_you_mean
from tourney.text.safe import excerpt

Location = tuple[int | str, ...]
_MOST_FAULTS = 2 * MAX_ENGINES


def validate(table: TomlTable) -> tuple[ConfigFile, dict[Location, str]]:
    """The config without its faulty keys, so that the rest can be checked too, and their faults."""
    problems: dict[Location, str] = {}
    while True:
        try:
            return ConfigFile.model_validate(table), problems
        except ValidationError as failure:
            errors = failure.errors()
        for error in errors:
            if len(problems) >= _MOST_FAULTS:
                raise InputError(*problems.values(), f"only the first {_MOST_FAULTS} are listed")
            problems.setdefault(error["loc"], f"{_where(table, error['loc'])}: {_what(error)}")
        for error in reversed(errors):
            _prune(table, error["loc"])


def _prune(table: TomlTable, location: Location) -> None:
    """Removes a faulty value. An engine stays, with no command, so that others keep their place."""
    match location:
        case ("engine", int(index)):
            table["engine"][index] = {"command": ""}
        case ("engine", int(index), "command"):
            table["engine"][index]["command"] = ""
        case ("each", "command"):
            table["each"]["command"] = ""
        case ("engine", int(index), key, *_):
            table["engine"][index].pop(key, None)
        case (section, key, *_) if isinstance(table.get(str(section)), dict):
            table[str(section)].pop(key, None)
        case _:
            table.pop(str(location[0]), None)


def engine_label(index: int, name: object) -> str:
    return f"engine {name!r:.210}" if name else f"engine {index + 1}"


def _where(table: Mapping[str, Any], location: Sequence[int | str]) -> str:
    keys = [excerpt(part) for part in location if isinstance(part, str) and part != "[key]"]
    match location:
        case ("engine", int(index), *rest):
            engine = table["engine"][index]
            label = engine_label(index, engine.get("name") if isinstance(engine, dict) else None)
            return f"{label}, {'.'.join(keys[1:])}" if rest else label
    return ".".join(keys)


def _what(error: ErrorDetails) -> str:
    keys = [part for part in error["loc"] if isinstance(part, str)]
    if error["type"] == "extra_forbidden":
        return "unknown key" + _key_hint(excerpt(keys[-1]), keys[:-1])
    if error["type"] == "missing":
        return "missing"
    if error["type"] == "value_error":
        return error["msg"].removeprefix("Value error, ")
    if keys == ["engine"] and isinstance(error["input"], str):
        return f"should be a table, such as {{ command = {error['input']!r:.60} }}"
    if keys == ["engine"]:
        return "each engine starts with [[engine]], in double brackets"
    if error["type"] in ("model_type", "dict_type"):
        return "should be a table, such as { key = value }"
    hint = ""
    if error["type"] == "literal_error":
        hint = did_you_mean(str(error["input"])[:60], re.findall("'(.*?)'", error["msg"]))
    return f"{error['msg'].removeprefix('Input ')}, not {error['input']!r:.60}{hint}"


def _key_hint(key: str, parents: Sequence[str]) -> str:
    if parents[:2] == ["tune", "options"]:
        return f"; the keys are {', '.join(TunedOptionSection.model_fields)}"
    for name, model in SECTIONS.items():
        if key in model.model_fields:
            return f"; it belongs in [{name}]" if name else "; it belongs above the first [section]"
    known = SECTIONS[parents[-1] if parents else ""].model_fields
    synonyms = {"cmd": "command", "path": "command", "dir": "cwd", "st": "movetime", "book": "file"}
    return did_you_mean(synonyms.get(key, key), known) or f"; the keys are {', '.join(known)}"

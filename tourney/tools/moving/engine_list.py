"""Reads cutechess's engine list, engines.json."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from tourney.engines.check.engine_check import BOOK_OPTIONS, HASH_OPTIONS, THREAD_OPTIONS
from tourney.errors import InputError
from tourney.text.files import read_text
from tourney.tools.moving.engines import ForeignEngine

# Left out of a config, these would not keep their defaults.
_SET_BY_TOURNEY = (*HASH_OPTIONS, *THREAD_OPTIONS, *BOOK_OPTIONS, "memory", "cores")


class _Option(BaseModel):
    name: str
    type: str = "text"
    value: Any = None
    default: Any = None


class _Entry(BaseModel):
    name: str
    command: str
    protocol: str = "uci"
    workingDirectory: str = ""
    initStrings: list[str] = []
    options: list[_Option] = []
    ponder: bool = False
    restart: str = "auto"
    whitepov: bool = False
    stderrFile: str = ""


def read_engines(path: Path, *, as_played: bool = False) -> list[ForeignEngine]:
    """With `as_played`, they keep the hash, threads and book that tourney would even out."""
    try:
        entries = TypeAdapter(list[_Entry]).validate_python(json.loads(read_text(path)))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(str(part) for part in first["loc"])
        raise InputError(f"{path}: not a cutechess engine list: {where} {first['msg']}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not JSON: {error}") from error
    return [_engine(entry, _SET_BY_TOURNEY if as_played else ()) for entry in entries]


def _engine(entry: _Entry, kept: tuple[str, ...]) -> ForeignEngine:
    options: dict[str, object] = {
        option.name: option.value
        for option in entry.options
        if option.type != "button"
        and isinstance(option.value, str | int | float)
        and (option.value != option.default or option.name in kept)
    }
    return ForeignEngine(
        entry.name,
        entry.command,
        entry.workingDirectory,
        entry.protocol.lower(),
        options=options,
        init_strings=entry.initStrings,
        ponder=entry.ponder,
        restart=entry.restart == "on",
        others=["whitepov"] * entry.whitepov + ["stderrFile"] * bool(entry.stderrFile),
    )

"""Writes a first config."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from tourney.config.schema import TomlTable
from tourney.engines.locate import BUILTIN
from tourney.errors import InputError
from tourney.games.rules import GameName
from tourney.text.safe import one_line
from tourney.text.toml import assignment

_HEAD = """\
# `tourney run` plays these engines until their order is certified, and continues if run again.
game = "{game}"

[ranking]
# margin = 10        # Elo: engines closer than this may stand either way round
# assume = "elo"     # far fewer games; the default for versions of one engine, else "no-cycles"
# max_time = "8h"    # stop here, and say what has been proved so far

[limits]
{limits}

# [openings]
# file = "{book}"    # without a book, openings are random
"""
_LIMITS = {
    "chess": 'tc = "10+0.1"        # in seconds; or movetime, nodes or depth',
    "shogi": "byoyomi = 1.0        # seconds a move; or tc, nodes or depth\n"
    "time_margin = 1.0    # how late a move may be",
}
_BOOKS = {"chess": "book.epd", "shogi": "book.sfen"}


def refuse_overwrite(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} already exists; name another file with -o")


def write(
    path: Path, game: GameName, engines: Sequence[TomlTable], notify: Callable[[str], None]
) -> None:
    engines = list(engines)
    if len(engines) < 2:
        notify("a tournament needs two engines, so the built-in engine has been added")
    for skill in (100, 50)[: max(0, 2 - len(engines))]:
        engines.append(
            {"name": f"Built-in {skill}", "command": BUILTIN, "options": {"Skill": skill}}
        )
    text = _HEAD.format(game=game, limits=_LIMITS[game], book=_BOOKS[game])
    _create(path, text + _engine_sections(with_distinct_names(engines)))


def write_table(path: Path, table: TomlTable, comments: Sequence[str]) -> None:
    """A whole config."""
    sections = {key: value for key, value in table.items() if isinstance(value, dict)}
    keys = {key: table[key] for key in table if key not in sections and key != "engine"}
    text = "".join(f"# {one_line(comment)}\n" for comment in comments) + "\n" + _keys(keys)
    text += "".join(f"\n[{name}]\n{_keys(section)}" for name, section in sections.items())
    _create(path, text + _engine_sections(table["engine"]))


def with_distinct_names(engines: Sequence[TomlTable]) -> list[TomlTable]:
    named: dict[str, TomlTable] = {}
    for engine in engines:
        name, copies = engine["name"], 1
        while name in named:
            copies += 1
            name = f"{engine['name']} ({copies})"
        named[name] = engine | {"name": name}
    return list(named.values())


def _create(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _engine_sections(engines: Sequence[TomlTable]) -> str:
    return "".join(f"\n[[engine]]\n{_keys(engine)}" for engine in engines)


def _keys(table: TomlTable) -> str:
    return "".join(f"{assignment(*item)}\n" for item in table.items())

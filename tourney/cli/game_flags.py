"""The flags by which `test` and `bisect` do without a config."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from tourney.cli import options
from tourney.engines.spec import Recipe
from tourney.text.safe import one_line
from tourney.tools.flag_config import GameFlags

_LIMITS = ("tc", "byoyomi", "movetime", "nodes", "depth")


def _parse_options(_: click.Context, flag: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals) or one_line(text) != text:
            raise click.BadParameter(f"{text!r} is not a name and a value, such as Hash=16")
        if name.lower() in map(str.lower, values):
            raise click.BadParameter(f"{name!r} is given twice")
        values[name] = value
    return values


def recipe(build: str | None, program: str | None) -> Recipe | None:
    """None for OpenBench's convention."""
    if build is None and program is None:
        return None
    if build is None or program is None:
        raise click.UsageError(
            '--build and --program go together, as in --build "make -j" --program src/engine'
        )
    return Recipe(build, program)


def with_game_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds them. The command gets `build` and `program` as they are, and the rest as `games`."""

    @click.option("--build", metavar="COMMAND", help="Builds a revision, at the top of its copy.")
    @click.option("--program", metavar="PATH", help="The engine that the build leaves in the copy.")
    @click.option(
        "--config", type=options.PATH, metavar="FILE", help="Take all other settings from here."
    )
    @click.option(
        "--tc", metavar="TIME", help="A time control in seconds; 10+0.1 if no limit is given."
    )
    @click.option("--byoyomi", type=float, help="Seconds a move, for shogi.")
    @click.option("--movetime", type=float, help="Seconds a move.")
    @click.option("--nodes", type=int, help="Nodes a move.")
    @click.option("--depth", type=int, help="Plies a move.")
    @click.option("--book", type=options.FILE, help="Play from these openings.")
    @click.option(
        "--option",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_parse_options,
        help="Set an option of every engine. May be repeated.",
    )
    @functools.wraps(command)
    def joined(
        config: Path | None, book: Path | None, option: dict[str, str], **others: object
    ) -> Any:
        limits = {key: others.pop(key) for key in _LIMITS}
        given = {key: value for key, value in limits.items() if value is not None}
        return command(games=GameFlags(config, given, book, option), **others)

    return joined

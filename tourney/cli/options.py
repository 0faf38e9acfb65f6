"""Arguments and flags that several commands share."""

import math
import re
import time
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

from tourney.cli import local_time, output
from tourney.ranking.methods import ORACLES, SORTERS
from tourney.text.files import encoding_named

_Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
PATH = click.Path(path_type=Path)
FILE = click.Path(path_type=Path, exists=True, dir_okay=False)

target = click.argument("target", type=PATH)
as_json = click.option("--json", is_flag=True, help="Print JSON.")
los = click.option("--los", is_flag=True, help="Add the likelihood-of-superiority table.")
table_format = click.option(
    "--format",
    type=click.Choice(["csv", "markdown"], case_sensitive=False),
    help="Print the table for a spreadsheet or a forum.",
)
standings_format = click.option(
    "--format",
    type=click.Choice(["csv", "markdown", "openbench"], case_sensitive=False),
    help="Print the table for a spreadsheet or a forum, or a test's block for a commit.",
)
openbench_format = click.option(
    "--format",
    type=click.Choice(["openbench"], case_sensitive=False),
    help="Print the result as OpenBench does.",
)
serve = click.option(
    "--serve", is_flag=True, help="Show the games in a browser, as `tourney serve` does."
)
forfeits = click.option(
    "--forfeits",
    metavar="NAME",
    help="doubt (the default), or count to let forfeits decide claims.",
)
max_games = click.option("--max-games", type=int, help="Stop at this many games in all.")
concurrency = click.option("--concurrency", type=int, help="Games at once.")


def _together(*options: _Decorator) -> _Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def parse_past(context: click.Context, flag: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else local_time.past_moment(text, time.time())
    except local_time.AmbiguousTime as choices:
        raise click.BadParameter(f"the clock showed {text} twice; give {choices}") from None
    except (ValueError, OverflowError, OSError):
        examples = "2025-01-31T03:00, 03:00 or 2h"
        raise click.BadParameter(f"{text!r} is not a time such as {examples}") from None


def parse_until(context: click.Context, flag: click.Parameter, text: str | None) -> float | None:
    """Prints the deadline at once, while whoever typed it is still looking."""
    if text is None or context.resilient_parsing:
        return None
    now = time.time()
    try:
        deadline = local_time.next_time_of_day(text, now)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a time of day such as 07:00") from None
    output.tell(local_time.describe_deadline(text.strip(), deadline, now))
    return deadline


def parse_elo(
    context: click.Context, flag: click.Parameter, text: str | None
) -> list[float] | None:
    try:
        ratings = None if text is None else [float(n) for n in re.split(r"[,;\s]+", text.strip())]
        if ratings and not all(math.isfinite(rating) and abs(rating) < 1e5 for rating in ratings):
            raise ValueError(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a list of ratings like 3000,2950,2800") from None
    return ratings


def parse_encoding(context: click.Context, flag: click.Parameter, text: str | None) -> str | None:
    try:
        return None if text is None else encoding_named(text)
    except LookupError:
        problem = f"{text!r} is not an encoding such as utf-8, shift_jis, latin-1 or cp1251"
        raise click.BadParameter(problem) from None


def check_one_format(json: bool, los: bool, format: str | None) -> None:
    if format and (json or los):
        raise click.UsageError(f"--format cannot go with {'--json' if json else '--los'}")


goal = _together(
    click.option("--delta", type=float, help="Chance that any certified statement is false."),
    click.option("--margin", type=float, help="Elo within which either order will do."),
    click.option("--agreement", type=float, help="Share of all pairs to settle."),
    click.option("--top", type=int, help="Settle only this many first places."),
    click.option(
        "--assume",
        metavar="NAME",
        help="no-cycles, or elo for fewer games: the default for versions of one engine.",
    ),
    click.option("--precision", type=float, help="Stop when every Elo is known to ± this."),
)

place = click.option(
    "--place",
    metavar="NAME",
    multiple=True,
    callback=lambda context, flag, names: list(names) or None,
    help="Ask --precision of this engine only. It may be repeated.",
)


method = _together(
    click.option("--sorter", metavar="NAME", help=f"One of {', '.join(SORTERS)}."),
    click.option("--oracle", metavar="NAME", help=f"For pac: {' or '.join(ORACLES)}."),
    click.option("--rounds", type=int, help="Rounds a pair, for round-robin or gauntlet."),
    click.option("--elo0", type=float, help="For sprt: the Elo gain under H0."),
    click.option("--elo1", type=float, help="For sprt: the Elo gain under H1."),
    click.option("--alpha", type=float, help="For sprt: chance of a false H1."),
    click.option("--beta", type=float, help="For sprt: chance of a false H0."),
    click.option("--model", metavar="NAME", help="For sprt: normalized or logistic Elo."),
    max_games,
)


# The flags of every command that plays games into a log.
session = _together(
    concurrency,
    click.option("--max-loaded", type=int, help="Engine processes alive at once on a machine."),
    click.option("--fresh", is_flag=True, help="Start again; the old log moves to old-*."),
    click.option("--log", type=PATH, metavar="DIR", help="The log folder to use."),
    click.option("--max-time", metavar="TIME", help="Stop after this long, such as 8h."),
    click.option("--until", metavar="HH:MM", callback=parse_until, help="Stop at this time."),
    click.option("--traffic", is_flag=True, help="Log all engine traffic in the log folder."),
)

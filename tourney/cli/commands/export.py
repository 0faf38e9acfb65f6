"""`tourney export`."""

import contextlib
import sys
from pathlib import Path

import click

from tourney.cli import options, output
from tourney.text.phrases import count
from tourney.tools.target import find_log
from tourney.views.export.formats import format_names
from tourney.views.export.games import export_games
from tourney.views.export.selection import Filters


@click.command()
@options.target
@click.option("--format", required=True, type=click.Choice(format_names(), case_sensitive=False))
@click.option("-o", "--output", "path", type=options.PATH, help="Default: standard output.")
@click.option(
    "--encoding",
    callback=options.parse_encoding,
    metavar="NAME",
    help="Default: Shift-JIS for kif, and otherwise UTF-8.",
)
@click.option("--engine", "engines", multiple=True, metavar="NAME", help="Only its games.")
@click.option("--lost-by", multiple=True, metavar="NAME", help="Only the games that it lost.")
@click.option("--pair", nargs=2, metavar="NAME NAME", help="Only games between these two.")
@click.option(
    "--ending", "endings", multiple=True, metavar="REASON", help="Such as checkmate or forfeit."
)
@click.option("--id", "ids", multiple=True, metavar="ID", help="Only this game.")
def export(
    target: Path,
    format: str,
    path: Path | None,
    encoding: str | None,
    engines: tuple[str, ...],
    lost_by: tuple[str, ...],
    pair: tuple[str, str] | None,
    endings: tuple[str, ...],
    ids: tuple[str, ...],
) -> None:
    """Write out the games."""
    with contextlib.suppress(BrokenPipeError):
        written = export_games(
            find_log(target),
            format,
            path,
            sys.stdout.buffer,
            Filters(engines, pair, endings, ids, lost_by),
            encoding=encoding,
            reads=[target],
            warn=output.warn,
        )
        if path or not written:
            output.tell(f"Wrote {count(written, 'game')}" + (f" to {path}" if path else ""))

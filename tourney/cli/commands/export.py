"""`tourney export`."""

import contextlib
import sys
from pathlib import Path

import click

from tourney.cli import options, output
from tourney.tools.target import find_log
from tourney.views.export.games import FORMATS, export_games


@click.command()
@options.target
@click.option("--format", required=True, type=click.Choice(FORMATS, case_sensitive=False))
@click.option("-o", "--output", "path", type=options.PATH, help="Default: standard output.")
@click.option("--engine", "engines", multiple=True, metavar="NAME", help="Only its games.")
@click.option("--pair", nargs=2, metavar="NAME NAME", help="Only games between these two.")
@click.option(
    "--ending", "endings", multiple=True, metavar="REASON", help="Such as checkmate or forfeit."
)
def export(
    target: Path,
    format: str,
    path: Path | None,
    engines: tuple[str, ...],
    pair: tuple[str, str] | None,
    endings: tuple[str, ...],
) -> None:
    """Write out the games."""
    folder = find_log(target)
    with contextlib.suppress(BrokenPipeError):
        count = export_games(
            folder,
            format,
            path,
            sys.stdout.buffer,
            engines=engines,
            pair=pair,
            endings=endings,
            reads=[target],
        )
        if path or not count:
            output.tell(f"Wrote {count:,} games" + (f" to {path}" if path else ""))

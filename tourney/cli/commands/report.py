"""`tourney report`."""

from pathlib import Path

import click

from tourney.cli import options, output
from tourney.log.folder import REPORT
from tourney.standings.builder import read_standings
from tourney.tools.target import find_log


@click.command()
@options.target
@click.option("-o", "--output", "path", type=options.PATH, help="Default: in the log folder.")
def report(target: Path, path: Path | None) -> None:
    """Write the report, one HTML file."""
    folder = find_log(target)
    output.write_report(read_standings(folder), path := path or folder / REPORT, [target])
    output.say(f"Wrote {path}")

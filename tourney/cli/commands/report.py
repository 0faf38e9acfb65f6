"""`tourney report`."""

from pathlib import Path

import click

from tourney.cli import options, output, tuning_output
from tourney.log.folder import REPORT
from tourney.standings.reading import read_standings
from tourney.tools.target import find_log
from tourney.tuning.status import is_tuning, read_tuning


@click.command()
@options.target
@click.option("-o", "--output", "path", type=options.PATH, help="Default: in the log folder.")
def report(target: Path, path: Path | None) -> None:
    """Write the report, one HTML file."""
    folder = find_log(target)
    path = path or folder / REPORT
    if is_tuning(folder):
        tuning_output.write_report(read_tuning(folder), path, [target])
    else:
        output.write_report(read_standings(folder), path, [target])
    output.say(f"Wrote {path}")

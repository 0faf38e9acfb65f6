"""`tourney report`."""

from pathlib import Path

import click

from tourney.cli import options, output
from tourney.log.folder import REPORT
from tourney.tools.target import find_log, read_result


@click.command()
@options.target
@click.option("-o", "--output", "path", type=options.PATH, help="Default: in the log folder.")
def report(target: Path, path: Path | None) -> None:
    """Write the report, one HTML file."""
    folder = find_log(target)
    path = path or folder / REPORT
    output.write_report(read_result(folder), path, [target])
    output.say(f"Wrote {path}")

"""`tourney status`."""

from pathlib import Path

import click

from tourney.cli import options, output
from tourney.standings.builder import read_standings
from tourney.tools.target import find_log


@click.command()
@options.target
@options.as_json
@options.los
def status(target: Path, json: bool, los: bool) -> None:
    """Show the standings, also while a run is going."""
    output.show(read_standings(find_log(target)), json, los)

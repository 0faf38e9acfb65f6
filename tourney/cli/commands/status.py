"""`tourney status`."""

from pathlib import Path

import click

from tourney.cli import options, output
from tourney.log.reading import find
from tourney.standings.builder import read_standings


@click.command()
@options.target
@options.as_json
@options.los
def status(target: Path, json: bool, los: bool) -> None:
    """Show the standings, also while a run is going."""
    output.show(read_standings(find(target)), json, los)

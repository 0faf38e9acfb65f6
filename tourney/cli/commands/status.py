"""`tourney status`."""

from pathlib import Path

import click

from tourney.cli import options, output
from tourney.config.ranking import checked_overrides
from tourney.standings.builder import read_standings
from tourney.tools.target import find_log


@click.command()
@options.target
@options.as_json
@options.los
@click.option("--margin", type=float, help="Judge the same games by this margin.")
@click.option("--top", type=int, help="Judge the same games by this many first places.")
def status(target: Path, json: bool, los: bool, margin: float | None, top: int | None) -> None:
    """Show the standings, also while a run is going."""
    checked_overrides({"margin": margin, "top": top})
    output.show(read_standings(find_log(target), margin, top), json, los)

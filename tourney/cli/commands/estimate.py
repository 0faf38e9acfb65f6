"""`tourney estimate`."""

from pathlib import Path

import click

from tourney.cli import options, output
from tourney.tools.estimate import SprtEstimate
from tourney.tools.estimate import estimate as make_estimate
from tourney.views.terminal import planning


@click.command()
@options.target
@click.option(
    "--elo", metavar="LIST", callback=options.parse_elo, help="Guessed ratings, in config order."
)
@options.goal
@options.place
@options.concurrency
def estimate(target: Path, elo: list[float] | None, **overrides: object) -> None:
    """Say how many games and hours the goal is likely to take."""
    found = make_estimate(target, overrides, elo, output.emit)
    if isinstance(found, SprtEstimate):
        planning.print_sprt_estimate(found, output.console())
    else:
        planning.print_estimate(found, output.console())

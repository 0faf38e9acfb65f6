"""`tourney rate`."""

import math
from pathlib import Path

import click

from tourney.cli import options, output
from tourney.ranking.settings import RatingSettings
from tourney.tools.rate import rate as rate_files


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.PATH, metavar="FILE...")
@options.as_json
@options.los
@click.option("-o", "--output", "path", type=options.PATH, help="Also write an HTML report.")
@click.option("--anchor", metavar="NAME", help="The engine whose rating is fixed.")
@click.option("--anchor-elo", type=click.FloatRange(-10_000, 10_000), help="Its rating; default 0.")
@click.option("--advantage", is_flag=True, help="Fit a first-move advantage.")
def rate(
    files: tuple[Path, ...],
    json: bool,
    los: bool,
    path: Path | None,
    anchor: str | None,
    anchor_elo: float | None,
    advantage: bool,
) -> None:
    """Estimate ratings from other runners' PGN, CSA or KIF files, or folders."""
    if anchor_elo is not None and (not anchor or math.isnan(anchor_elo)):
        raise click.UsageError("--anchor-elo takes a number, and needs --anchor")
    settings = RatingSettings(anchor=anchor, anchor_elo=anchor_elo or 0, advantage=advantage)
    standings = rate_files(files, settings, output.tell)
    if path:
        output.write_report(standings, path, files)
    output.show(standings, json, los)

"""`tourney rate`."""

import math
import os
from datetime import datetime
from pathlib import Path

import click

from tourney.cli import options, output
from tourney.ranking.settings import RatingSettings
from tourney.tools.rate import RateOptions
from tourney.tools.rate import rate as rate_files
from tourney.tools.rating.sources import find_sources

_DATE = click.DateTime(["%Y-%m-%d", "%Y.%m.%d", "%Y/%m/%d", "%Y-%m", "%Y"])


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.PATH, metavar="FILE...")
@options.as_json
@options.los
@options.standings_format
@click.option("-o", "--output", "path", type=options.PATH, help="Also write an HTML report.")
@click.option("--anchor", metavar="NAME", help="The engine whose rating is fixed.")
@click.option("--anchor-elo", type=click.FloatRange(-10_000, 10_000), help="Its rating; default 0.")
@click.option("--advantage", is_flag=True, help="Fit a first-move advantage.")
@click.option("--alias", "aliases", multiple=True, metavar="OLD=NEW", help="Rate OLD as NEW.")
@click.option(
    "--min-games", type=click.IntRange(0), default=0, help="List only players with this many games."
)
@click.option("--since", type=_DATE, metavar="DATE", help="Only games from this YYYY-MM-DD on.")
@click.option(
    "--encoding", callback=options.parse_encoding, metavar="NAME", help="Default: detected."
)
def rate(
    files: tuple[Path, ...],
    json: bool,
    los: bool,
    format: str | None,
    path: Path | None,
    anchor: str | None,
    anchor_elo: float | None,
    advantage: bool,
    aliases: tuple[str, ...],
    min_games: int,
    since: datetime | None,
    encoding: str | None,
) -> None:
    """Estimate ratings from PGN, CSA or KIF files, logs, or folders of them."""
    options.check_one_format(json, los, format)
    if anchor_elo is not None and (not anchor or math.isnan(anchor_elo)):
        raise click.UsageError("--anchor-elo takes a number, and needs --anchor")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # scipy's threads crawl on a busy machine
    standings = rate_files(
        files,
        RatingSettings(anchor=anchor, anchor_elo=anchor_elo or 0, advantage=advantage),
        RateOptions(aliases, min_games, since.date() if since else None, encoding),
        output.warn,
    )
    if path:
        output.write_report(standings, path, [*files, *find_sources(files, lambda _: None)])
    output.show(standings, json, los, format)

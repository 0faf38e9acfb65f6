"""`tourney rate`."""

import math
from datetime import datetime
from pathlib import Path

import click

from tourney.cli import options, output
from tourney.records.reading import Selection
from tourney.records.sources import find_sources
from tourney.tools.rate import RateOptions
from tourney.tools.rate import rate as rate_files

_ELO = click.FloatRange(-10_000, 10_000)
_DATE = click.DateTime(["%Y-%m-%d", "%Y.%m.%d", "%Y/%m/%d", "%Y-%m", "%Y"])


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.PATH, metavar="FILE...")
@options.as_json
@options.los
@options.table_format
@click.option("-o", "--output", "path", type=options.PATH, help="Also write an HTML report.")
@click.option(
    "--anchor", "anchors", multiple=True, metavar="NAME", help="Fix this player's rating."
)
@click.option(
    "--anchor-elo",
    "elos",
    multiple=True,
    type=_ELO,
    metavar="ELO",
    help="That rating. Repeat both for more players.",
)
@click.option("--advantage", is_flag=True, help="Fit a first-move advantage.")
@click.option("--alias", "aliases", multiple=True, metavar="OLD=NEW", help="Rate OLD as NEW.")
@click.option(
    "--min-games", type=click.IntRange(0), default=0, help="List only players with this many games."
)
@click.option("--since", type=_DATE, metavar="DATE", help="Only games from this YYYY-MM-DD on.")
@click.option(
    "--tc", "controls", multiple=True, metavar="TC", help="Only games at this time control."
)
@click.option(
    "--encoding", callback=options.parse_encoding, metavar="NAME", help="Default: detected."
)
def rate(
    files: tuple[Path, ...],
    json: bool,
    los: bool,
    format: str | None,
    path: Path | None,
    anchors: tuple[str, ...],
    elos: tuple[float, ...],
    advantage: bool,
    aliases: tuple[str, ...],
    min_games: int,
    since: datetime | None,
    controls: tuple[str, ...],
    encoding: str | None,
) -> None:
    """Estimate ratings from PGN, CSA or KIF files, logs or folders."""
    options.check_one_format(json, los, format)
    fixed = _in_pairs(anchors, elos)
    selection = Selection(aliases, since.date() if since else None, encoding, controls)
    standings = rate_files(files, RateOptions(selection, fixed, advantage, min_games), output.warn)
    if path:
        output.write_report(standings, path, [*files, *find_sources(files, lambda _: None)])
    output.show(standings, json, los, format)


def _in_pairs(anchors: tuple[str, ...], elos: tuple[float, ...]) -> list[tuple[str, float]]:
    if (elos and not anchors) or any(map(math.isnan, elos)):
        raise click.UsageError("--anchor-elo takes a number, and needs --anchor")
    if len(anchors) == 1 and not elos:
        elos = (0.0,)
    if len(anchors) != len(elos):
        given = f"{len(anchors)} --anchor and {len(elos)} --anchor-elo"
        raise click.UsageError(f"give one --anchor-elo for each --anchor; there are {given}")
    return [(name, elo) for name, elo in zip(anchors, elos, strict=True) if name or elo]

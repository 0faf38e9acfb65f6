"""The commands that read results: status, report, export, verify and rate."""

import contextlib
import math
import sys
from pathlib import Path

import click

from tourney.cli import options, output
from tourney.cli.output import Exit
from tourney.tournament import log
from tourney.tournament.rate import rate as rate_files
from tourney.tournament.records import LoggedRatings
from tourney.tournament.runner import REPORT
from tourney.tournament.verify import verify as verify_log
from tourney.views import export as exports


@click.command()
@options.target
@options.as_json
@options.los
def status(target: Path, json: bool, los: bool) -> None:
    """Show the standings, also while a run is going."""
    output.show(log.read_standings(log.find(target)), json, los)


@click.command()
@options.target
@click.option("-o", "--output", "path", type=options.PATH, help="Default: in the log folder.")
def report(target: Path, path: Path | None) -> None:
    """Write the report, one HTML file."""
    folder = log.find(target)
    output.write_report(log.read_standings(folder), path := path or folder / REPORT)
    output.say(f"Wrote {path}")


@click.command()
@options.target
@click.option("--format", required=True, type=click.Choice(exports.FORMATS, case_sensitive=False))
@click.option("-o", "--output", "path", type=options.PATH, help="Default: standard output.")
@click.option("--engine", "engines", multiple=True, metavar="NAME", help="Only its games.")
@click.option("--pair", nargs=2, metavar="NAME NAME", help="Only games between these two.")
@click.option(
    "--ending", "endings", multiple=True, metavar="REASON", help="Such as checkmate or forfeit."
)
def export(
    target: Path,
    format: str,
    path: Path | None,
    engines: tuple[str, ...],
    pair: tuple[str, str] | None,
    endings: tuple[str, ...],
) -> None:
    """Write out the games."""
    folder = log.find(target)
    with contextlib.suppress(BrokenPipeError):
        count = exports.export(
            folder, format, path, sys.stdout.buffer, engines=engines, pair=pair, endings=endings
        )
        if path or not count:
            output.tell(f"Wrote {count:,} games" + (f" to {path}" if path else ""))


@click.command()
@options.target
def verify(target: Path) -> Exit:
    """Replay every game and recompute the certificate."""
    verdict = verify_log(log.find(target))
    for problem in verdict.problems:
        output.say(f"FAILED: {problem}")
    if verdict.problems:
        return Exit.FAULT
    output.say(f"Verified: all {verdict.games:,} games follow the rules, and every claim holds.")
    if verdict.on_trust:
        output.say(
            f"The results of {verdict.on_trust:,} games rest on tablebases, not checked here."
        )
    return Exit.DONE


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
    settings = LoggedRatings(anchor=anchor, anchor_elo=anchor_elo or 0, advantage=advantage)
    standings = rate_files(files, settings, output.tell)
    if path:
        output.write_report(standings, path)
    output.show(standings, json, los)


COMMANDS = (status, report, export, verify, rate)

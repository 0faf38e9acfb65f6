"""`tourney status`."""

from pathlib import Path

import click

from tourney.cli import options, output
from tourney.config.ranking import checked_overrides
from tourney.tools.target import find_log, read_result
from tourney.tuning.status import is_tuning


@click.command()
@options.target
@options.as_json
@options.los
@options.standings_format
@click.option("--margin", type=float, help="Judge the same games by this margin.")
@click.option("--top", type=int, help="Judge the same games by this many first places.")
def status(
    target: Path, json: bool, los: bool, format: str | None, margin: float | None, top: int | None
) -> None:
    """Show the standings, also while a run is going."""
    options.check_one_format(json, los, format)
    checked_overrides({"margin": margin, "top": top})
    folder = find_log(target)
    asks_more = los or format not in (None, "openbench") or margin is not None or top is not None
    if asks_more and is_tuning(folder):
        raise click.UsageError("the status of a tuning takes only --json or --format openbench")
    output.show(read_result(folder, margin, top), json, los, format)

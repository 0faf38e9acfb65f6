"""`tourney status`."""

from pathlib import Path

import click

from tourney.cli import options, output
from tourney.config.ranking import checked_overrides
from tourney.text.phrases import listed
from tourney.tools.target import find_log, is_folder_of_logs, logs_in, read_result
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
    """Show the standings, also during a run, or list a folder's logs."""
    options.check_one_format(json, los, format)
    checked_overrides({"margin": margin, "top": top})
    if is_folder_of_logs(target):
        if los or format or margin is not None or top is not None:
            raise click.UsageError("the status of a folder of logs takes only --json")
        _list(target, json)
        return
    folder = find_log(target)
    asks_more = los or format not in (None, "openbench") or margin is not None or top is not None
    if asks_more and is_tuning(folder):
        raise click.UsageError("the status of a tuning takes only --json or --format openbench")
    output.show(read_result(folder, margin, top), json, los, format)
    inside = list(logs_in(folder))
    if inside:
        output.tell(f"This is the folder's own log. It also holds {listed(inside)}.", "dim")


def _list(folder: Path, json: bool) -> None:
    from tourney.views.listing import Listing, rows_as_json
    from tourney.views.terminal.listing import print_listing

    rows = Listing(folder).rows(logs_in(folder))
    if json:
        output.say_json(rows_as_json(rows))
    else:
        print_listing(rows, output.console())

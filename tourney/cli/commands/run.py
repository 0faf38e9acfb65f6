"""`tourney run`."""

from pathlib import Path

import click

from tourney.cli import options, output, signals
from tourney.cli.cluster_options import with_cluster
from tourney.cli.output import Exit
from tourney.cluster.access import ClusterAccess
from tourney.config.toml_file import log_of, read_table
from tourney.runner.run import run_ranking
from tourney.runner.setup import RunOptions
from tourney.views.terminal.live import Display
from tourney.views.web.background import serving


@click.command()
@click.argument("config", type=options.PATH)
@options.as_json
@click.option("--follow", is_flag=True, help="Take in new engines, and wait for more at the goal.")
@click.option("--serve", is_flag=True, help="Show the run in a browser, as `tourney serve` does.")
@options.session
@options.goal
@options.forfeits
@options.method
@with_cluster
def run(
    config: Path,
    json: bool,
    fresh: bool,
    follow: bool,
    serve: bool,
    log: Path | None,
    until: float | None,
    traffic: bool,
    cluster: ClusterAccess | None,
    **overrides: object,
) -> Exit:
    """Start a tournament, or continue it from its log."""
    if serve:
        folder = log or log_of(config, read_table(config).get("log"))
        url = click.get_current_context().with_resource(serving(folder))
        output.tell(f"Watch the games at {url}")
    overrides |= {"log": log and str(log.absolute())}
    settings = RunOptions(overrides, fresh, until, traffic, cluster, follow)
    with Display(output.console(stderr=True)) as display:
        standings, fault = run_ranking(config, settings, display, signals.execute)
    output.show_ending(standings, json)
    if fault:
        raise fault
    return output.exit_status(standings)

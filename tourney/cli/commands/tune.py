"""`tourney tune`."""

from pathlib import Path

import click

from tourney.cli import options, output, signals
from tourney.cli.cluster_options import with_cluster
from tourney.cli.output import Exit
from tourney.cluster.access import ClusterAccess
from tourney.config.loading import ConfigSource
from tourney.runner.setup import RunOptions
from tourney.tuning.run import run_tuning
from tourney.views.terminal.live import Display


@click.command()
@click.argument("config", type=options.PATH)
@options.as_json
@options.session
@with_cluster
def tune(
    config: Path,
    json: bool,
    fresh: bool,
    log: Path | None,
    until: float | None,
    traffic: bool,
    cluster: ClusterAccess | None,
    **overrides: object,
) -> Exit:
    """Tune an engine's numeric options by SPSA, or continue a tuning."""
    overrides |= {"log": log and str(log.absolute())}
    settings = RunOptions(overrides, fresh, until, traffic, cluster)
    with Display(output.console(stderr=True)) as display:
        status, fault = run_tuning(ConfigSource(config), settings, display, signals.execute)
    output.show_ending(status, json)
    if fault:
        raise fault
    return output.exit_status(status)

"""`tourney run`."""

from pathlib import Path

import click

from tourney.cli import options, output, signals
from tourney.cli.output import Exit
from tourney.cluster.access import ClusterAccess
from tourney.runner.run import Options, RunStopped, run_tournament
from tourney.standings.table import GOAL_MET, State
from tourney.views.terminal.live import Display

_EXITS = dict.fromkeys(GOAL_MET, Exit.DONE) | {State.INTERRUPTED: Exit.INTERRUPTED}


@click.command()
@click.argument("config", type=options.PATH)
@options.as_json
@click.option("--fresh", is_flag=True, help="Set the old log aside and start again.")
@click.option("--log", type=options.PATH, metavar="DIR", help="The log folder to use.")
@options.concurrency
@click.option("--max-time", metavar="TIME", help="Stop after this long, such as 8h.")
@click.option("--until", metavar="HH:MM", callback=options.parse_until, help="Stop at this time.")
@options.goal
@options.method
@click.option("--traffic", is_flag=True, help="Log all engine traffic in the log folder.")
@click.option("--workers", type=click.IntRange(1, 512), help="Play in this many local processes.")
@click.option("--cluster", metavar="ADDRESS", help="Play on the Dask cluster at this address.")
@click.option("--tls-ca-file", type=options.FILE, help="The cluster's certificate authority.")
@click.option("--tls-cert", type=options.FILE, help="Our certificate.")
@click.option("--tls-key", type=options.FILE, help="Its key.")
@click.option("--insecure", is_flag=True, help="Allow a remote cluster without TLS.")
def run(
    config: Path,
    json: bool,
    fresh: bool,
    log: Path | None,
    until: float | None,
    traffic: bool,
    workers: int | None,
    cluster: str | None,
    tls_ca_file: Path | None,
    tls_cert: Path | None,
    tls_key: Path | None,
    insecure: bool,
    **overrides: object,
) -> Exit:
    """Start a tournament, or continue it from its log."""
    access = ClusterAccess(cluster, workers, tls_ca_file, tls_cert, tls_key, insecure)
    if cluster is not None and workers:
        raise click.UsageError("use either --cluster or --workers")
    if cluster is None and access != ClusterAccess(workers=workers):
        raise click.UsageError("--tls-* and --insecure go with --cluster")
    stopped = None
    with Display(output.console(stderr=True)) as display:
        settings = Options(
            overrides | {"log": log and str(log.absolute())},
            fresh,
            until,
            traffic,
            access if access != ClusterAccess() else None,
            display.notify,
            display.show,
        )
        try:
            standings, _ = run_tournament(config, settings, signals.execute)
        except RunStopped as error:
            standings, stopped = error.standings, error
    output.show_ending(standings, json)
    if stopped:
        raise stopped
    return _EXITS.get(standings.state, Exit.BUDGET)

"""What the commands that play games share: where and how they play, and how they end."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from tourney.cli import options, output
from tourney.cli.output import Exit
from tourney.cluster.access import ClusterAccess
from tourney.runner.setup import RunOptions
from tourney.runner.tournament import RunResult
from tourney.views.web.background import serving


def with_settings(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the cluster's flags, and turns those and `options.session`'s into `settings`."""

    @click.option(
        "--workers",
        type=click.IntRange(1, 512),
        help="Try out a cluster, with this many workers on this machine.",
    )
    @click.option("--cluster", metavar="ADDRESS", help="Play on the Dask cluster at this address.")
    @click.option("--tls-ca-file", type=options.FILE, help="The cluster's certificate authority.")
    @click.option("--tls-cert", type=options.FILE, help="Our certificate.")
    @click.option("--tls-key", type=options.FILE, help="Its key.")
    @click.option("--insecure", is_flag=True, help="Allow a remote cluster without TLS.")
    @functools.wraps(command)
    def joined(
        workers: int | None,
        cluster: str | None,
        tls_ca_file: Path | None,
        tls_cert: Path | None,
        tls_key: Path | None,
        insecure: bool,
        fresh: bool,
        until: float | None,
        traffic: bool,
        log: Path | None,
        **others: object,
    ) -> Any:
        access = ClusterAccess(cluster, workers, tls_ca_file, tls_cert, tls_key, insecure)
        if cluster is not None and workers:
            raise click.UsageError("use either --cluster or --workers")
        if cluster is None and access != ClusterAccess(workers=workers):
            raise click.UsageError("--tls-* and --insecure go with --cluster")
        elsewhere = access if access != ClusterAccess() else None
        settings = RunOptions({}, fresh, until, traffic, elsewhere)
        return command(settings=settings, log=log and str(log.absolute()), **others)

    return joined


def serve(*logs: Path) -> None:
    """Until the command ends. They need not exist yet."""
    url = click.get_current_context().with_resource(serving(*logs))
    output.tell(f"Watch the games at {url}")


def end(
    result: RunResult, json: bool, if_failed: Exit = Exit.DONE, format: str | None = None
) -> Exit:
    """Shows the standings, and then raises any fault."""
    output.show_ending(result.standings, json, format)
    if result.fault:
        raise result.fault
    return output.exit_status(result.standings, if_failed)

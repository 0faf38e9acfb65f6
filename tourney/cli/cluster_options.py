"""The flags that say where games are played."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from tourney.cli import options
from tourney.cluster.access import ClusterAccess


def with_cluster(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command is given them all as `cluster`, which is None for this machine alone."""

    @click.option(
        "--workers", type=click.IntRange(1, 512), help="Play in this many local processes."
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
        **others: object,
    ) -> Any:
        access = ClusterAccess(cluster, workers, tls_ca_file, tls_cert, tls_key, insecure)
        if cluster is not None and workers:
            raise click.UsageError("use either --cluster or --workers")
        if cluster is None and access != ClusterAccess(workers=workers):
            raise click.UsageError("--tls-* and --insecure go with --cluster")
        return command(cluster=access if access != ClusterAccess() else None, **others)

    return joined

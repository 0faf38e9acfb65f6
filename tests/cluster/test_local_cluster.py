"""The cluster of `--workers` serves only the run that started it."""

import asyncio
import http.client
import ssl
import sys

import psutil
import pytest
from distributed import Security
from distributed.core import rpc

from tests.helpers import UNDER_WINE, wait_for
from tourney.cluster.local_cluster import LocalCluster


def listening(process):
    return {c.laddr for c in process.net_connections() if c.status == psutil.CONN_LISTEN}


async def answers(address, security):
    try:
        async with rpc(address, timeout=1, connection_args=security) as server:
            return bool(await asyncio.wait_for(server.identity(), 10))
    except (OSError, TimeoutError):
        return False


def http_status(port, path):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    try:
        connection.request("GET", path)
        return connection.getresponse().status
    except (OSError, http.client.HTTPException):
        return None
    finally:
        connection.close()


async def check(cluster, address):
    processes = [psutil.Process(each.pid) for each in cluster._processes]
    processes += [child for each in processes for child in each.children()]  # a launcher's

    def sockets():
        return set().union(*map(listening, processes))

    await asyncio.to_thread(wait_for, lambda: len(sockets()) >= 4)
    assert {host for host, _ in sockets()} == {"127.0.0.1"}
    ports = [port for _, port in sockets()]
    for port in ports:
        for path in ("/health", "/metrics", "/json/identity.json", "/info/main/workers.html"):
            assert http_status(port, path) in (None, 404)
    dask_ports = [port for port in ports if not http_status(port, "/")]
    assert len(dask_ports) == 2
    assert address in [f"tls://127.0.0.1:{port}" for port in dask_ports]

    ca_file, cert, key = cluster.tls_files
    own = Security(tls_ca_file=str(ca_file), tls_client_cert=str(cert), tls_client_key=str(key))
    other = Security.temporary()
    other.tls_ca_file = str(ca_file)
    anonymous = ssl.create_default_context(cafile=ca_file)
    anonymous.check_hostname = False
    anonymous.verify_flags &= ~ssl.VERIFY_X509_STRICT
    for port in dask_ports:
        tls = f"tls://127.0.0.1:{port}"
        assert await answers(tls, own.get_connection_args("client"))
        assert not await answers(tls, other.get_connection_args("client"))
        assert not await answers(tls, {"ssl_context": anonymous})
        assert not await answers(f"tcp://127.0.0.1:{port}", {})

    secret = key.read_text().splitlines()[1]
    assert not any(secret in f"{each.cmdline()} {each.environ()}" for each in processes)
    assert sys.platform == "win32" or not (key.stat().st_mode | key.parent.stat().st_mode) & 0o077


@pytest.mark.skipif(UNDER_WINE, reason="Wine does not say whose a socket is")
@pytest.mark.slow
def test_a_client_without_the_credentials_is_turned_away_from_every_port():
    async def main():
        cluster = LocalCluster()
        try:
            await check(cluster, await cluster.start(workers=1, slots=1, cpus_per_game=1))
        finally:
            await cluster.stop()
        assert not cluster.tls_files[-1].exists()

    asyncio.run(main())

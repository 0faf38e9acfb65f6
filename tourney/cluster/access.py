"""Which cluster to use, and whether it is safe to. Nothing here connects or looks up a name."""

import importlib.util
import ipaddress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from tourney.config.config import Config
from tourney.engines.hardware import Hardware
from tourney.errors import InputError
from tourney.runner.pool import Pool

_DASK_PORT = 8786


@dataclass(frozen=True)
class ClusterAccess:
    address: str | None = None  # of a running scheduler
    workers: int | None = None  # or so many of our own, on this machine
    ca_file: Path | None = None
    cert: Path | None = None
    key: Path | None = None
    insecure: bool = False

    def url(self) -> str:
        """The scheduler's full address. Raises InputError if using it would not be safe."""
        assert self.address is not None
        files = (self.ca_file, self.cert, self.key)
        default = "tls" if any(files) else "tcp"
        try:
            parts = urlsplit(
                self.address if "://" in self.address else f"{default}://{self.address}"
            )
            host, port = parts.hostname, parts.port or _DASK_PORT
        except ValueError:
            host = None
        if not host or parts.scheme not in ("tcp", "tls") or "@" in parts.netloc:
            raise InputError(f"--cluster: {self.address!r} is not an address like tls://HOST:8786")
        if parts.scheme == "tls" and not all(files):
            raise InputError("mutual TLS needs all of --tls-ca-file, --tls-cert and --tls-key")
        if parts.scheme == "tcp" and any(files):
            raise InputError("--cluster: with certificates, the address starts with tls://")
        if parts.scheme == "tcp" and not self.insecure and not _is_loopback(host):
            raise InputError(
                f"--cluster: {host} is not loopback, and a Dask cluster runs whatever it is sent. "
                "Use mutual TLS (tls://, --tls-ca-file, --tls-cert and --tls-key), or pass "
                "--insecure if you trust everyone on the network"
            )
        return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}:{port}"

    def check(self, config: Config, traffic: bool) -> None:
        flag = "--workers" if self.workers else "--cluster"
        if self.address is not None:
            self.url()
        needed = ["distributed", "cryptography"] if self.workers else ["distributed"]
        if not all(map(importlib.util.find_spec, needed)):
            raise InputError(
                f"{flag} needs Dask and the rest of the extra tourney[cluster]: "
                'in the checkout, run pip install ".[cluster]"'
            )
        if config.affinity:
            raise InputError(f"affinity: does not apply with {flag}; pin the workers themselves")
        if traffic:
            raise InputError(f"--traffic: does not apply with {flag}")

    def slots(self, local: int) -> int | None:
        """How many games to ask for, if we decide that: at least one for each of our workers."""
        return max(local, self.workers) if self.workers else None

    def new_pool(self, slots: int | None, cpus_per_game: int, hardware: Hardware) -> Pool:
        from tourney.cluster.pool import ClusterPool, LocalClusterPool

        if self.workers and slots:
            return LocalClusterPool(cpus_per_game, hardware, min(self.workers, slots), slots)
        files = [file for file in (self.ca_file, self.cert, self.key) if file]
        return ClusterPool(cpus_per_game, hardware, self.url(), files)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

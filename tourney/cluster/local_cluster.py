"""A Dask scheduler and workers of our own, as processes on this machine's loopback.

They run whatever they are sent, and every user of the machine can reach loopback. So they talk only
in mutual TLS, with a key that is made for this run and kept in a folder that only we can read.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from distributed import Security

from tourney.engines.process.reaper import Reaper
from tourney.errors import RunError

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
_SETTINGS = {
    "DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES": "[]",
    "DASK_DISTRIBUTED__WORKER__HTTP__ROUTES": "[]",
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__SCHEDULER__WORK_STEALING": "False",
    "DASK_DISTRIBUTED__SCHEDULER__REUSE_BROADCAST_COMM": "True",
}
_STARTUP = 120


class LocalCluster:
    def __init__(self) -> None:
        self._reaper = Reaper()
        self._folder = tempfile.TemporaryDirectory(prefix="tourney-", ignore_cleanup_errors=True)
        self._output = Path(self._folder.name, "output")
        cert, key = Path(self._folder.name, "cert.pem"), Path(self._folder.name, "key.pem")
        self.tls_files = cert, cert, key  # the certificate is its own authority
        self._processes: list[subprocess.Popen[bytes]] = []  # the scheduler, then the workers

    async def start(self, workers: int, slots: int, cpus_per_game: int) -> str:
        """Shares the slots out. Returns the scheduler's address."""
        await asyncio.to_thread(self._make_credentials)
        card = Path(self._folder.name, "scheduler.json")
        self._spawn("scheduler", "--port", "0", "--scheduler-file", str(card))
        for _ in range(_STARTUP * 10):
            try:
                address = str(json.loads(card.read_bytes())["address"])
                break
            except (OSError, ValueError):
                self._check(self._processes, "the local Dask scheduler did not start")
                await asyncio.sleep(0.1)
        else:
            raise RunError("the local Dask scheduler did not start in time")
        for number in range(workers):
            threads = len(range(number, slots, workers)) * cpus_per_game
            self._spawn(
                *("worker", address, "--no-nanny", "--memory-limit", "0"),
                *("--name", f"local-{number + 1}", "--nthreads", str(threads)),
                *("--local-directory", self._folder.name),
            )
        return address

    def check(self, left_out: int) -> None:
        """Raises RunError if no worker can play. Unlike on a real cluster, no other will come."""
        workers = self._processes[1:]
        self._check(workers, "every local worker has exited")
        if left_out >= sum(worker.poll() is None for worker in workers):
            raise RunError("no local worker can play")

    async def stop(self) -> None:
        for process in reversed(self._processes):
            self._reaper.kill(process)
            await asyncio.to_thread(process.wait)
            if process.stdin:
                process.stdin.close()
        self._reaper.close()
        self._folder.cleanup()

    def _make_credentials(self) -> None:
        security = Security.temporary()
        _, cert, key = self.tls_files
        cert.write_text(security.tls_client_cert)
        key.touch(mode=0o600)
        key.write_text(security.tls_client_key)

    def _spawn(self, role: str, *args: str) -> None:
        ca_file, cert, key = map(str, self.tls_files)
        argv = [sys.executable, "-P", "-m", f"distributed.cli.dask_{role}", *args, *_LOOPBACK]
        argv += ["--protocol=tls", "--tls-ca-file", ca_file, "--tls-cert", cert, "--tls-key", key]
        with self._output.open("ab") as output:
            self._processes.append(self._reaper.spawn(argv, ".", _SETTINGS, output.fileno()))

    def _check(self, processes: list["subprocess.Popen[bytes]"], complaint: str) -> None:
        if all(process.poll() is not None for process in processes):
            said = self._output.read_text(errors="replace").splitlines()[-5:]
            raise RunError("\n    ".join([complaint, *said]))

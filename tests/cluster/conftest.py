"""Real Dask processes, bound to loopback."""

import contextlib
import json
import sys

import pytest

from tests.helpers import Background, wait_for

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster(contextlib.ExitStack):
    def __init__(self, folder, *flags):
        super().__init__()
        self._folder, self._flags = folder, flags

    def start(self):
        card = self._folder / "scheduler.json"
        self.scheduler = self._spawn("scheduler", "--port", 0, "--scheduler-file", card)
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        self.address = json.loads(card.read_text())["address"]
        return self

    def worker(self, name, threads=1, flags=(), **keys):
        flags += ("--name", name, "--nthreads", threads, "--local-directory", self._folder)
        return self._spawn("worker", self.address, "--no-nanny", *flags, **keys)

    def _spawn(self, role, *args, **keys):
        argv = [sys.executable, "-m", "dask", role, *args, *LOOPBACK, *self._flags]
        output = self.enter_context((self._folder / "dask.log").open("a"))
        return self.enter_context(Background(argv, stdout=output, stderr=output, **keys))


@pytest.fixture
def start_cluster(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda *flags: stack.enter_context(Cluster(tmp_path, *flags)).start()


@pytest.fixture
def cluster(start_cluster):
    return start_cluster()

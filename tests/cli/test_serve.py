"""`tourney serve` and `run --serve`, as a user starts them."""

import json
import re
import socket
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from tests.helpers import (
    OLD_LOGS,
    TOURNEY,
    Background,
    ladder,
    running,
    tourney,
    tourney_json,
    wait_for,
    write_config,
)

pytestmark = pytest.mark.slow


def get(url):
    try:
        with build_opener(ProxyHandler({})).open(url, timeout=60) as response:
            return response.read().decode()
    except HTTPError as error:
        return error.read().decode()


def test_it_prints_its_url_and_listens_on_loopback():
    log = OLD_LOGS / "v1-chess"
    with Background([*TOURNEY, "serve", log, "--port", 0]) as server:
        url = server.process.stdout.readline().strip()
        assert json.loads(get(f"{url}api/status")) == tourney_json("status", log)
        connections = psutil.Process(server.process.pid).net_connections()
        if sys.platform == "win32":  # Wine does not say whose a socket is
            connections = [each for each in psutil.net_connections() if f":{each.laddr[1]}/" in url]
        listening = [each.laddr for each in connections if each.status == psutil.CONN_LISTEN]
        assert [f"http://{host}:{port}/" for host, port in listening] == [url]
        assert url.startswith("http://127.0.0.1:")
        server.interrupt()
        server.finish(expect=130)


def test_a_port_in_use_and_a_damaged_log_are_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = tourney("serve", OLD_LOGS / "v1-chess", "--port", port, expect=2)
    assert f"cannot listen on 127.0.0.1, port {port}" in done.stderr
    (tmp_path / "journal.jsonl").write_text("junk\n")
    assert "line 1" in tourney("serve", tmp_path, "--port", 0, expect=2).stderr


def test_a_run_shows_its_games_in_progress_and_its_server_dies_with_it(tmp_path):
    config = write_config(tmp_path, ladder("--sleep", 0.2), concurrency=1)
    with running(config, "--serve") as run:
        lines = iter(run.process.stderr.readline, "")
        url = next(found[0] for line in lines if (found := re.search(r"http://\S+/", line)))
        wait_for(lambda: "<game-board" in get(f"{url}fragments/live"))
        run.process.kill()
        wait_for(lambda: all(each.status() == psutil.STATUS_ZOMBIE for each in run.family()))

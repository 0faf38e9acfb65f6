"""Refusals that come before any connection."""

import importlib.util
import socket
from pathlib import Path

import pytest

from tests.helpers import Heard, ladder, write_config
from tourney.cluster.access import ClusterAccess
from tourney.errors import InputError
from tourney.runner.run import run_ranking
from tourney.runner.setup import RunOptions

TLS = {"ca_file": Path("ca.pem"), "cert": Path("me.pem"), "key": Path("me.key")}


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    def forbidden(*args, **keys):
        pytest.fail("tried to reach the network")

    pair = socket.socketpair()  # for the event loop; Windows connects its ends over loopback
    monkeypatch.setattr(socket, "socketpair", lambda: pair)
    monkeypatch.setattr(socket, "getaddrinfo", forbidden)
    monkeypatch.setattr(socket.socket, "connect", forbidden)
    with pair[0], pair[1]:
        yield


@pytest.mark.parametrize(
    ("access", "url"),
    [
        (ClusterAccess("127.0.0.1"), "tcp://127.0.0.1:8786"),
        (ClusterAccess("tcp://[::1]:9"), "tcp://[::1]:9"),
        (ClusterAccess("LocalHost:9"), "tcp://localhost:9"),
        (ClusterAccess("head.invalid", **TLS), "tls://head.invalid:8786"),
        (ClusterAccess("head.invalid:9", insecure=True), "tcp://head.invalid:9"),
    ],
)
def test_an_accepted_address(access, url):
    assert access.url() == url


@pytest.mark.parametrize(
    ("access", "expected"),
    [
        (ClusterAccess("tcp://head.invalid:8786"), "not loopback"),
        (ClusterAccess("127.0.0.1.invalid"), "not loopback"),
        (ClusterAccess("127.0.0.1@head.invalid"), "not an address"),
        (ClusterAccess("ws://localhost"), "not an address"),
        (ClusterAccess(""), "not an address"),
        (ClusterAccess("tls://head.invalid", cert=Path("me.pem")), "needs all of"),
        (ClusterAccess("tcp://head.invalid", **TLS), "starts with tls://"),
    ],
)
def test_a_refused_address_stops_a_run_before_it_has_a_log(tmp_path, access, expected):
    with pytest.raises(InputError, match=expected):
        run_ranking(write_config(tmp_path, ladder()), RunOptions(cluster=access), Heard())
    assert not (tmp_path / "logs").exists()


def test_without_dask_the_flag_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[cluster\]"'):
        run_ranking(
            write_config(tmp_path, ladder()), RunOptions(cluster=ClusterAccess(workers=2)), Heard()
        )

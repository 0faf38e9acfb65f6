from types import SimpleNamespace

import distributed  # noqa: F401 (a worker has its defaults loaded)
import pytest

from tourney.cluster.worker import engine_environment


@pytest.mark.parametrize("nanny", [None, "tcp://127.0.0.1:1"])
def test_engines_lose_only_what_dasks_nanny_has_set(monkeypatch, nanny):
    for name, value in {"OMP_NUM_THREADS": "8", "MKL_NUM_THREADS": "1"}.items():
        monkeypatch.setenv(name, value)
    found = engine_environment(SimpleNamespace(nanny=nanny))
    assert (found["OMP_NUM_THREADS"], found.get("MKL_NUM_THREADS")) == ("8", None if nanny else "1")

import contextlib
import inspect
import os
from pathlib import Path

import pytest

from tests.helpers import admitted, write_config
from tests.repositories import needs_git, repo  # noqa: F401
from tourney import system
from tourney.builds import transfer
from tourney.cluster import worker
from tourney.cluster.builds import BuildSender
from tourney.config.loading import load
from tourney.engines.identity.guard import EngineSetup
from tourney.errors import RunError


@needs_git
@pytest.mark.slow
def test_a_worker_without_the_cache_is_sent_each_build_once(repo, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr(transfer, "_PARCEL", 1000)
    repo.write("nets/big.txt", "0123456789" * 250)
    repo.commit("Begin", in_build="open('main.o', 'w')")
    config = write_config(tmp_path, [repo.section("main", "HEAD")])
    setups = [EngineSetup(each.known, load(config).conditions) for each in admitted(config).engines]
    calls = []

    @contextlib.contextmanager
    def on_the_worker():
        (tmp_path / "cache").rename(tmp_path / "hidden")
        with monkeypatch.context() as patch:
            patch.setenv("XDG_CACHE_HOME", str(tmp_path / "theirs"))
            try:
                yield
            finally:
                (tmp_path / "hidden").rename(tmp_path / "cache")

    async def call(_, function, *args):
        calls.append(function)
        with on_the_worker():
            answer = function(*args)
            return await answer if inspect.isawaitable(answer) else answer

    (tmp_path / "theirs").touch()
    with pytest.raises(RunError, match="cannot send it the build of 'main'"):
        system.run(BuildSender(call).send(setups))
    (tmp_path / "theirs").unlink()
    for _ in range(2):
        system.run(BuildSender(call).send(setups))
    assert calls.count(transfer.keep) == 1
    with on_the_worker():
        spec = worker._find_build(setups[1]).engine.spec
    copy = Path(spec.folder)
    assert copy.is_relative_to(tmp_path / "theirs")
    assert (copy / "nets/big.txt").read_bytes() == b"0123456789" * 250
    assert os.access(copy / spec.command, os.X_OK)
    assert not {".git", "main.o"} & {path.name for path in copy.iterdir()}

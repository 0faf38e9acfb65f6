"""What Windows is documented to do and Wine may not, simulated on any system."""

import asyncio
import errno
import io
import math
import os
import selectors
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.helpers import ONE_PLY, fixture_of, mock_spec, setups_of
from tourney import system
from tourney.admission import snapshots
from tourney.cluster.worker import HostedPool, Request
from tourney.engines import locate
from tourney.engines.conditions import Conditions
from tourney.engines.hardware import Hardware
from tourney.engines.process import stopwatch
from tourney.engines.spec import EngineSpec
from tourney.games.registry import start_position
from tourney.games.rules import Opening, Rules
from tourney.log.decoder import decode_game
from tourney.play.job import Job
from tourney.runner.pool import Slot
from tourney.simulation import parallel
from tourney.system import pipes, windows_quoting

STEP = 1 / 64


class CoarseLoop(asyncio.SelectorEventLoop):
    """Its clock moves in steps of 15.6 ms, and a wait ends on a step. No real time passes."""

    def __init__(self):
        self.exact = 0.0
        loop = self

        class Selector(selectors.SelectSelector):
            def select(self, timeout=None):
                loop.exact += 0.0001
                if timeout:
                    loop.exact = math.ceil((loop.exact + timeout) / STEP) * STEP
                return []

        super().__init__(Selector())
        self._clock_resolution = STEP

    def time(self):
        return self.exact // STEP * STEP


@pytest.mark.parametrize("stall", [0, 5])
def test_a_coarse_clock_is_not_taken_for_a_stall(monkeypatch, stall):
    async def main():
        loop = asyncio.get_running_loop()
        monkeypatch.setattr(stopwatch, "perf_counter", lambda: loop.exact)
        watch = stopwatch.Stopwatch(stopwatch.FINE_TICK)
        await asyncio.sleep(5)
        loop.exact += stall
        await asyncio.sleep(5)
        return watch.now(), loop.exact - stall

    monkeypatch.setattr(system, "timer_step", lambda: STEP)
    with asyncio.Runner(loop_factory=CoarseLoop) as runner:
        charged, real = runner.run(main())
    assert charged == pytest.approx(real, abs=0.05)


def test_a_pool_gets_no_more_processes_than_windows_allows(monkeypatch):
    def pool(processes, *_):
        if processes > 61:
            raise ValueError("max_workers must be <= 61")
        return ThreadPoolExecutor(1)

    monkeypatch.setattr(parallel, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(system, "core_count", lambda: 128)
    monkeypatch.setattr(system, "MAX_POOL_PROCESSES", min(system.MAX_POOL_PROCESSES, 61))
    assert parallel.spread(abs, 100, None, None) == list(range(100))


@pytest.mark.parametrize(("code", "expected"), [(errno.EINVAL, errno.EPIPE), (errno.ENOSPC,) * 2])
def test_an_invalid_argument_on_a_pipe_is_a_broken_pipe(code, expected):
    class Failing(io.FileIO):
        def write(self, data):
            raise OSError(code, os.strerror(code))

    class Pipe(pipes.PipeFile, Failing):
        pass

    with Pipe(os.devnull, "w") as file, pytest.raises(OSError) as caught:
        file.write(b"text")
    assert caught.value.errno == expected
    assert isinstance(caught.value, BrokenPipeError) == (code == errno.EINVAL)


@pytest.mark.parametrize(("chosen", "expected"), [("", "utf-8"), ("cp932", "cp932")])
def test_redirected_output_is_utf8_unless_the_user_chose(tmp_path, monkeypatch, chosen, expected):
    monkeypatch.setenv("PYTHONIOENCODING", chosen)
    with (tmp_path / "out").open("w", encoding="cp932") as stream, pipes.reopened(stream) as out:
        out.write("δ 将棋")
    assert (tmp_path / "out").read_bytes() == "δ 将棋".encode(expected)


def test_only_a_batch_file_goes_through_the_shell():
    assert windows_quoting.command_line(["e.exe", "a&b"], "cmd") == ["e.exe", "a&b"]
    line = windows_quoting.command_line(["my e.BAT", "a&b", "50%", "-x"], "cmd")
    assert line == '"cmd" /d /v:off /s /c ""my e.BAT" "a&b" "50"^%"" -x"'


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("logs\\将棋", "logs\\将棋"),
        ("a b&c", '"a b&c"'),
        ("it's $5", "'it''s $5'"),
        ("%x%", "'%x%'"),
    ],
)
def test_a_printed_command_can_be_pasted_into_powershell(word, quoted):
    assert windows_quoting.shell_word(word) == quoted


@pytest.mark.parametrize("same_drive", [True, False])
def test_a_snapshot_has_its_dlls_where_symbolic_links_are_refused(
    tmp_path, monkeypatch, same_drive
):
    def refuse(*_):
        raise OSError(errno.EPERM, "A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    if not same_drive:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    (folder := tmp_path / "engine").mkdir()
    for name in ("e.exe", "cuda.DLL", "book.db"):
        (folder / name).write_text(name)
    (folder / "e.exe").chmod(0o755)
    copy = snapshots.current_copy(
        EngineSpec("e", str(folder / "e.exe"), ONE_PLY), tmp_path / "log"
    ).spec
    (folder / "e.exe").write_text("rebuilt")
    found = {path.read_text() for path in Path(copy.command).parent.iterdir()}
    assert found == {"e.exe", "cuda.DLL"} | ({"book.db"} if same_drive else set())


@pytest.mark.slow
def test_a_dask_worker_plays_although_its_loop_cannot_open_pipes():
    class NoPipes(asyncio.SelectorEventLoop):
        connect_read_pipe = connect_write_pipe = None

    async def main():
        rules, host = Rules("shogi"), SimpleNamespace(extensions={}, nanny=None)
        specs, conditions = (mock_spec("a"), mock_spec("b")), Conditions(rules, max_plies=4)
        setups = setups_of(specs, conditions, fingerprint=locate.fingerprint(specs[0]))
        hosted = HostedPool(host, "token", "far", 1, Hardware())
        job = Job("a", "b", 0, Opening(start_position(rules), (), 0))
        try:
            return await hosted.exchange(
                Request({7: (Slot("far", 0), fixture_of(job, setups))}, (), 60, False)
            )
        finally:
            await hosted.close()

    with asyncio.Runner(loop_factory=NoPipes) as runner:
        assert decode_game(runner.run(main()).finished[7].line).reason == "max_plies"

"""Writes configs, runs commands, and measures what they cost. Linux only."""

import json
import os
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import tomli_w

ROOT = Path(__file__).resolve().parents[2]
TOURNEY = (sys.executable, "-m", "tourney")
Table = dict[str, Any]
_WORKER = b"tourney.runner.workers.worker"
_SAMPLE_INTERVAL = 0.1


@dataclass(frozen=True)
class Cost:
    seconds: float
    coordinator_cpu: float  # of the command's own process
    workers_cpu: float  # of its worker processes
    all_cpu: float  # with the engines'
    output: str

    @property
    def own_cpu(self) -> float:
        return self.coordinator_cpu + self.workers_cpu

    def beyond(self, start_up: "Cost") -> "Cost":
        return Cost(
            self.seconds - start_up.seconds,
            self.coordinator_cpu - start_up.coordinator_cpu,
            self.workers_cpu - start_up.workers_cpu,
            self.all_cpu - start_up.all_cpu,
            self.output,
        )


def cpu_seconds(pid: int) -> float:
    """Of all of a process's threads, to the nanosecond. The clock is `clock_getcpuclockid`'s."""
    return time.clock_gettime(~pid << 3 | 2)


def workers_of(pid: int) -> list[int]:
    found = []
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        with suppress(OSError):
            if _WORKER in Path(f"/proc/{child}/cmdline").read_bytes():
                found.append(int(child))
    return found


def measure(
    argv: Sequence[object], folder: Path, on_output: Callable[[bytes], None] = lambda _: None
) -> Cost:
    """A worker's CPU time is gone once it has exited, so it is read as the run goes."""
    with tempfile.TemporaryFile("w+") as err:
        began = time.monotonic()
        process = subprocess.Popen(
            list(map(str, argv)), 0, cwd=folder, stdout=subprocess.PIPE, stderr=err
        )
        assert process.stdout
        workers: dict[int, float] = {}
        output = b""
        while True:
            if select.select([process.stdout], [], [], _SAMPLE_INTERVAL)[0]:
                if not (data := process.stdout.read(1 << 16)):
                    break
                on_output(data)
                output += data
            else:
                with suppress(OSError):
                    workers |= {pid: cpu_seconds(pid) for pid in workers_of(process.pid)}
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # its times can still be read
        seconds = time.monotonic() - began
        own, cpu = cpu_seconds(process.pid), psutil.Process(process.pid).cpu_times()
        process.stdout.close()
        err.seek(0)
        if process.wait() not in (0, 3):
            raise SystemExit(f"{argv} failed:\n{output.decode()}{err.read()}")
        return Cost(seconds, own, sum(workers.values()), sum(cpu[:4]), output.decode())


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="tourney-benchmark-") as folder:
        yield Path(folder)


def write_config(folder: Path, engines: Sequence[Table], **keys: Any) -> Path:
    path = folder / "bench.toml"
    path.write_text(tomli_w.dumps({"log": "log", **keys, "engine": list(engines)}))
    return path


def schedule(rounds: int) -> Table:
    return {"sorter": "round-robin", "rounds": rounds}


def mock(name: str, *args: object) -> Table:
    script = ROOT / "tests" / "mock_engine.py"
    return {"name": name, "command": sys.executable, "args": [str(script), *map(str, args)]}


def games_in(folder: Path) -> list[Table]:
    """The whole game records of the scratch folder's log, read without tourney's own reader."""
    path = folder / "log" / "journal.jsonl"
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return [record for record in map(json.loads, lines) if record["type"] == "game"]

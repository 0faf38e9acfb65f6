"""Writes configs, runs commands, and measures what they cost. Linux only."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import tomli_w

ROOT = Path(__file__).resolve().parents[2]
TOURNEY = (sys.executable, "-m", "tourney")
Table = dict[str, Any]


@dataclass(frozen=True)
class Cost:
    seconds: float
    own_cpu: float
    all_cpu: float  # with the engines'
    output: str

    def beyond(self, start_up: "Cost") -> "Cost":
        return Cost(
            self.seconds - start_up.seconds,
            self.own_cpu - start_up.own_cpu,
            self.all_cpu - start_up.all_cpu,
            self.output,
        )


def measure(argv: Sequence[object], folder: Path) -> Cost:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        began = time.monotonic()
        process = subprocess.Popen(list(map(str, argv)), cwd=folder, stdout=out, stderr=err)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # its times can still be read
        seconds = time.monotonic() - began
        cpu = psutil.Process(process.pid).cpu_times()
        out.seek(0)
        err.seek(0)
        if process.wait() not in (0, 3):
            raise SystemExit(f"{argv} failed:\n{out.read()}{err.read()}")
        return Cost(seconds, sum(cpu[:2]), sum(cpu[:4]), out.read())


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

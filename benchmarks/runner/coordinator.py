"""What the coordinating process costs: start-up, CPU time a game, and memory with 64 slots."""

import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil

from benchmarks.runner.harness import (
    ROOT,
    TOURNEY,
    Table,
    cpu_seconds,
    games_in,
    measure,
    mock,
    schedule,
    scratch,
    workers_of,
    write_config,
)

LEAST_SECONDS, LEAST_GAMES = 6, 200
# The run sees 64 cores, so that it starts as many workers as it would on such a machine.
WITH_64_CORES = "from tourney import cli, system; system.core_count = lambda: 64; cli.main()"


@contextmanager
def running(argv: Sequence[object], folder: Path, warm_up: int) -> Iterator[int]:
    """The process id of a run that has finished `warm_up` games."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen(list(map(str, argv)), stdout=quiet, stderr=quiet) as process:
        try:
            while len(games_in(folder)) < warm_up:
                assert process.poll() is None
                time.sleep(0.2)
            yield process.pid
        finally:
            process.send_signal(signal.SIGINT)


def cpu_a_game(label: str, engines: list[Table], *flags: object, **keys: object) -> None:
    """Over part of a run with random openings, once every slot is warm."""
    with scratch() as folder:
        config = write_config(folder, engines, ranking=schedule(10**6), **keys)
        with running([*TOURNEY, "run", config, *flags], folder, 40) as pid:
            enough = len(games_in(folder)) + LEAST_GAMES
            began, before = time.time(), cpu_seconds(pid)
            time.sleep(LEAST_SECONDS)
            while len(games_in(folder)) < enough:
                time.sleep(LEAST_SECONDS)
            ended, cpu = time.time(), cpu_seconds(pid) - before
        games = [game for game in games_in(folder) if began < game["time"] < ended]
    plies = sum(len(game["moves"].split()) for game in games) / len(games)
    rate = len(games) / (ended - began)
    print(
        f"{label}: {rate:.1f} games a second of {plies:.0f} plies, "
        f"{cpu / len(games) * 1e3:.2f} ms a game, a ceiling of {len(games) / cpu:,.0f} a second",
        flush=True,
    )


def stockfish() -> list[Table]:
    return [{"name": name, "command": "stockfish", "options": {"Hash": 1}} for name in "ab"]


def one_move() -> list[Table]:
    return [mock(name, "--resign-at", 1) for name in "ab"]


def start_up() -> None:
    with scratch() as folder:
        shutil.copy(ROOT / "engines.toml", folder)
        times = []
        for _ in range(5):
            began = time.time()
            measure(
                [*TOURNEY, "run", "engines.toml", "--fresh", "--log", "log", "--max-games", 2],
                folder,
            )
            times.append(min(game["time"] for game in games_in(folder)) - began)
    print(f"the demo has finished its first game after {median(times):.2f} s", flush=True)


def memory() -> None:
    with scratch() as folder:
        engines = [mock(name, "--sleep", 0.2, "--resign-at", 3) for name in "ab"]
        keys = {"game": "shogi", "concurrency": 64, "limits": {"depth": 1}}
        config = write_config(folder, engines, ranking=schedule(10**6), **keys)
        with running([sys.executable, "-c", WITH_64_CORES, "run", config], folder, 256) as pid:
            workers = workers_of(pid)
            family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
            ours = [p.memory_full_info() for p in family if "--resign-at" not in p.cmdline()]
    resident, shares = (sum(getattr(m, kind) for m in ours) / 1e6 for kind in ("rss", "pss"))
    print(f"64 slots, {len(workers)} workers: {resident:.0f} MB resident, {shares:.0f} MB by share")


if __name__ == "__main__":
    start_up()
    for nodes in (1000, 1):
        cpu_a_game(f"chess, {nodes} nodes", stockfish(), limits={"nodes": nodes}, concurrency=2)
    short = {"limits": {"nodes": 1}, "adjudication": {"max_plies": 10}, "concurrency": 8}
    cpu_a_game("chess, short games", stockfish(), **short)
    cpu_a_game("shogi, short games", one_move(), game="shogi", limits={"depth": 1}, concurrency=8)
    memory()

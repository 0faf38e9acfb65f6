"""20,000 games between faulty mock engines, while the runner is killed 100 times."""

import contextlib
import json
import os
import random
import subprocess
import time
import uuid
from collections import Counter
from pathlib import Path
from statistics import median

import psutil

from benchmarks.runner.harness import TOURNEY, games_in, measure, mock, scratch, write_config

GAMES, KILLS = 20_000, 100
FAULTS = "crash,crash-pipe-open,hang,say,junk,exit-between,late"
MARK = uuid.uuid4().hex


def start(config: Path) -> psutil.Popen:
    quiet, env = subprocess.DEVNULL, os.environ | {"SOAK": MARK}
    return psutil.Popen([*TOURNEY, "run", str(config)], stdout=quiet, stderr=quiet, env=env)


def survivors() -> int:
    """How many of the run's processes are left, five seconds after its end at most."""
    for _ in range(50):
        everyone = psutil.process_iter(["environ"])
        if not (left := sum((p.info["environ"] or {}).get("SOAK") == MARK for p in everyone)):
            break
        time.sleep(0.1)
    return left


def kill_repeatedly(config: Path, path: Path) -> tuple[int, int]:
    """Returns the kills after which a record had gone, and the processes left behind."""
    dice, kept, lost, left = random.Random(1), b"", 0, 0
    for _ in range(KILLS):
        runner = start(config)
        if dice.random() < 0.9:  # otherwise the kill falls in its start-up
            enough = len(kept) + dice.randrange(3_000, 80_000)
            while runner.poll() is None and (not path.exists() or path.stat().st_size < enough):
                time.sleep(0.005)
        else:
            time.sleep(dice.uniform(0, 2))
        runner.kill()
        runner.wait()
        left += survivors()
        data = path.read_bytes() if path.exists() else b""
        lost += not data.startswith(kept)
        kept = data[: data.rfind(b"\n") + 1]
    return lost, left


def finish(config: Path) -> list[tuple[float, int, int]]:
    """Each second: the runner's megabytes, its open files, and those beyond three to a child."""
    runner, samples = start(config), []
    while runner.poll() is None:
        with contextlib.suppress(psutil.Error):
            files, pipes = runner.num_fds(), 3 * len(runner.children())
            samples.append((runner.memory_info().rss / 2**20, files, files - pipes))
        time.sleep(1)
    return samples


def main(folder: Path) -> None:
    faulty = ("--resign", 0.1, "--fault", FAULTS, "--chance", 0.01)
    config = write_config(
        folder,
        [mock(name, "--seed", name, *faulty) for name in "abcd"],
        game="shogi",
        concurrency=4,
        ranking={"margin": 0, "max_games": GAMES},
        limits={"depth": 1},
        timeouts={"move": 1},
    )
    lost, left = kill_repeatedly(config, folder / "log" / "journal.jsonl")
    before = len(games_in(folder))
    samples = finish(config)
    games = games_in(folder)
    counted = json.loads(measure([*TOURNEY, "status", config, "--json"], folder).output)["games"]
    print(f"{len(games):,} games written, {counted:,} counted, {len(games) - before:,} in one run")
    print(f"{len(games) - len({game['id'] for game in games})} doubled, {lost} kills lost any")
    print(f"{left + survivors()} processes left")
    print("forfeits:", dict(Counter(game["reason"] for game in games if "forfeit" in game)))
    for quarter in range(4):
        part = samples[quarter * len(samples) // 4 : (quarter + 1) * len(samples) // 4]
        megabytes, files, own = zip(*part, strict=True)
        print(
            f"that run's quarter {quarter + 1}: at most {max(megabytes):.0f} MB and {max(files)} "
            f"open files, a median of {median(own):.0f} besides engines' pipes"
        )
    print(measure([*TOURNEY, "verify", config], folder).output)


if __name__ == "__main__":
    with scratch() as scratch_folder:
        main(scratch_folder)

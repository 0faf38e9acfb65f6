"""Games between faulty mock engines, while the runner is killed 100 times.

Before some of the kills an engine has an outage, or the lock file is deleted and a second runner is
started. After some, rounds are voided. Then a cluster worker is stalled, and a last run
plays some 10,000 games undisturbed.
"""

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

LAST_RUN_GAMES, KILLS, STALL = 10_000, 100, 15
FAULTY = "abc"
FAULTS = "crash,crash-pipe-open,hang,say,junk,exit-between,late"
MARK = uuid.uuid4().hex
Times = list[float]


def start(config: Path, *flags: str) -> psutil.Popen:
    quiet, env = subprocess.DEVNULL, os.environ | {"SOAK": MARK}
    return psutil.Popen([*TOURNEY, "run", str(config), *flags], stdout=quiet, stderr=quiet, env=env)


def wait_for_growth(runner: psutil.Popen, path: Path, size: int) -> None:
    while runner.poll() is None and (not path.exists() or path.stat().st_size < size):
        time.sleep(0.005)


def survivors() -> int:
    """How many of the run's processes are left, five seconds after its end at most."""
    for _ in range(50):
        everyone = psutil.process_iter(["environ"])
        if not (left := sum((p.info["environ"] or {}).get("SOAK") == MARK for p in everyone)):
            break
        time.sleep(0.1)
    return left


def kill_repeatedly(config: Path, path: Path, outage_flag: Path) -> tuple[Counter[str], Times]:
    """Returns how often each trouble was made and what came of them, and when outages ended."""
    dice, kept, seen, repairs = random.Random(1), b"", Counter[str](), []
    for number in range(KILLS):
        runner = start(config)
        if number % 10 == 9:  # the kill falls in its start-up
            time.sleep(dice.uniform(0, 2))
        else:
            wait_for_growth(runner, path, len(kept) + dice.randrange(8_000, 80_000))
        if number % 10 == 2:
            outage_flag.touch()
            time.sleep(dice.uniform(3, 6))
            outage_flag.unlink()
            repairs.append(time.time())
            wait_for_growth(runner, path, path.stat().st_size + 40_000)
            seen["outages"] += 1
        if number % 10 == 4:
            (path.parent / "journal.lock").unlink()
            seen["locks deleted"] += 1
            seen["second runners refused"] += start(config).wait() == 2
        runner.kill()
        runner.wait()
        seen["processes left"] += survivors()
        if number % 10 == 6:
            words = "--engine", dice.choice(FAULTY), "--ending", "forfeit"
            measure([*TOURNEY, "void", config, *words], config.parent)
            seen["voids"] += 1
        data = path.read_bytes() if path.exists() else b""
        seen["kills that lost a record"] += not data.startswith(kept)
        kept = data[: data.rfind(b"\n") + 1]
    return seen, repairs


def stall_a_worker(config: Path, path: Path) -> list[int]:
    """The games recorded while one of two cluster workers is suspended, and as long after."""
    runner = start(config, "--workers", "2")
    wait_for_growth(runner, path, path.stat().st_size + 80_000)
    engine = next(p for p in runner.children(True) if "mock_engine" in " ".join(p.cmdline()))
    stalled = engine.parents()[: [p.pid for p in engine.parents()].index(runner.pid)]
    counts = []
    for action in (psutil.Process.suspend, psutil.Process.resume):
        before = len(games_in(config.parent))
        for process in stalled:
            with contextlib.suppress(psutil.NoSuchProcess):
                action(process)
        time.sleep(STALL)
        counts.append(len(games_in(config.parent)) - before)
    runner.terminate()
    runner.wait()
    return counts


def finish(config: Path, budget: int) -> list[tuple[float, int, int]]:
    """Each second: the runner's megabytes, its open files, and those beyond three to a child."""
    runner, samples = start(config, "--max-games", str(budget)), []
    while runner.poll() is None:
        with contextlib.suppress(psutil.Error):
            files, pipes = runner.num_fds(), 3 * len(runner.children())
            samples.append((runner.memory_info().rss / 2**20, files, files - pipes))
        time.sleep(1)
    return samples


def main(folder: Path) -> None:
    faults = ("--resign", 0.1, "--fault", FAULTS, "--chance", 0.01)
    flag, path = folder / "outage", folder / "log" / "journal.jsonl"
    sound = mock("sound", "--resign", 0.1, "--fault", "crash", "--broken-while", flag)
    config = write_config(
        folder,
        [sound, *(mock(name, "--seed", name, *faults) for name in FAULTY)],
        game="shogi",
        concurrency=4,
        ranking={"margin": 0},
        limits={"depth": 1},
        timeouts={"move": 1},
    )
    seen, repairs = kill_repeatedly(config, path, flag)
    during, after = stall_a_worker(config, path)
    before = len(games_in(folder))
    samples = finish(config, before + LAST_RUN_GAMES)
    seen["processes left"] += survivors()
    games = games_in(folder)
    status = json.loads(measure([*TOURNEY, "status", config, "--json"], folder).output)
    print(f"{len(games):,} games written, {status['games']:,} counted")
    print(f"{status['voided_rounds']} rounds voided, {len(games) - before:,} games in the last run")
    print(dict(seen))
    print(f"a worker stalled for {STALL} s: {during} games during that, {after} in as long after")
    forfeits = [game for game in games if "forfeit" in game]
    print("forfeits:", dict(Counter(game["reason"] for game in forfeits)))
    times = [game["time"] for game in forfeits if game["forfeit"]["engine"] == "sound"]
    lags = [round(min((at - repair for repair in repairs), key=abs), 1) for at in times]
    print(f"{len(lags)} by the engine that only had outages, in seconds after a repair: {lags}")
    for quarter in range(4):
        part = samples[quarter * len(samples) // 4 : (quarter + 1) * len(samples) // 4]
        megabytes, files, own = zip(*part, strict=True)
        print(
            f"that run's quarter {quarter + 1}: at most {max(megabytes):.0f} MB and {max(files)} "
            f"open files, a median of {median(own):.0f} besides its children's pipes"
        )
    print(measure([*TOURNEY, "verify", config], folder).output)


if __name__ == "__main__":
    with scratch() as scratch_folder:
        main(scratch_folder)

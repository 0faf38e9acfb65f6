"""Resuming and reporting on logs of 100,000 and 1,000,000 games, beside a bare read of each."""

import json
import os
import random
import subprocess
import time
from collections import Counter
from pathlib import Path

from benchmarks.runner.harness import TOURNEY, games_in, measure, scratch, write_config
from tourney.log import journal
from tourney.log.game_records import game_id

NAMES = [f"engine {number}" for number in range(8)]
FIELD = [{"name": name, "command": "stockfish"} for name in NAMES]


def grow(folder: Path, size: int) -> None:
    """Replaces a short run's games with copies of them, as rounds between equal neighbours."""
    samples, path = games_in(folder), folder / "log" / journal.NAME
    dice, rounds = random.Random(1), Counter[int]()
    head = path.read_bytes().splitlines(keepends=True)[:2]
    with path.open("wb") as file:
        file.writelines(head)
        for _ in range(size // 2):
            place, opening = dice.randrange(len(NAMES) - 1), f"{dice.getrandbits(63):x}"
            for first, second in (NAMES[place : place + 2], NAMES[place : place + 2][::-1]):
                game = {key: value for key, value in dice.choice(samples).items() if key != "crc"}
                game |= {"first": first, "second": second, "round": rounds[place]}
                game |= {"id": game_id(first, second, rounds[place]), "opening": opening}
                file.write(journal.encode(game))
            rounds[place] += 1


def cost(folder: Path, *args: object) -> str:
    began = time.monotonic()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([*TOURNEY, *map(str, args)], cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 3)
    return f"{time.monotonic() - began:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def row(size: int) -> str:
    with scratch() as folder:
        keys = {"limits": {"nodes": 200}, "ranking": {"margin": 0, "max_games": size + 2}}
        config = write_config(folder, FIELD, **keys)
        measure([*TOURNEY, "run", config, "--max-games", 40], folder)
        grow(folder, size)
        path, began = folder / "log" / journal.NAME, time.monotonic()
        with path.open("rb") as file:
            for line in file:
                json.loads(line)
        bare = f"{time.monotonic() - began:.1f} s"
        cells = [f"{size:,}", f"{path.stat().st_size / 2**20:,.0f} MB", bare]
        cells += [cost(folder, "run", config), cost(folder, "status", config)]
        cells.append(f"{(folder / 'log' / 'report.html').stat().st_size / 1024:.0f} KB")
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| games | journal | bare JSON read | resume, play 2 games, report | status | report |")
    for size in (100_000, 1_000_000):
        print(row(size), flush=True)

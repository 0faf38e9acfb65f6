"""`tourney rate` beside Ordo, and on large lists. Usage: ORDO

Times include start-up, and each is the least of several runs in turn.
"""

import csv
import json
import math
import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.runner.harness import TOURNEY, measure, schedule, scratch, write_config

GAMES, ADVANTAGE, DRAWS, RUNS = 100_000, 30, 0.4, 5
SPREAD = 600  # Elo from the strongest to the weakest
# By default Ordo puts a score of 76% at 202 points, where Elo has 200.2.
ORDO_SCALE = 202 / (400 * math.log10(0.76 / 0.24))

FEW_TAGS = '[White "e{white}"]\n[Black "e{black}"]\n[Result "{result}"]\n'
SOME_TAGS = (
    '[Event "T"]\n[Date "2025.01.31"]\n[Round "{round}"]\n' + FEW_TAGS + '[TimeControl "10+0.1"]\n'
)
ALL_TAGS = (  # as fastchess writes them
    '[Event "Test"]\n[Site "?"]\n[Date "2025.01.31"]\n[Round "{round}"]\n'
    + FEW_TAGS
    + '[SetUp "1"]\n[FEN "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 {round}"]\n'
    '[GameDuration "00:00:21"]\n[GameStartTime "2025-01-31T10:00:00 +0000"]\n'
    '[GameEndTime "2025-01-31T10:00:21 +0000"]\n[PlyCount "120"]\n[Termination "normal"]\n'
    '[TimeControl "10+0.1"]\n'
)
_ORDO_FLAGS = ("-q", "-N", "2", "-p", "games.pgn", "-c", "ordo.csv")
_RATE = (*TOURNEY, "rate", "games.pgn")
_ANCHORS = {
    "one anchor": {"e0": 0},
    "three true anchors": {"e0": 3000, "e7": 2790, "e19": 2430},
    "three anchors up to 40 Elo out": {"e0": 3000, "e7": 2750, "e19": 2450},
}


class Usage(NamedTuple):
    seconds: float  # of CPU
    wall: float
    megabytes: float


def real_moves(folder: Path) -> list[str]:
    """The moves of a few games, with their comments and without their results."""
    field = [{"name": name, "command": "stockfish"} for name in "ab"]
    config = write_config(folder, field, limits={"nodes": 200}, ranking=schedule(5))
    measure([*TOURNEY, "run", config], folder)
    exported = measure([*TOURNEY, "export", config, "--format", "pgn"], folder).output
    return [text.rsplit(None, 1)[0] for text in re.findall(r"(?ms)^1\. .*?\n\n", exported + "\n")]


def write_games(folder: Path, moves: list[str], engines: int, tags: str, games: int = GAMES) -> str:
    """Rounds of two games, with results drawn from known ratings. Returns the file's size."""
    dice, path = random.Random(1), folder / "games.pgn"
    with path.open("w") as file:
        for number in range(1, games // 2 + 1):
            pair = dice.sample(range(engines), 2)
            for white, black in (pair, pair[::-1]):
                score = 1 / (1 + 10 ** ((SPREAD / engines * (white - black) - ADVANTAGE) / 400))
                draw = DRAWS * 2 * min(score, 1 - score)
                weights = (score - draw / 2, draw, 1 - score - draw / 2)
                (result,) = dice.choices(("1-0", "1/2-1/2", "0-1"), weights)
                file.write(tags.format(white=white, black=black, result=result, round=number))
                file.write(f"\n{dice.choice(moves)} {result}\n\n")
    return f"{path.stat().st_size / 10**6:.0f} MB"


def usage(folder: Path, *argv: object) -> Usage:
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, argv)), cwd=folder, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{argv} failed")
    wall = time.perf_counter() - start
    return Usage(used.ru_utime + used.ru_stime, wall, used.ru_maxrss * 1024 / 10**6)


def times(peer: Path, folder: Path) -> str:
    runs = [(usage(folder, *_RATE), usage(folder, peer, *_ORDO_FLAGS)) for _ in range(RUNS)]
    we, they = (Usage(*map(min, zip(*own, strict=True))) for own in zip(*runs, strict=True))
    cpu = f"CPU {we.seconds:.2f} s to {they.seconds:.2f} s, {we.seconds / they.seconds:.1f} times"
    return f"{cpu}; wall {we.wall:.2f} s to {they.wall:.2f} s, {we.wall / they.wall:.1f} times"


def largest_difference(peer: Path, folder: Path, anchors: dict[str, int], advantage: bool) -> float:
    flags = [
        word
        for name, elo in anchors.items()
        for word in ("--anchor", name, "--anchor-elo", str(elo))
    ]
    ours = measure([*_RATE, *flags, "--json", *["--advantage"] * advantage], folder).output
    rows = (f'"{name}",{elo * ORDO_SCALE}\n' for name, elo in anchors.items())
    (folder / "anchors.csv").write_text("".join(rows))
    held = ["-m", "anchors.csv"] if len(anchors) > 1 else ["-a", "0", "-A", "e0"]
    measure([peer, *_ORDO_FLAGS, *held, *["-W"] * advantage], folder)
    with (folder / "ordo.csv").open() as file:
        theirs = {row["PLAYER"]: float(row["RATING"]) / ORDO_SCALE for row in csv.DictReader(file)}
    return max(abs(float(e["elo"]) - theirs[e["name"]]) for e in json.loads(ours)["engines"])


def main(peer: Path, folder: Path) -> None:
    moves = real_moves(folder)
    for tags in (FEW_TAGS, ALL_TAGS):
        size = write_games(folder, moves, 20, tags)
        print(f"20 engines, {tags.count('[')} tags, {size}: {times(peer, folder)}", flush=True)
    for kind, anchors in _ANCHORS.items():
        worst = max(largest_difference(peer, folder, anchors, fitted) for fitted in (False, True))
        print(f"with {kind}, the ratings agree within {worst:.2f} Elo", flush=True)
    for games, engines in ((GAMES, 500), (GAMES, 5000), (10 * GAMES, 5000)):
        size = write_games(folder, ["1. e4 e5"], engines, SOME_TAGS, games)
        seconds, _, megabytes = usage(folder, *_RATE, "--json")
        print(f"{games:,} games, {engines:,} engines, {size}: {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    with scratch() as scratch_folder:
        main(Path(sys.argv[1]).resolve(), scratch_folder)

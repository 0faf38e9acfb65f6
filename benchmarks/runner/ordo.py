"""`tourney rate` beside Ordo, on one PGN of 100,000 games among 20 engines. Usage: ORDO"""

import csv
import json
import math
import random
import re
import sys
from pathlib import Path

from benchmarks.runner.harness import TOURNEY, measure, schedule, scratch, write_config

GAMES, ENGINES, ADVANTAGE, DRAWS = 100_000, 20, 30, 0.4
# By default Ordo puts a score of 76% at 202 points, where Elo has 200.2.
ORDO_SCALE = 202 / (400 * math.log10(0.76 / 0.24))


def write_games(folder: Path) -> None:
    """Real moves and comments, under results drawn from known ratings."""
    field = [{"name": name, "command": "stockfish"} for name in "ab"]
    config = write_config(folder, field, limits={"nodes": 200}, ranking=schedule(5))
    measure([*TOURNEY, "run", config], folder)
    exported = measure([*TOURNEY, "export", config, "--format", "pgn"], folder).output
    texts = [text.rsplit(None, 1)[0] for text in re.findall(r"(?ms)^1\. .*?\n\n", exported + "\n")]
    dice = random.Random(1)
    with (folder / "games.pgn").open("w") as file:
        for _ in range(GAMES):
            white, black = dice.sample(range(ENGINES), 2)
            score = 1 / (1 + 10 ** ((30 * (white - black) - ADVANTAGE) / 400))
            draw = DRAWS * 2 * min(score, 1 - score)
            weights = (score - draw / 2, draw, 1 - score - draw / 2)
            (result,) = dice.choices(("1-0", "1/2-1/2", "0-1"), weights)
            file.write(f'[White "e{white}"]\n[Black "e{black}"]\n[Result "{result}"]\n\n')
            file.write(f"{dice.choice(texts)} {result}\n\n")


def compare(peer: Path, folder: Path, advantage: bool) -> str:
    rate = [*TOURNEY, "rate", "games.pgn", "--json", "--anchor", "e0"]
    we = measure(rate + ["--advantage"] * advantage, folder)
    flags = ["-q", "-a", "0", "-A", "e0", "-N", "2", "-p", "games.pgn", "-c", "ordo.csv"]
    they = measure([peer, *flags, *["-W"] * advantage], folder)
    with (folder / "ordo.csv").open() as file:
        theirs = {row["PLAYER"]: float(row["RATING"]) / ORDO_SCALE for row in csv.DictReader(file)}
    worst = max(abs(e["elo"] - theirs[e["name"]]) for e in json.loads(we.output)["engines"])
    return f"within {worst:.2f} Elo; tourney {we.seconds:.1f} s, Ordo {they.seconds:.1f} s"


if __name__ == "__main__":
    with scratch() as scratch_folder:
        write_games(scratch_folder)
        print(f"{(scratch_folder / 'games.pgn').stat().st_size / 2**20:.0f} MB")
        for fit in (False, True):
            print(f"advantage {fit}:", compare(Path(sys.argv[1]).resolve(), scratch_folder, fit))

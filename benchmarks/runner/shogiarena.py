"""tourney beside ShogiArena, on Fairy-Stockfish at 100 nodes. Usage: SHOGIARENA"""

import json
import sqlite3
import sys
from contextlib import closing
from itertools import islice
from pathlib import Path

from benchmarks.runner.harness import (
    TOURNEY,
    Cost,
    games_in,
    measure,
    schedule,
    scratch,
    write_config,
)
from tourney.engines.locate import find
from tourney.games.registry import new_referee
from tourney.games.rules import Rules
from tourney.openings.sequences import OpeningSequences

NODES, ROUNDS, MAX_PLIES = 100, 100, 320
RULES = Rules("shogi")


def write_book(path: Path) -> None:
    source = OpeningSequences(RULES, None, seed=1, plies=8, repeat=False, emit=print)
    with path.open("w") as file:
        for opening in islice(source.sequence("a", "b", ()), ROUNDS):
            referee = new_referee(RULES, opening.start)
            for move in opening.moves:
                referee.play(move)
            print(referee.position(), file=file)


def ours(folder: Path, rounds: int) -> tuple[Cost, int]:
    config = write_config(
        folder,
        [{"name": name, "command": "fairy-stockfish"} for name in "ab"],
        game="shogi",
        concurrency=2,
        ranking=schedule(rounds),
        limits={"nodes": NODES},
        openings={"file": "book.sfen"},
        adjudication={"max_plies": MAX_PLIES},
    )
    cost = measure([*TOURNEY, "run", config, "--fresh"], folder)
    return cost, sum(len(game["moves"].split()) for game in games_in(folder))


def theirs(peer: Path, folder: Path, rounds: int) -> tuple[Cost, int]:
    for name in "ab":
        engine = {"name": name, "engine_path": str(find("fairy-stockfish", "."))}
        engine["option_validation"] = "raw"  # or it waits for an option that the engine lacks
        (folder / f"{name}.yaml").write_text(json.dumps(engine))
    config = {
        "experiment_name": "bench",
        "engines": [{"engine_path": f"{name}.yaml"} for name in "ab"],
        "tournament": {"scheduler": "round_robin", "games_per_pair": 2 * rounds, "num_parallel": 2},
        "rules": {
            "time_control": {"node_limit": NODES},
            "initial_positions": {"type": "file", "source": "book.sfen"},
            "adjudication": {"enable_max_plies": True, "max_plies": MAX_PLIES},
        },
        "dashboard": {"enabled": False},
    }
    (folder / "arena.yaml").write_text(json.dumps(config))
    run = folder / f"run-{rounds}"
    flags = ("--log-level", "WARNING", "--output-dir", folder)
    cost = measure([peer, *flags, "run", "tournament", "arena.yaml", "--run-dir", run], folder)
    with closing(sqlite3.connect(run / "game.db")) as database:
        return cost, database.execute("SELECT SUM(num_moves) FROM game").fetchone()[0]


def micros_a_ply(short: tuple[Cost, int], long: tuple[Cost, int]) -> float:
    return long[0].beyond(short[0]).own_cpu / (long[1] - short[1]) * 1e6


if __name__ == "__main__":
    peer = Path(sys.argv[1]).absolute()
    with scratch() as folder:
        write_book(folder / "book.sfen")
        we = micros_a_ply(ours(folder, 1), ours(folder, ROUNDS))
        they = micros_a_ply(theirs(peer, folder, 1), theirs(peer, folder, ROUNDS))
    print(f"runner µs a ply: tourney {we:.0f}, ShogiArena {they:.0f}, ratio {we / they:.2f}")
